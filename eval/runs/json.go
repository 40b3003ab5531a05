package runs

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	fastjson "github.com/segmentio/encoding/json"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// Read loads the record of a run folder. The error wraps fs.ErrNotExist if it has none.
func Read(files *lang.Files, dir string) (*Record, error) {
	return ReadFile(files, filepath.Join(dir, recordFile))
}

// ReadFile loads a record from a file of any name.
func ReadFile(files *lang.Files, path string) (*Record, error) {
	content, err := files.Bytes(path, limit.Report)
	if err != nil {
		return nil, err
	}
	r, err := parse(lang.UTF8(content))
	if err != nil {
		return nil, fmt.Errorf("%s is not a run record: %w", files.Name(path), err)
	}
	return r, nil
}

func parse(text []byte) (*Record, error) {
	var stored struct {
		Record
		Complete *bool `json:"complete"` // to tell false from not there
	}
	rest, err := fastjson.Parse(text, &stored, fastjson.DontCopyString)
	if err != nil || len(rest) > 0 { // the standard decoder is slower, but says where
		err = json.Unmarshal(text, &stored)
	}
	r := stored.Record
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, value.SyntaxErrorAt(string(text), max(0, int(e.Offset)-1), "%v", e)
	}
	if r.Schema == 0 {
		return nil, errors.New(`it has no "schema" number`)
	} else if r.Schema != Schema { // which would explain a field of another type
		return nil, fmt.Errorf("its schema is %d, and only %d is understood", r.Schema, Schema)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, value.SyntaxErrorAt(string(text), int(e.Offset), "%q cannot be a JSON %s", strings.TrimPrefix(e.Field, "Record."), e.Value)
	} else if err != nil {
		return nil, err
	}
	if i := slices.Index([]bool{r.Suite == "", r.Observations == nil, r.Known == nil, stored.Complete == nil}, true); i >= 0 {
		return nil, fmt.Errorf("it has no %q", [...]string{"suite", "observations", "known", "complete"}[i])
	}
	r.Complete = *stored.Complete
	if slices.ContainsFunc(r.Observations, func(o Observation) bool { return o.ID == "" }) {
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
