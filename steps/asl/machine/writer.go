package machine

import (
	"strings"

	"cliplan/lang/value"
)

// A writer is a ResultWriter.
type writer struct {
	arguments      *template // nil when it only shapes the state's result
	transformation string
	lines          bool // JSONL
}

func (w *writer) exports() bool { return w != nil && w.arguments != nil }

// appendResult appends what one child contributes. Only a success is ever transformed.
func (w *writer) appendResult(results value.List, m *mapRun, i int) value.List {
	output := m.children[i].output
	if output == nil || w.transformation == "NONE" {
		return append(results, m.describe(i))
	}
	if list, ok := output.(value.List); ok && w.transformation == "FLATTEN" {
		return append(results, list...)
	}
	return append(results, output)
}

func jsonLines(values value.List) string {
	var text []byte
	for _, v := range values {
		text = append(value.AppendJSON(text, v), '\n')
	}
	return string(text)
}

// An Export is what one run of a Distributed Map put in S3.
type Export struct {
	Bucket string
	Folder string // the start of every key: the Prefix, the id of the run and a slash

	run *mapRun
	arn string
}

// export returns the result of a Map that writes to S3. The files themselves are
// built only when they are asked for.
func (w *writer) export(m *mapRun) (value.Value, *Failure) {
	b := m.owner
	arguments, failure := w.arguments.eval(b.over(b.effective))
	if failure != nil {
		return nil, failure
	}
	bucket, prefix := value.StringAt(arguments, "Bucket"), value.StringAt(arguments, "Prefix")
	if bucket == "" {
		return nil, b.over(nil).failure(w.arguments.node, ErrWriter, "The value of the field 'Bucket' must be the name of a bucket.")
	}
	if prefix != "" && !strings.HasSuffix(prefix, "/") {
		prefix += "/"
	}
	e := &Export{bucket, prefix + m.id() + "/", m, b.run.Context.arn("mapRun:" + m.machine + ":" + m.id())}
	b.emit(Event{Kind: Exported, Export: e})
	details := value.ObjectOf(value.M("Bucket", value.String(bucket)), value.M("Key", value.String(e.Folder+"manifest.json")))
	return value.ObjectOf(value.M("MapRunArn", value.String(e.arn)), value.M("ResultWriterDetails", details)), nil
}

// Address returns the folder as an s3:// address.
func (e *Export) Address() string { return "s3://" + e.Bucket + "/" + e.Folder }

// ExportNames returns every name that an exported file can have. JSON Lines end in .json too.
func ExportNames() []string {
	return []string{"FAILED_0.json", "PENDING_0.json", "SUCCEEDED_0.json", "manifest.json"}
}

// Files returns the text of each file by its name in Folder: manifest.json and,
// where there are such children, FAILED_0, PENDING_0 and SUCCEEDED_0.
func (e *Export) Files() *value.Object {
	m := e.run
	w := m.config.writer
	groups := map[Status]value.List{}
	for i := range m.children {
		status := m.children[i].status()
		if status == StatusTimedOut {
			status = StatusFailed
		}
		groups[status] = w.appendResult(groups[status], m, i)
	}
	files, listed := value.NewObject(4), value.NewObject(3)
	for _, status := range []Status{StatusFailed, statusPending, StatusSucceeded} {
		entries := value.List{}
		if results, ok := groups[status]; ok {
			name, text := string(status)+"_0.json", ""
			if w.lines {
				text = jsonLines(results)
			} else {
				text = value.JSON(results)
			}
			files.Set(name, value.String(text))
			entries = append(entries, value.ObjectOf(value.M("Key", value.String(e.Folder+name)), value.M("Size", value.Int(len(text)))))
		}
		listed.Set(string(status), entries)
	}
	manifest := value.ObjectOf(value.M("DestinationBucket", value.String(e.Bucket)), value.M("MapRunArn", value.String(e.arn)), value.M("ResultFiles", listed))
	files.Set("manifest.json", value.String(value.JSON(manifest)))
	return files
}
