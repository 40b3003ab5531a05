package runs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"unsafe"

	fastjson "github.com/segmentio/encoding/json"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// Read loads the record of a run folder. The error wraps fs.ErrNotExist if it has none.
func Read(files *lang.Files, dir string) (*Record, error) {
	return ReadFile(files, filepath.Join(dir, RecordFile))
}

// ReadFile loads a record from a file of any name.
func ReadFile(files *lang.Files, path string) (*Record, error) {
	text, err := files.Text(path, limit.Report)
	if err != nil {
		return nil, err
	}
	r, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a run record: %w", files.Name(path), cmp.Or(value.CheckUTF8(text), err))
	}
	return r, nil
}

// parse returns a record whose strings share text's memory.
func parse(text string) (*Record, error) {
	// The decoder below has no bound on nesting, and does not say where a mistake is.
	outline, err := value.JSONOptions{Depth: 1}.Parse(text)
	if err != nil {
		return nil, err
	}
	top, _ := outline.(*value.Object)
	if schema, ok := top.Get("schema").(value.Number); !ok {
		return nil, errors.New(`it has no "schema" number`)
	} else if schema.Float() != Schema {
		return nil, fmt.Errorf("its schema is %s, and only %d is understood", schema, Schema)
	}
	var r Record
	content := unsafe.Slice(unsafe.StringData(text), len(text)) // which is only read
	if _, err := fastjson.Parse(content, &r, fastjson.DontCopyString); err != nil {
		if e, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(content, new(Record))); ok {
			return nil, value.SyntaxErrorAt(text, int(e.Offset), "%q cannot be a JSON %s", e.Field, e.Value)
		}
		return nil, err
	}
	_, saysComplete := top.Get("complete").(value.Bool)
	if i := slices.Index([]bool{r.Suite == "", r.Observations == nil, r.Known == nil, !saysComplete}, true); i >= 0 {
		return nil, fmt.Errorf("it has no %q", [...]string{"suite", "observations", "known", "complete"}[i])
	}
	if slices.ContainsFunc(r.Observations, func(o *Observation) bool { return o == nil || o.ID == "" }) {
		return nil, errors.New("one of its observations has no id")
	}
	return &r, nil
}

// Masked returns the JSON form of data, with mask applied to each text before it is escaped.
func Masked(data any, mask func(string) string) value.Value {
	text, err := json.Marshal(data)
	if err != nil {
		panic(err) // what runs report holds nothing that JSON cannot
	}
	v, err := value.ParseJSON(string(text))
	if err != nil {
		panic(err)
	}
	return maskAll(v, mask, false)
}

// maskAll leaves the words of the format alone, which a short secret may be part of.
func maskAll(v value.Value, mask func(string) string, keysAreData bool) value.Value {
	switch v := v.(type) {
	case value.String:
		return value.String(mask(string(v)))
	case value.List:
		for i := range v {
			v[i] = maskAll(v[i], mask, keysAreData)
		}
	case *value.Object:
		masked := value.NewObject(v.Len())
		for key, member := range v.All() {
			switch {
			case keysAreData:
				masked.Set(mask(key), maskAll(member, mask, true))
			case key == "suite" || key == "severity" || key == "startedAt" || key == "finishedAt":
				masked.Set(key, member)
			default:
				masked.Set(key, maskAll(member, mask, key == "figures" || key == "exitCodes" || key == "tools"))
			}
		}
		return masked
	}
	return v
}
