package search

import (
	"slices"
	"strings"

	"cliplan/lang/phrase"
	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A shape is what an integration returns, from the service's API reference.
type shape struct {
	// usual is the JSON of a result with nothing in it that depends on the caller.
	// Its texts and numbers never turn into anything else, except under a key of open.
	usual string
	open  string // keys that may hold anything
	// more, if set, lists all the other keys that a result can have.
	more string
}

const (
	sdkKeys      = "SdkHttpMetadata SdkResponseMetadata"
	itemKeys     = "Attributes ConsumedCapacity ItemCollectionMetrics " + sdkKeys
	childARN     = `"ExecutionArn":"arn:aws:states:us-east-1:123456789012:execution:Child:child-1"`
	childKeys    = "Input InputDetails OutputDetails Name StartDate StopDate StateMachineArn RedriveCount RedriveStatus RedriveStatusReason TraceHeader StateMachineAliasArn StateMachineVersionArn Error Cause"
	httpResponse = `{"StatusCode":200,"StatusText":"OK","Headers":{},"ResponseBody":{}}`
)

// shapeOf returns the shape of a Task's result. A function, an activity and a
// callback return whatever their author likes, and so does a service that is not listed.
func shapeOf(s *machine.State) shape {
	r := s.Resource
	name := strings.ToLower(r.Service + ":" + r.Action)
	switch {
	case calledBack(s):
		name = ""
	case r.SDK && slices.Contains([]string{"lambda:invoke", "sfn:startexecution"}, name):
		name = "sdk:" + name
	case r.Pattern != machine.RequestResponse:
		name += map[machine.Pattern]string{machine.Sync: ".sync", machine.Sync2: ".sync:2"}[r.Pattern]
	}
	switch name {
	case "lambda:invoke":
		return shape{`{"StatusCode":200,"Payload":{}}`, "Payload", "ExecutedVersion FunctionError LogResult " + sdkKeys}
	case "sdk:lambda:invoke":
		return shape{`{"StatusCode":200,"Payload":"{}"}`, "", "ExecutedVersion FunctionError LogResult"}
	case "states:startexecution":
		return shape{`{` + childARN + `,"StartDate":1704067200000}`, "StartDate", sdkKeys}
	case "sdk:sfn:startexecution":
		return shape{usual: `{` + childARN + `,"StartDate":"2024-01-01T00:00:00Z"}`}
	case "states:startexecution.sync", "sfn:startsyncexecution":
		return shape{`{` + childARN + `,"Status":"SUCCEEDED","Output":"{}"}`, "", childKeys + " BillingDetails"}
	case "states:startexecution.sync:2":
		return shape{`{` + childARN + `,"Status":"SUCCEEDED","Output":{}}`, "Output", childKeys}
	case "sns:publish":
		return shape{`{"MessageId":"message-1"}`, "", "SequenceNumber " + sdkKeys}
	case "sqs:sendmessage":
		return shape{usual: `{"MessageId":"message-1"}`}
	case "events:putevents", "eventbridge:putevents":
		return shape{`{"Entries":[{"EventId":"event-1"}],"FailedEntryCount":0}`, "", sdkKeys}
	case "dynamodb:getitem":
		return shape{`{"Item":` + value.JSON(keyOf(s)) + `}`, "", "ConsumedCapacity " + sdkKeys}
	case "dynamodb:putitem", "dynamodb:updateitem", "dynamodb:deleteitem":
		return shape{`{}`, "", itemKeys}
	case "dynamodb:query", "dynamodb:scan":
		return shape{usual: `{"Items":[{},{}],"Count":2,"ScannedCount":2}`}
	case "apigateway:invoke", "http:invoke":
		return shape{httpResponse, "ResponseBody", sdkKeys}
	case "s3:getobject":
		return shape{usual: `{"Body":"{}","ContentType":"application/json"}`}
	case "s3:putobject":
		return shape{usual: `{"ETag":"\"etag-1\""}`}
	case "bedrock:invokemodel":
		return shape{usual: `{"Body":{},"ContentType":"application/json"}`, open: "Body"}
	case "athena:startqueryexecution":
		return shape{usual: `{"QueryExecutionId":"query-1"}`}
	case "athena:startqueryexecution.sync":
		return shape{usual: `{"QueryExecution":{"QueryExecutionId":"query-1","Status":{"State":"SUCCEEDED"}}}`}
	case "athena:getqueryresults":
		return shape{usual: `{"ResultSet":{"Rows":[{"Data":[{"VarCharValue":"column-1"}]},{"Data":[{"VarCharValue":"value-1"}]}]}}`}
	case "batch:submitjob":
		return shape{usual: `{"JobId":"job-1","JobName":"example"}`}
	case "batch:submitjob.sync":
		return shape{usual: `{"JobId":"job-1","JobName":"example","Status":"SUCCEEDED"}`}
	case "glue:startjobrun":
		return shape{usual: `{"JobRunId":"jr_1"}`}
	case "glue:startjobrun.sync":
		return shape{usual: `{"Id":"jr_1","JobName":"example","JobRunState":"SUCCEEDED"}`}
	case "ecs:runtask":
		return shape{usual: `{"Tasks":[{"TaskArn":"arn:aws:ecs:us-east-1:123456789012:task/task-1"}],"Failures":[]}`}
	case "ecs:runtask.sync":
		return shape{usual: `{"TaskArn":"arn:aws:ecs:us-east-1:123456789012:task/task-1","LastStatus":"STOPPED","Containers":[{"ExitCode":0}]}`}
	case "codebuild:startbuild.sync":
		return shape{usual: `{"Build":{"Id":"build-1","BuildStatus":"SUCCEEDED"}}`}
	case "sagemaker:createtrainingjob.sync":
		return shape{usual: `{"TrainingJobName":"job-1","TrainingJobStatus":"Completed"}`}
	case "sagemaker:createtransformjob.sync":
		return shape{usual: `{"TransformJobName":"job-1","TransformJobStatus":"Completed"}`}
	case "sagemaker:createprocessingjob.sync":
		return shape{usual: `{"ProcessingJobName":"job-1","ProcessingJobStatus":"Completed"}`}
	}
	return shape{usual: `{}`}
}

// keyOf returns a DynamoDB item that has the attributes of a request's Key.
func keyOf(s *machine.State) value.Value {
	item := value.NewObject(2)
	if key := arguments(s.Node).Get("Key"); key != nil {
		for _, n := range key.Children {
			name := strings.TrimSuffix(n.Key, ".$")
			item.Set(name, value.ObjectOf(value.M("S", text.sample(hint{name: name}))))
		}
	}
	return item
}

// calledBack reports whether a Task gets its result from whoever holds its token.
// That may end a .sync Task too.
func calledBack(s *machine.State) bool {
	request := arguments(s.Node)
	return s.Resource.Pattern == machine.Callback ||
		s.Resource.Pattern != machine.RequestResponse && request != nil && strings.Contains(value.JSON(request.Value), ".Task.Token")
}

// readerShape returns the shape of one item of an ItemReader.
func readerShape(r *machine.Reader) shape {
	if r.Listing && !r.Flatten {
		return shape{`{"Etag":"\"etag\"","Key":"object-1","LastModified":1704067200,"Size":1024,"StorageClass":"STANDARD"}`, "", "Owner"}
	}
	row := value.NewObject(len(r.Headers))
	for _, header := range r.Headers {
		row.Set(header, text.sample(hint{name: header}))
	}
	return shape{usual: value.JSON(row)}
}

func (s shape) value() value.Value { return decodeJSON(value.String(s.usual)) }

// allows reports whether a result of this shape can have v at a path.
func (s shape) allows(path value.Path, v value.Value) bool {
	if len(path) == 0 {
		members, ok := v.(*value.Object)
		if !ok {
			return s.usual == `{}` && s.more == ""
		}
		return seq.Every(members.Members(), func(m value.Member) bool { return s.allows(value.Path{value.Key(m.Key)}, m.Value) })
	}
	key := path[0].Key
	switch usual := get(s.value(), path[0]); {
	case path[0].Index >= 0:
		return s.allows(nil, value.List{})
	case phrase.Among(s.open, key):
		return true
	case usual == nil:
		return s.more == "" || phrase.Among(s.more, key)
	case v == nil:
		return true
	default:
		return put(usual, path[1:], v, hint{}).Kind() == usual.Kind()
	}
}

// possible reports whether AWS could give the answer that an edit makes. A mock
// that it could not would hide the very mistake that a test should find.
func (tr *tracer) possible(e edit) bool {
	answers := tr.scenario.answers[e.state.Index]
	if answers[min(e.call, len(answers)-1)].Throws {
		return len(e.path) == 1 && text.fits(e.value) && (e.path[0].Key == "Cause" || e.path[0].Key == "Error" && value.Plain(e.value) != "")
	}
	if e.state.Kind == machine.Task {
		return shapeOf(e.state).allows(e.path, e.value)
	}
	reader := e.state.Map.Reader
	switch {
	case len(e.path) == 0:
		return list.fits(e.value)
	case e.path[0].Index < 0:
		return false
	case e.value == nil:
		return true
	case reader.InputType == "CSV":
		return len(e.path) == 2 && text.fits(e.value) || len(e.path) == 1 && object.fits(e.value)
	}
	return readerShape(reader).allows(e.path[1:], e.value)
}

// usualAnswer is what a state answers until the search has a reason to change it.
func (s *searcher) usualAnswer(state *machine.State) Answer {
	if a, ok := s.usual[state]; ok {
		return a
	}
	return UsualAnswer(state)
}

// UsualAnswer returns a result of the shape that a state's integration gives, or items for its reader.
func UsualAnswer(state *machine.State) Answer {
	if state.Kind == machine.Map {
		return Answer{Value: resize(value.List{readerShape(state.Map.Reader).value()}, sampleItems, hint{})}
	}
	return Answer{Value: shapeOf(state).value()}
}

// content returns where a Task's result holds what the user's own code returns, if it does.
func content(s *machine.State) (value.Path, bool) {
	if s.Resource.Service == "" || calledBack(s) {
		return nil, true
	}
	open := shapeOf(s).open
	return value.Path{value.Key(open)}, open != ""
}

// ordinaryError returns an error that a Task can really fail with.
func ordinaryError(s *machine.State) string {
	switch r := s.Resource; {
	case s.Kind == machine.Map:
		return machine.ErrReader
	case r.Service == "" && !r.Activity && !r.Unknown || r.Service == "lambda" && !r.SDK && r.Pattern != machine.Callback:
		return "Exception"
	}
	return machine.ErrTaskFailed
}

func throw(name string) Answer {
	return Answer{Throws: true, Value: value.ObjectOf(value.M("Error", value.String(name)), value.M("Cause", value.String("made-up failure")))}
}
