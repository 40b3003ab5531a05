package cfn

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"cliplan/lang"
	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// ref evaluates a name as Ref and Fn::Sub take it: a parameter, a resource, or
// Resource.Attribute. It returns nil for AWS::NoValue.
func (s scope) ref(name string, at *value.Node) value.Value {
	template := s.stack.template()
	if parameter := template.Get("Parameters").Get(name); parameter != nil {
		return s.parameter(parameter)
	}
	if given, ok := s.lookUp(name); ok {
		return value.String(given)
	}
	switch name {
	case "AWS::NoValue":
		return nil
	case "AWS::NotificationARNs":
		return value.List{}
	}
	if known := s.pseudo(name); known != "" {
		return value.String(known)
	}
	id, attribute, _ := strings.Cut(name, ".")
	if resource := s.stack.whole(template.Get("Resources").Get(id)); resource != nil {
		if given, ok := s.lookUp(s.stack.short(id) + name[len(id):]); ok {
			return value.String(given)
		}
		return s.in(s.stack).attribute(resource, attribute)
	}
	if template.Get("Transform") != nil && generated(id, template.Get("Resources")) {
		return s.standIn(name, false)
	}
	s.fail(at, "%q is neither a parameter nor a resource of this template%s", id,
		lang.Suggest(id, keys(template.Get("Parameters"), template.Get("Resources"))))
	return nil
}

// generated reports whether SAM's transform may add a resource with this id:
// it names them after the resource that they serve, such as OrdersFunctionRole.
func generated(id string, resources *value.Node) bool {
	for _, resource := range children(resources) {
		if strings.HasPrefix(typeOf(resource), "AWS::Serverless::") && strings.HasPrefix(id, resource.Key) {
			return true
		}
	}
	return strings.HasPrefix(id, "Serverless")
}

func (s scope) getAtt(arg, at *value.Node) value.Value {
	if arg == nil || arg.Value.Kind() != value.ListKind {
		return s.ref(s.str(arg), at)
	}
	return s.ref(strings.Join(seq.Map(arg.Children, s.str), "."), at)
}

// pseudo returns "" for a name that is no pseudo parameter.
func (s scope) pseudo(name string) string {
	if given, ok := s.lookUp(name); ok {
		return given
	}
	switch name {
	case "AWS::AccountId":
		return s.stack.account
	case "AWS::Region":
		return s.stack.region
	case "AWS::Partition":
		return s.byRegion("aws", "aws-cn", "aws-us-gov")
	case "AWS::URLSuffix":
		return s.byRegion("amazonaws.com", "amazonaws.com.cn", "amazonaws.com")
	case "AWS::StackName":
		return dashed(s.stack.label)
	case "AWS::StackId":
		id := s.arn(lookupType("CloudFormation::Stack"), s.pseudo("AWS::StackName"))
		s.guess(name, id, false) // templates cut it up for a unique suffix
		return id
	}
	return ""
}

func (s scope) byRegion(usual, china, government string) string {
	switch region := s.pseudo("AWS::Region"); {
	case strings.HasPrefix(region, "cn-"):
		return china
	case strings.HasPrefix(region, "us-gov-"):
		return government
	}
	return usual
}

func (s scope) parameter(declared *value.Node) value.Value {
	name, kind := declared.Key, typeOf(declared)
	var v value.Value
	if given, ok := s.lookUp(name); ok {
		v = value.String(given)
	} else if passed := s.stack.resource.Get("Properties").Get("Parameters").Get(name); passed != nil {
		if n := s.in(s.stack.parent).eval(passed); n != nil {
			v = value.String(s.in(s.stack.parent).str(n))
		}
	}
	// The default of a parameter that comes from Parameter Store is only its name there.
	if fallback := declared.Get("Default"); v == nil && fallback != nil && !strings.HasPrefix(kind, "AWS::SSM::Parameter::Value") {
		v = value.String(scalarText(fallback))
	}
	if v == nil {
		v = s.standIn(name, true)
		if allowed := children(declared.Get("AllowedValues")); len(allowed) > 0 {
			v = value.String(scalarText(allowed[0]))
		} else if strings.Contains(kind, "Number") {
			v = value.String("1")
		}
	}
	if !strings.Contains(kind, "List") {
		return v
	}
	var list value.List
	for item := range strings.SplitSeq(string(v.(value.String)), ",") {
		list = append(list, value.String(strings.TrimSpace(item)))
	}
	return list
}

// imported looks for an export among the other stacks of a CDK app.
func (s scope) imported(name string) value.Value {
	if given, ok := s.lookUp(name); ok {
		return value.String(given)
	}
	for _, other := range s.stack.project.stacks {
		for _, output := range children(other.template().Get("Outputs")) {
			if output.Get("Export").Get("Name").AsString() == name {
				return valueOf(s.in(other).eval(output.Get("Value")))
			}
		}
	}
	return s.standIn(name, true)
}

// dynamic returns a stand-in for text that is one dynamic reference, such as
// {{resolve:ssm:/orders/arn}}, and else nil. The stand-in is named by its key.
func (s scope) dynamic(text string) value.Value {
	inner, opens := strings.CutPrefix(text, "{{resolve:")
	inner, closes := strings.CutSuffix(inner, "}}")
	_, key, _ := strings.Cut(inner, ":")
	if !opens || !closes || key == "" || strings.Contains(key, "}}") {
		return nil
	}
	return s.standIn(key, true)
}

// standIn makes up a value of the form that its name suggests.
func (s scope) standIn(name string, input bool) value.Value {
	if given, ok := s.lookUp(name); ok {
		return value.String(given)
	}
	made := cmp.Or(strings.TrimLeft(dashed(name), "-"), "value")
	switch lower := strings.ToLower(withoutHash(made)); {
	case strings.HasSuffix(lower, "arn"):
		made = s.arn(typeNamedIn(lower), made)
	case strings.HasSuffix(lower, "url") && strings.Contains(lower, "queue"):
		made = s.queueURL(made)
	case strings.HasSuffix(lower, "url") || strings.HasSuffix(lower, "uri"):
		made = fmt.Sprintf("https://%s.example.com/", lower)
	case strings.Contains(lower, "bucket"):
		made = lower
	}
	s.guess(name, made, input)
	return value.String(made)
}

// attribute returns what Fn::GetAtt gives, or Ref when the attribute is "".
func (s scope) attribute(resource *value.Node, attribute string) value.Value {
	if !s.enter(resource) {
		return nil
	}
	defer func() { s.depth-- }()
	if name, ok := strings.CutPrefix(attribute, "Outputs."); ok {
		if child := s.stack.nested(resource); child != nil {
			if output := child.template().Get("Outputs").Get(name); output != nil {
				return valueOf(s.in(child).eval(output.Get("Value")))
			}
		}
	}
	kind, name := lookupType(typeOf(resource)), s.physicalName(resource)
	isOwn := func(ending string) bool {
		stem, ok := strings.CutSuffix(attribute, ending)
		return ok && strings.HasSuffix(kind.name, stem)
	}
	switch {
	case kind.name == "SQS::Queue" && (attribute == "" || attribute == "QueueUrl"):
		return value.String(s.queueURL(name))
	case kind.name == "Lambda::Alias" || kind.name == "Lambda::Version":
		return value.String(s.qualified(resource, kind))
	case kind.name == "Lambda::Function" && attribute == "Alias":
		return value.String(s.arn(kind, name) + ":" + cmp.Or(s.property(resource, "AutoPublishAlias"), "live"))
	case kind.name == "Lambda::Function" && attribute == "Version":
		return value.String(s.arn(kind, name) + ":1")
	case kind.name == "SSM::Parameter" && attribute == "Value":
		return value.String(s.property(resource, "Value"))
	case kind.name == "S3::Bucket" && strings.HasSuffix(attribute, "DomainName"):
		return value.String(name + ".s3." + s.pseudo("AWS::URLSuffix"))
	case attribute == "" && kind.refIsARN, isOwn("Arn"), isOwn("ARN"):
		return value.String(s.arn(kind, name))
	case attribute == "", isOwn("Name"), isOwn("Id"):
		return value.String(name)
	}
	return s.standIn(s.stack.short(resource.Key)+"."+attribute, false)
}

func (s scope) property(resource *value.Node, keys ...string) string {
	return s.str(s.eval(either(resource.Get("Properties"), keys...)))
}

// physicalName returns the name that a template gives a resource, or else its logical id.
func (s scope) physicalName(resource *value.Node) string {
	kind, id := lookupType(typeOf(resource)), s.stack.short(resource.Key)
	if kind.name == "S3::Bucket" {
		id = strings.ToLower(id)
	}
	defer func(outer bool) { s.naming = outer }(s.naming)
	s.naming = true
	return cmp.Or(s.property(resource, kind.noun()+"Name", "Name", "Family"), id)
}

// qualified returns the ARN of a function's alias or version.
func (s scope) qualified(resource *value.Node, kind resourceType) string {
	function := s.property(resource, "FunctionName")
	if !strings.HasPrefix(function, "arn:") {
		function = s.arn(lookupType("Lambda::Function"), function)
	}
	if kind.name == "Lambda::Version" {
		return function + ":1"
	}
	return function + ":" + s.property(resource, "Name")
}

// dashed makes text fit for a resource's or a file's name.
func dashed(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return '-'
	}, text)
}
