package machine

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine/s3file"
)

// load returns the unpacked content of the object at an s3:// address.
func (r *reading) load(address string) (string, error) {
	_, key, _ := strings.Cut(strings.TrimPrefix(address, "s3://"), "/")
	packed, ok := cmp.Or(r.objects.Get(address), r.objects.Get(key), r.objects.Get(anyKey)).(value.String)
	if !ok {
		return "", cause("The specified key does not exist. (Service: S3, Status Code: 404, Key: " + key + ")")
	}
	return r.unpack(string(packed))
}

func (r *reading) unpack(packed string) (string, error) {
	content, err := s3file.Unpack(packed)
	r.loaded += len(content)
	return content, cmp.Or(err, limit.Data.Check("what the S3 objects unpack to together", r.loaded))
}

// loadText is load for an object that is text. It refuses one that may hold too many
// values, going by the signs that they follow in JSON. A CSV file counts its own.
func (r *reading) loadText(address string) (string, error) {
	content, err := r.load(address)
	text := lang.Text(content)
	if err != nil || r.InputType == "CSV" && r.ManifestType == "" {
		return text, err
	}
	values := 0
	for _, sign := range []string{",", ":", "[", "{", "\n"} {
		values += strings.Count(text, sign)
	}
	return text, limit.ReaderValues.Check("an S3 object", values)
}

// records decodes one object as InputType says.
func (r *reading) records(address string) (items, error) {
	if r.InputType == "PARQUET" {
		content, err := r.load(address)
		if err != nil {
			return items{}, err
		}
		list, err := s3file.Parquet([]byte(content))
		return items{sequence: sequenceOf(list)}, err
	}
	text, err := r.loadText(address)
	if err != nil {
		return items{}, err
	}
	if r.InputType != "CSV" {
		return r.json(text)
	}
	table, err := s3file.CSV(text, r.Delimiter, r.Headers)
	if err != nil {
		return items{}, err
	}
	return items{sequence: sequence{table.Len(), table.Row}}, nil
}

// json returns the items of JSON or JSON Lines. Those of a plain list or of lines are decoded as their turn comes.
func (r *reading) json(text string) (all items, err error) {
	var spans []value.Span
	switch {
	case r.InputType == "JSONL":
		spans = value.JSONLines(text)
		for i := 0; i < len(spans) && err == nil; i++ {
			err = value.CheckJSON(text, spans[i])
		}
	case r.Pointer == "" && strings.HasPrefix(strings.TrimLeft(text, " \t\r\n"), "["):
		spans, err = value.JSONElements(text)
	default:
		return r.document(text)
	}
	return items{sequence: sequence{len(spans), func(i int) value.Value {
		v, _ := value.JSONOptions{RepeatedKeys: true}.Parse(text[spans[i].Start:spans[i].End]) // it has been checked
		return v
	}}}, err
}

func (r *reading) document(text string) (items, error) {
	v, err := value.JSONOptions{RepeatedKeys: true}.Parse(text)
	if err != nil {
		return items{}, err
	}
	for _, token := range strings.Split(r.Pointer, "/")[1:] {
		token = strings.NewReplacer("~1", "/", "~0", "~").Replace(token)
		object, _ := v.(*value.Object)
		list, _ := v.(value.List)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(list) {
			v = list[i]
		} else if v = object.Get(token); v == nil {
			return items{}, cause("The provided ReaderConfig.ItemsPointer does not match any valid path in the JSON structure.")
		}
	}
	all, ok := itemsOf(v, true)
	if !ok {
		return items{}, notIterable
	}
	return all, nil
}

// Doubts says where AWS would read one of some S3 objects otherwise than its author may think.
func (r *Reader) Doubts(objects *value.Object) (doubts []string) {
	if r.InputType == "PARQUET" || r.InputType == "MANIFEST" || r.ManifestType != "" || r.Listing && !r.Flatten {
		return nil
	}
	all := reading{Reader: r}
	for _, key := range objects.Keys() {
		content, err := all.unpack(value.Plain(objects.Get(key)))
		if err != nil { // which a run reports
			break
		}
		text, mark := lang.Text(content), lang.MarkOf(content)
		var found []string
		if mark != lang.Unmarked {
			found = append(found, fmt.Sprintf("it is saved as %s; it is read here as plain UTF-8 is, which AWS does not promise", mark))
		} else if !utf8.ValidString(text) {
			found = append(found, "it is not UTF-8, so its accented letters are lost")
		}
		if r.InputType == "CSV" {
			found = append(found, s3file.CSVDoubts(text, r.Delimiter, r.Headers)...)
		}
		for _, doubt := range found {
			doubts = append(doubts, fmt.Sprintf("in the S3 object %q, %s", key, doubt))
		}
	}
	return doubts
}
