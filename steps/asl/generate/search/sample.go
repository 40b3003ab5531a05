package search

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cliplan/lang/seq"
	"cliplan/lang/value"
	"cliplan/steps/asl/machine"
)

// A hint is what is known of a place that needs a made-up value.
type hint struct {
	name    string
	ordinal int    // the index in the nearest list, so that items differ
	dynamo  string // DynamoDB's type key, such as S, when the place is below one
}

func (h hint) at(step value.Step) hint {
	switch {
	case step.Index >= 0:
		return hint{name: singular(h.name), ordinal: step.Index}
	case slices.Contains([]string{"S", "N", "L", "M", "SS", "BOOL"}, step.Key):
		return hint{h.name, h.ordinal, step.Key}
	}
	return hint{name: step.Key, ordinal: h.ordinal}
}

func isPlural(name string) bool {
	return strings.HasSuffix(name, "s") && !strings.HasSuffix(name, "ss") && !strings.HasSuffix(name, "us")
}

// singular names an element of the list with a name.
func singular(name string) string {
	if stem, ok := strings.CutSuffix(name, "ies"); ok {
		return stem + "y"
	}
	if isPlural(name) {
		return name[:len(name)-1]
	}
	return name + " item"
}

// Words splits a name such as "getHTTPStatus v2" into words in lower case.
func Words(name string) []string {
	var words []string
	for _, part := range strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		letters, start := []rune(part), 0
		for i := 1; i < len(letters); i++ {
			endsAcronym := i+2 < len(letters) && unicode.IsLower(letters[i+1]) && i-start > 1
			if unicode.IsUpper(letters[i]) && (unicode.IsLower(letters[i-1]) || endsAcronym) {
				words, start = append(words, strings.ToLower(string(letters[start:i]))), i
			}
		}
		words = append(words, strings.ToLower(string(letters[start:])))
	}
	return words
}

// A kind is what a field or a function needs a value to be. The letters spell
// the parameters in the table of operations.
type kind byte

const (
	optional  kind = '?' // anything or nothing
	anything  kind = 'x'
	scalar    kind = 'p'
	text      kind = 's'
	number    kind = 'n'
	positive  kind = 'i' // a whole number above zero
	byteCount kind = 'k'
	boolean   kind = 'b'
	list      kind = 'a'
	numbers   kind = 'A'
	texts     kind = 'S'
	objects   kind = 'O'
	object    kind = 'o'
	timestamp kind = 't'
	jsonText  kind = 'j'
	numeral   kind = 'N' // a number, or text that spells one
	encoded   kind = 'e' // Base64
	algorithm kind = 'h'
)

// element returns the kind of the elements of a kind of list.
func (k kind) element() kind {
	return map[kind]kind{list: anything, numbers: number, texts: text, objects: object}[k]
}

func (k kind) fits(v value.Value) bool {
	if v == nil {
		return k == optional
	}
	s, isText := v.(value.String)
	n, isNumber := v.(value.Number)
	var err error
	switch k {
	case scalar:
		return v.Kind() != value.ListKind && v.Kind() != value.ObjectKind
	case text:
		return isText
	case number:
		return isNumber
	case positive, byteCount:
		whole, ok := n.Int()
		return isNumber && ok && whole > 0 && (k == positive || whole > 1000)
	case boolean:
		return v.Kind() == value.BoolKind
	case list, numbers, texts, objects:
		items, ok := v.(value.List)
		return ok && seq.Every(items, k.element().fits)
	case object:
		return v.Kind() == value.ObjectKind
	case timestamp:
		_, ok := machine.Timestamp(v)
		return ok
	case jsonText:
		_, err = value.ParseJSON(string(s))
	case numeral:
		_, err = value.ParseNumber(string(s))
		return isNumber || err == nil
	case encoded:
		_, err = base64.StdEncoding.DecodeString(string(s))
	case algorithm:
		return s == "MD5" || strings.HasPrefix(string(s), "SHA-")
	default:
		return true
	}
	return isText && err == nil
}

// sampleItems is the length of a made-up list: enough to show that a Map repeats.
const sampleItems = 2

// sample makes up a value that fits k and suits the name of its place.
func (k kind) sample(h hint) value.Value {
	switch k {
	case text:
		return value.String(h.text())
	case number, positive:
		return value.Int(2 + h.ordinal)
	case byteCount:
		return value.Int(65536)
	case boolean:
		return value.Bool(true)
	case list, numbers, texts, objects:
		items := make(value.List, sampleItems)
		for i := range items {
			items[i] = k.element().sample(h.at(value.Index(i)))
		}
		return items
	case object:
		return value.ObjectOf()
	case timestamp:
		return value.String(sampleTime)
	case jsonText:
		if h.dynamo == "N" {
			return numeral.sample(h)
		}
		return value.String("{}")
	case numeral:
		return value.String(strconv.Itoa(2 + h.ordinal))
	case encoded:
		return value.String(base64.StdEncoding.EncodeToString([]byte(h.text())))
	case algorithm:
		return value.String("SHA-256")
	}
	guess := h.kind()
	if k == scalar && guess.element() != 0 {
		guess = text
	}
	return guess.sample(h)
}

// sampleTime is a minute after an execution starts by default.
const sampleTime = "2024-01-01T00:01:00Z"

// kind guesses the type of a place from its name.
func (h hint) kind() kind {
	if k, ok := map[string]kind{"S": text, "N": numeral, "L": list, "SS": texts, "M": object, "BOOL": boolean}[h.dynamo]; ok {
		return k
	}
	words := Words(h.name)
	if len(words) == 0 {
		return text
	}
	switch words[0] {
	case "is", "has", "should", "can":
		return boolean
	}
	switch words[len(words)-1] {
	case "count", "amount", "price", "total", "quantity", "qty", "size", "index", "limit", "offset", "score", "seconds", "age", "attempts", "retries", "length", "width", "height", "cost":
		return number
	case "timestamp", "time", "date", "at":
		return timestamp
	case "enabled", "valid", "approved":
		return boolean
	case "items", "ids", "records", "list":
		return list
	}
	return text
}

// isFlag guesses whether a place that is tested for truth holds a boolean, and not data that may be missing.
func (h hint) isFlag() bool {
	words := append([]string{""}, Words(h.name)...)
	last := words[len(words)-1]
	return h.kind() == boolean || h.kind() == text && !isPlural(last) &&
		!slices.Contains([]string{"id", "name", "arn", "url", "uri", "key", "token", "data", "item", "message", "error", "cursor"}, last)
}

func (h hint) text() string {
	words := Words(h.name)
	if len(words) == 0 {
		words = []string{"value"}
	}
	suffix := "-" + strconv.Itoa(h.ordinal+1)
	stem := cmp.Or(strings.Join(words[:len(words)-1], "-"), "example") + suffix
	switch words[len(words)-1] {
	case "arn":
		return "arn:aws:example:us-east-1:123456789012:" + stem
	case "url", "uri", "endpoint":
		return "https://example.com/" + stem
	case "email":
		return stem + "@example.com"
	case "region":
		return "us-east-1"
	case "account":
		return "123456789012"
	case "id":
		if len(words) > 1 {
			return stem
		}
	}
	return strings.Join(words, "-") + suffix
}

// successor returns a value like v in which each text that ends in a dash and a number counts one up.
func successor(v value.Value) value.Value {
	switch v := v.(type) {
	case value.String:
		at := strings.LastIndexByte(string(v), '-')
		if n, err := strconv.Atoi(string(v[at+1:])); err == nil && at > 0 && v[at+1] != '0' {
			return v[:at+1] + value.String(strconv.Itoa(n+1))
		}
	case *value.Object:
		next := value.NewObject(v.Len())
		for key, member := range v.All() {
			next.Set(key, successor(member))
		}
		return next
	}
	return v
}
