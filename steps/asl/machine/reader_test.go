package machine

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"strings"
	"testing"

	"cliplan/lang/limit"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func TestItemReader(t *testing.T) {
	get := func(config string) string {
		return distributed("ItemReader: {Resource: 'arn:aws:states:::s3:getObject', Parameters: {Bucket: b, Key: k}, ReaderConfig: {" + config + "}},")
	}
	list := func(config, fields string) string {
		return distributed(fields + "ItemReader: {Resource: 'arn:aws:states:::s3:listObjectsV2', Parameters: {Bucket: b, Prefix: in/}, ReaderConfig: {" + config + "}},")
	}
	k := func(text string) map[string]string { return map[string]string{"k": text} }
	const failed, row = "error: States.ItemReaderFailed", "output: [{a: '1', b: '2'}]"
	folder := map[string]string{"in/b": "[3]", "in/a": "[1, 2]", "out/c": "[4]", "s3://other/in/d": "[5]"}
	runScenarios(t, []scenario{
		{name: "JSONL", states: get("InputType: JSONL"), objects: k("1\r\n\r\n{\"a\": 2}"), want: "output: [1, {a: 2}]"},
		{name: "repeated keys", states: get("InputType: JSONL"), objects: k(`{"a": 1, "a": 2}`), want: "output: [{a: 2}]"},
		{name: "a list", states: get("InputType: JSON"), objects: k(` [ {"a": ["]"]} , "b" ,null] `), want: "output: [{a: [']']}, b, null]"},
		{name: "a list that goes on", states: get("InputType: JSON"), objects: k("[1] [2]"), want: failed},
		{name: "a bad element", states: get("InputType: JSON"), objects: k(`[1, {"a": tru}]`), want: failed},
		{name: "bad JSONL", states: get("InputType: JSONL"), objects: k("1\n{"), want: failed},
		{name: "an item too large", states: get("InputType: JSONL"), objects: k("1\n\"" + strings.Repeat("x", maxPayload) + "\"\n2"), want: "error: States.DataLimitExceeded"},
		{name: "gzip", states: get("InputType: JSON"), objects: k(gzipped("[1]")), want: "output: [1]"},
		{name: "broken gzip", states: get("InputType: JSON"), objects: k(gzipped("[1]")[:15]), want: failed},
		{name: "a missing key", states: get("InputType: JSON"), objects: map[string]string{"K": "[]"}, want: failed},
		{name: "any key", states: get("InputType: JSON"), objects: map[string]string{"*": "[1]"}, want: "output: [1]"},
		{name: "no list", states: get("InputType: JSON"), objects: k("1"), want: failed},
		{name: "pointer", states: get("InputType: JSON, ItemsPointer: /a~1b/1"), objects: k(`{"a/b": [0, [7]]}`), want: "output: [7]"},
		{name: "pointer to nothing", states: get("InputType: JSON, ItemsPointer: /x"), objects: k(`{}`), want: failed},
		{name: "pipe", states: get("InputType: CSV, CSVDelimiter: PIPE"), objects: k("a|b\n1|2"), want: row},
		{name: "semicolon", states: get("InputType: CSV, CSVDelimiter: SEMICOLON"), objects: k("\ufeffa;b\r\n1;2\r\n"), want: row},
		{name: "space", states: get("InputType: CSV, CSVDelimiter: SPACE"), objects: k("a b\n1 2"), want: row},
		{name: "tab", states: get("InputType: CSV, CSVDelimiter: TAB, CSVHeaderLocation: GIVEN, CSVHeaders: [a, b]"), objects: k("1\t2"), want: row},
		{name: "listing", states: list("MaxItems: 1", ""), objects: folder, want: `output: [{Etag: '"<<ANY>>"', Key: in/a, LastModified: 1704067200, Size: 6, StorageClass: STANDARD}]`},
		{name: "empty listing", states: list("", ""), want: "output: []"},
		{
			name: "loaded listing", objects: folder,
			states: list("Transformation: LOAD_AND_FLATTEN, InputType: JSON", "ItemSelector: {v.$: $$.Map.Item.Value, from.$: $$.Map.Item.Source},"),
			want:   "output: [{v: 1, from: 's3://b/in/a'}, {v: 2, from: 's3://b/in/a'}, {v: 3, from: 's3://b/in/b'}]",
		},
		{name: "Athena", states: get("ManifestType: ATHENA_DATA, InputType: JSONL"), objects: map[string]string{"k": "s3://d/x\ns3://d/y\n", "x": "1", "s3://d/y": gzipped("2\n3")}, want: "output: [1, 2, 3]"},
		{name: "inventory", states: get("InputType: MANIFEST"), objects: map[string]string{"k": `{"fileFormat": "CSV", "fileSchema": "a, b", "files": [{"key": "x"}]}`, "x": gzipped(`"1","2"`)}, want: row},
		{name: "inventory without files", states: get("ManifestType: S3_INVENTORY"), objects: k(`{}`), want: failed},
	})
}

func TestASmallObjectCannotDecodeToVeryMuch(t *testing.T) {
	defer func(before int64) { limit.ReaderValues.Max = before }(limit.ReaderValues.Max)
	limit.ReaderValues.Max = 100
	for config, objects := range map[string]map[string]string{
		"InputType: CSV":   {"k": gzipped("a,b,c,d,e\n" + strings.Repeat("1\n", 20))},
		"InputType: JSON":  {"k": gzipped("[" + strings.Repeat("[],", 50) + "1]")},
		"InputType: JSONL": {"k": gzipped(strings.Repeat("1\n", 101))},
		"InputType: JSONL, ManifestType: ATHENA_DATA": {"k": strings.Repeat("s3://b/x\n", 51), "x": "1\n2"},
	} {
		s := scenario{objects: objects, states: distributed("ItemReader: {Resource: 'arn:aws:states:::s3:getObject', Parameters: {Bucket: b, Key: k}, ReaderConfig: {" + config + "}},")}
		_, err := s.compile(t).Run(context.Background(), s.execution(t))
		if refusal, ok := errors.AsType[*limit.Error](err); !ok || refusal.Limit != limit.ReaderValues {
			t.Errorf("%s: got %v, want the limit", config, err)
		}
	}
}
