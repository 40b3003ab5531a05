package machine

import (
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cliplan/lang/limit"
	"cliplan/lang/seq"
	"cliplan/lang/value"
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
	all, err := (&reading{Reader: reader, objects: data.Objects, bucket: value.StringAt(request, "Bucket"), run: b.run}).items(request, data.Items)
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
	source := r.address(value.StringAt(request, "Key"))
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
		all, err = r.list(value.StringAt(request, "Prefix"))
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
		content := value.Plain(object.Value)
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
	content, err := r.loadText(address)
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
	content, err := r.loadText(address)
	if err != nil {
		return items{}, err
	}
	parsed, err := value.ParseJSON(content)
	if err != nil {
		return items{}, err
	}
	manifest, _ := parsed.(*value.Object)
	files, ok := manifest.Get("files").(value.List)
	schema := value.StringAt(manifest, "fileSchema")
	if !ok || schema == "" || cmp.Or(value.StringAt(manifest, "fileFormat"), "CSV") != "CSV" {
		return items{}, cause("The manifest must have a fileSchema, a list of files and the fileFormat CSV.")
	}
	reports := *r
	reports.Reader = &Reader{InputType: "CSV", Delimiter: r.Delimiter}
	for column := range strings.SplitSeq(schema, ",") {
		reports.Headers = append(reports.Headers, strings.TrimSpace(column))
	}
	return reports.gather(seq.Map(files, func(file value.Value) string { return r.address(value.StringAt(file, "key")) }))
}
