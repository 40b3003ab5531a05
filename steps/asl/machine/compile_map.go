package machine

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cliplan/lang/value"
	"cliplan/steps/asl/machine/s3file"
)

// AWS's limits on a Map state.
const (
	maxLabel            = 40
	maxItems            = 100_000_000
	maxPointer          = 2000
	inlineConcurrency   = 40
	childrenConcurrency = 10_000
)

func (f *fields) mapState() {
	s := f.state
	m := &MapConfig{}
	s.Map = m
	f.exactlyOne("ItemProcessor", "Iterator")
	if processor := cmp.Or(f.object("ItemProcessor"), f.object("Iterator")); processor != nil {
		processor.text("Comment")
		processor.processorConfig()
		s.addFlow(f.flow(processor, s, 0))
	}
	f.atMostOne("ItemSelector", "Parameters")
	m.selector = f.template(cmp.Or(f.get("ItemSelector"), f.only(false, "Parameters")), seesItem)
	if m.itemsPath = f.selection("ItemsPath"); m.itemsPath.null {
		f.wrongType(m.itemsPath.node, "a path")
	}
	if n := f.only(true, "Items"); n != nil {
		m.items = &setting{node: n, query: f.template(n, 0)}
		if kind := n.Value.Kind(); kind != value.ListKind && !m.items.isExpression() && (kind != value.ObjectKind || !m.Distributed) {
			f.wrongType(n, "a list or a {% %} expression")
		}
	}
	m.concurrency = f.numberSetting("MaxConcurrency", bounds{min: 0, max: unbounded})
	m.toleratedCount = f.numberSetting("ToleratedFailureCount", bounds{min: 0, max: unbounded})
	m.toleratedPercent = f.numberSetting("ToleratedFailurePercentage", bounds{min: 0, max: 100, fraction: true})
	m.Label = f.label()
	if reader := f.object("ItemReader"); reader != nil {
		m.Reader = reader.reader()
	}
	if batcher := f.object("ItemBatcher"); batcher != nil {
		m.batcher = batcher.batcher()
	}
	if writer := f.object("ResultWriter"); writer != nil {
		m.writer = writer.writer()
	}
	if s.JSONata {
		m.discards = s.output != nil && (s.output.sees|s.assign.seen())&seesResult == 0
	} else {
		m.discards = s.resultPath.null && s.resultSelector == nil && s.assign == nil
	}
	if !m.Distributed {
		f.checkInline()
	}
}

func (f *fields) processorConfig() {
	config, m := f.object("ProcessorConfig"), f.state.Map
	if config == nil {
		return
	}
	m.Distributed = config.choice("Mode", "INLINE", "DISTRIBUTED") == "DISTRIBUTED"
	if config.choice("ExecutionType", "STANDARD", "EXPRESS") == "EXPRESS" {
		m.ChildType = Express
	}
	if m.Distributed {
		config.require("ExecutionType")
		if f.typeAt(f.state) == Express {
			f.errorf(config.node.Get("Mode"), "asl/not-in-express", "an Express workflow cannot run a Distributed Map")
		}
	}
	config.close()
}

// typeAt returns the type of the execution that s runs in.
func (c *compiler) typeAt(s *State) Type {
	for owner := s.Flow.Owner; owner != nil; owner = owner.Flow.Owner {
		if owner.Kind == Map && owner.Map.Distributed {
			return owner.Map.ChildType
		}
	}
	return c.machine.Type
}

func (f *fields) checkInline() {
	if f.state.unfilled != nil { // the Mode may be a placeholder
		return
	}
	for _, name := range []string{"ItemReader", "ItemBatcher", "ResultWriter"} {
		if n := f.node.Get(name); n != nil {
			f.keyErrorf(n, "asl/needs-distributed", `%s needs "Mode": "DISTRIBUTED" in the ProcessorConfig`, name)
		}
	}
	for _, tolerance := range []*setting{f.state.Map.toleratedCount, f.state.Map.toleratedPercent} {
		if tolerance != nil {
			f.warnf(tolerance.node, "asl/no-effect", "%s has no effect on an inline Map: one failed iteration fails it", tolerance.node.Key)
		}
	}
}

func (f *fields) label() string {
	label, n := f.text("Label")
	banned := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune("?*<>{}[]\"#%\\^|~`$&,;:/", r)
	}
	switch {
	case n == nil:
	case label == "" || utf8.RuneCountInString(label) > maxLabel || strings.ContainsFunc(label, banned):
		f.errorf(n, "asl/bad-name", "a Label needs 1 to %d characters, without spaces, brackets or any of ?*\"#%%\\^|~`$&,;:/", maxLabel)
	case f.labels[label]:
		f.errorf(n, "asl/duplicate-label", "another Map state has the Label %q", label)
	}
	f.labels[label] = true
	return label
}

// s3Action returns which of the given actions the Resource of a reader or writer names.
func (f *fields) s3Action(actions ...string) string {
	text, n := f.text("Resource")
	if n == nil {
		return ""
	}
	if r, ok := parseResource(text); ok && r.Service == "s3" && r.Pattern == RequestResponse && slices.Contains(actions, r.Action) {
		return r.Action
	}
	f.errorf(n, "asl/bad-resource", "the Resource of %s must be arn:aws:states:::s3:%s", f.what, strings.Join(actions, " or arn:aws:states:::s3:"))
	return ""
}

// s3Arguments reads the request of a reader or writer, which must have the given keys.
func (f *fields) s3Arguments(keys ...string) *template {
	t := f.arguments()
	switch {
	case t == nil && f.state.JSONata:
		f.require("Arguments")
	case t == nil:
		f.require("Parameters")
	case t.node.Value.Kind() == value.ObjectKind:
		for _, key := range keys {
			if t.node.Get(key) == nil && t.node.Get(key+".$") == nil {
				f.errorf(t.node, "asl/missing-field", "the %s of %s need %s", t.node.Key, f.what, key)
			}
		}
	}
	return t
}

func (f *fields) reader() *Reader {
	r := &Reader{Node: f.node, Delimiter: ','}
	f.require("Resource")
	action := f.s3Action("getObject", "listObjectsV2")
	if r.Listing = action == "listObjectsV2"; action == "getObject" {
		f.require("ReaderConfig")
		r.arguments = f.s3Arguments("Bucket", "Key")
	} else {
		r.arguments = f.s3Arguments("Bucket")
	}
	if config := f.object("ReaderConfig"); config != nil {
		config.readerConfig(r)
		if r.ManifestType != "S3_INVENTORY" && (action == "getObject" || r.Flatten) {
			config.require("InputType")
		}
	}
	f.close()
	return r
}

func (f *fields) readerConfig(r *Reader) {
	r.InputType = f.choice("InputType", "CSV", "JSON", "JSONL", "PARQUET", "MANIFEST")
	r.ManifestType = f.choice("ManifestType", "ATHENA_DATA", "S3_INVENTORY")
	r.Flatten = f.choice("Transformation", "NONE", "LOAD_AND_FLATTEN") == "LOAD_AND_FLATTEN"
	r.maxItems = f.numberSetting("MaxItems", bounds{min: 0, max: maxItems})
	delimiters := s3file.DelimiterNames()
	if i := slices.Index(delimiters, f.choice("CSVDelimiter", delimiters...)); i >= 0 {
		r.Delimiter = s3file.Delimiters[i]
	}
	headers := f.texts("CSVHeaders")
	if f.choice("CSVHeaderLocation", "FIRST_ROW", "GIVEN") == "GIVEN" {
		f.require("CSVHeaders")
		r.Headers = headers
	}
	pointer, n := f.text("ItemsPointer")
	switch r.Pointer = pointer; {
	case n == nil:
	case r.InputType != "JSON":
		f.errorf(n, "asl/conflicting-fields", "ItemsPointer needs the InputType JSON")
	case pointer != "" && pointer[0] != '/' || len(pointer) >= maxPointer:
		f.errorf(n, "asl/bad-value", "ItemsPointer must be a JSON Pointer such as /data/items, shorter than %d characters", maxPointer)
	}
	f.close()
}

func (f *fields) batcher() *batcher {
	b := &batcher{
		items: f.numberSetting("MaxItemsPerBatch", bounds{min: 1, max: unbounded}),
		bytes: f.numberSetting("MaxInputBytesPerBatch", bounds{min: 1, max: maxPayload}),
		input: f.template(f.get("BatchInput"), 0),
	}
	if n := f.only(false, "BatchInput.$"); n != nil {
		f.atMostOne("BatchInput", "BatchInput.$")
		b.input = &template{node: n, expr: f.pathOrCall(n)}
	}
	if !slices.ContainsFunc(f.node.Children, func(n *value.Node) bool { return strings.HasPrefix(n.Key, "Max") }) {
		f.exactlyOne("MaxItemsPerBatch", "MaxInputBytesPerBatch")
	}
	f.close()
	return b
}

func (f *fields) writer() *writer {
	w := &writer{transformation: "COMPACT"}
	if f.has("Resource") || f.has("Parameters") || f.has("Arguments") || !f.has("WriterConfig") {
		f.require("Resource")
		f.s3Action("putObject")
		w.arguments, w.transformation = f.s3Arguments("Bucket"), "NONE"
	}
	if config := f.object("WriterConfig"); config != nil {
		w.transformation = cmp.Or(config.choice("Transformation", "NONE", "COMPACT", "FLATTEN"), w.transformation)
		w.lines = config.choice("OutputType", "JSON", "JSONL") == "JSONL"
		config.close()
	}
	f.close()
	return w
}
