package machine

import (
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"cliplan/lang"
	"cliplan/lang/limit"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine/s3file"
)

// A Dataset is what an ItemReader finds. One of its first four fields is set.
type Dataset struct {
	// Items is a list or an object that is already decoded. Only MaxItems applies to it.
	Items value.Value
	// Objects maps S3 keys to their bytes, as value.Strings. A key may start with
	// s3://BUCKET/ to be in that bucket alone, and "*" answers for any other key.
	Objects *value.Object
	Failure *Failure
	Hang    bool

	Delay time.Duration // virtual time that the reading takes
}

// read runs the ItemReader of the current state, and goes on with its items.
func (b *Branch) read(then func(items) *Failure) *Failure {
	s, r := b.state, b.run
	reader := s.Map.Reader
	request, failure := reader.arguments.eval(b.over(b.effective))
	if failure != nil {
		return failure
	}
	b.emit(Event{Kind: Called, Data: request})
	if r.Read == nil {
		r.err = fmt.Errorf("nothing supplies the ItemReader of %q", s.Name)
		return nil
	}
	r.call = Call{s, b, request}
	var data Dataset
	if data, r.err = r.Read(&r.call); r.err != nil {
		return nil
	}
	if data.Hang {
		data.Delay = never
	}
	b.pause(data.Delay, func(b *Branch) {
		all, failure := b.decode(request, data)
		if failure == nil && r.err == nil {
			b.stageAll(reader.Node, all.sequence)
			failure = then(all)
		}
		if failure != nil {
			b.fail(failure)
		}
	})
	return nil
}

// decode returns the items of a dataset, up to MaxItems.
func (b *Branch) decode(request value.Value, data Dataset) (items, *Failure) {
	reader, in := b.state.Map.Reader, b.over(b.effective)
	most, failure := reader.maxItems.number(in, 0)
	if failure != nil {
		return items{}, failure
	}
	if most < 0 {
		return items{}, in.failure(reader.maxItems.node, ErrReader, "field MaxItems must be positive")
	}
	if data.Failure != nil {
		return items{}, b.raise(cmp.Or[value.Value](data.Failure.Error, value.String(ErrReader)), data.Failure.Cause)
	}
	all, err := (&reading{Reader: reader, objects: data.Objects, bucket: textField(request, "Bucket"), run: b.run}).items(request, data.Items)
	if _, ours := errors.AsType[*limit.Error](err); ours || err == errNoKeys {
		b.run.err = err
	}
	if b.run.err != nil {
		return items{}, nil
	}
	if err != nil {
		return items{}, in.failure(reader.Node, ErrReader, err.Error())
	}
	if n := int(min(most, maxItems)); n > 0 {
		all.count = min(all.count, n)
	}
	return all, nil
}

const anyKey = "*"

// A cause is an error whose text is AWS's.
type cause string

func (c cause) Error() string { return string(c) }

const notIterable = cause("Attempting to map over non-iterable node.")

var errNoKeys = errors.New(`the ItemReader lists a bucket, and "*" is no key to list; give the reader each object under its own key`)

// reading is one use of a Reader.
type reading struct {
	*Reader
	objects *value.Object
	bucket  string
	run     *run
	loaded  int // bytes so far
}

func (r *reading) address(key string) string { return "s3://" + r.bucket + "/" + key }

func (r *reading) items(request, given value.Value) (all items, err error) {
	source := r.address(textField(request, "Key"))
	if r.Listing {
		source = "s3://" + r.bucket
	}
	switch {
	case given != nil:
		var ok bool
		if all, ok = itemsOf(given, true); !ok {
			err = notIterable
		}
	case r.Listing:
		all, err = r.list(textField(request, "Prefix"))
	case r.InputType == "MANIFEST" || r.ManifestType == "S3_INVENTORY":
		all, err = r.inventory(source)
	case r.ManifestType == "ATHENA_DATA":
		all, err = r.athena(source)
	default:
		all, err = r.records(source)
	}
	all.source = source
	return all, err
}

// load returns the unpacked content of the object at an s3:// address.
func (r *reading) load(address string) (string, error) {
	_, key, _ := strings.Cut(strings.TrimPrefix(address, "s3://"), "/")
	packed, ok := cmp.Or(r.objects.Get(address), r.objects.Get(key), r.objects.Get(anyKey)).(value.String)
	if !ok {
		return "", cause("The specified key does not exist. (Service: S3, Status Code: 404, Key: " + key + ")")
	}
	content, err := s3file.Unpack(string(packed))
	r.loaded += len(content)
	return content, cmp.Or(err, limit.Data.Check("what the S3 objects unpack to together", r.loaded))
}

// loadText is load for an object that is text.
func (r *reading) loadText(address string) (string, error) {
	content, err := r.load(address)
	text, _ := lang.Unmark(content)
	return text, err
}

// loadJSON is loadText, unless the text may hold too many values. Each follows one of these signs.
func (r *reading) loadJSON(address string) (string, error) {
	text, err := r.loadText(address)
	values := 0
	for _, sign := range []string{",", ":", "[", "{", "\n"} {
		values += strings.Count(text, sign)
	}
	return text, cmp.Or(err, limit.ReaderValues.Check("a JSON file", values))
}

// records decodes one object as InputType says.
func (r *reading) records(address string) (items, error) {
	load := r.loadJSON
	switch r.InputType {
	case "CSV":
		load = r.loadText
	case "PARQUET":
		load = r.load
	}
	content, err := load(address)
	if err != nil {
		return items{}, err
	}
	var list value.List
	switch r.InputType {
	case "CSV":
		table, err := s3file.CSV(content, r.Delimiter, r.Headers)
		if err != nil {
			return items{}, err
		}
		return items{sequence: sequence{table.Len(), table.Row}}, nil
	case "JSONL":
		list, err = value.ParseJSONL(content)
	case "PARQUET":
		list, err = s3file.Parquet([]byte(content))
	default:
		return r.document(content)
	}
	return items{sequence: sequenceOf(list)}, err
}

// Doubts says where AWS would read one of some S3 objects otherwise than its author may think.
func (r *Reader) Doubts(objects *value.Object) (doubts []string) {
	if r.InputType == "PARQUET" || r.InputType == "MANIFEST" || r.ManifestType != "" || r.Listing && !r.Flatten {
		return nil
	}
	for key, packed := range objects.All() {
		content, _ := s3file.Unpack(plainText(packed)) // reading it reports the error
		text, mark := lang.Unmark(content)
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

// gather joins the records of several objects.
func (r *reading) gather(addresses []string) (items, error) {
	var list value.List
	var sources []string
	values := 0
	for _, address := range addresses {
		part, err := r.records(address)
		if err != nil {
			return items{}, err
		}
		for i, records := 0, part.plain(); i < records.count && r.run.tick(); i++ {
			list, sources = append(list, records.at(i)), append(sources, address)
			fields, _ := list[len(list)-1].(*value.Object)
			values += 1 + fields.Len()
		}
		if err := cmp.Or(r.run.err, limit.ReaderValues.Check("what the S3 objects hold together", values)); err != nil {
			return items{}, err
		}
	}
	return items{sequence: sequenceOf(list), sources: sources}, nil
}

func (r *reading) list(prefix string) (items, error) {
	if r.objects.Len() == 1 && r.objects.Get(anyKey) != nil {
		return items{}, errNoKeys
	}
	var found []value.Member
	for key, content := range r.objects.All() {
		if key = strings.TrimPrefix(key, r.address("")); strings.HasPrefix(key, prefix) && !strings.HasPrefix(key, "s3://") && key != anyKey {
			found = append(found, value.M(key, content))
		}
	}
	slices.SortFunc(found, func(a, b value.Member) int { return strings.Compare(a.Key, b.Key) })
	var listed value.List
	var addresses []string
	for _, object := range found {
		content := plainText(object.Value)
		if r.Flatten && !strings.HasSuffix(object.Key, "/") {
			addresses = append(addresses, r.address(object.Key))
		}
		listed = append(listed, value.ObjectOf(
			value.M("Etag", value.String(fmt.Sprintf(`"%x"`, md5.Sum([]byte(content))))),
			value.M("Key", value.String(object.Key)),
			value.M("LastModified", value.Int(r.run.clock(0).Unix())),
			value.M("Size", value.Int(len(content))),
			value.M("StorageClass", value.String("STANDARD")),
		))
	}
	if r.Flatten {
		return r.gather(addresses)
	}
	return items{sequence: sequenceOf(listed)}, nil
}

// athena reads the manifest of an UNLOAD query: one address on each line.
func (r *reading) athena(address string) (items, error) {
	content, err := r.loadJSON(address)
	if err != nil {
		return items{}, err
	}
	var addresses []string
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line != "" {
			addresses = append(addresses, line)
		}
	}
	return r.gather(addresses)
}

// inventory reads an S3 inventory: a manifest.json that gives the columns of CSV files and their keys.
func (r *reading) inventory(address string) (items, error) {
	content, err := r.loadJSON(address)
	if err != nil {
		return items{}, err
	}
	parsed, err := value.ParseJSON(content)
	if err != nil {
		return items{}, err
	}
	manifest, _ := parsed.(*value.Object)
	files, ok := manifest.Get("files").(value.List)
	schema := textField(manifest, "fileSchema")
	if !ok || schema == "" || cmp.Or(textField(manifest, "fileFormat"), "CSV") != "CSV" {
		return items{}, cause("The manifest must have a fileSchema, a list of files and the fileFormat CSV.")
	}
	reports := *r
	reports.Reader = &Reader{InputType: "CSV", Delimiter: r.Delimiter}
	for column := range strings.SplitSeq(schema, ",") {
		reports.Headers = append(reports.Headers, strings.TrimSpace(column))
	}
	addresses := make([]string, len(files))
	for i, file := range files {
		addresses[i] = r.address(textField(file, "key"))
	}
	return reports.gather(addresses)
}
