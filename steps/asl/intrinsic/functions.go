package intrinsic

import (
	"math"
	"slices"
	"strings"

	"cliplan/lang/seq"
	"cliplan/lang/value"
)

// maxRange is AWS's bound on the result of States.ArrayRange.
const maxRange = 1000

const anyNumber = math.MaxInt

type function struct {
	name        string
	least, most int
	apply       func(*arguments) value.Value
}

var functions = []function{
	{"States.Array", 0, anyNumber, array},
	{"States.ArrayContains", 2, 2, arrayContains},
	{"States.ArrayGetItem", 2, 2, arrayGetItem},
	{"States.ArrayLength", 1, 1, arrayLength},
	{"States.ArrayPartition", 2, 2, arrayPartition},
	{"States.ArrayRange", 3, 3, arrayRange},
	{"States.ArrayUnique", 1, 1, arrayUnique},
	{"States.Base64Decode", 1, 1, base64Decode},
	{"States.Base64Encode", 1, 1, base64Encode},
	{"States.Format", 1, anyNumber, formatText},
	{"States.Hash", 2, 2, hashText},
	{"States.JsonMerge", 3, 3, jsonMerge},
	{"States.JsonToString", 1, 1, jsonToString},
	{"States.MathAdd", 2, 2, mathAdd},
	{"States.MathRandom", 2, 3, mathRandom},
	{"States.StringSplit", 2, 2, stringSplit},
	{"States.StringToJson", 1, 1, stringToJSON},
	{"States.UUID", 0, 0, uuid},
}

func lookup(name string) *function {
	if i := slices.IndexFunc(functions, func(f function) bool { return f.name == name }); i >= 0 {
		return &functions[i]
	}
	return nil
}

func names() (all []string) {
	for _, f := range functions {
		all = append(all, f.name)
	}
	return all
}

func array(a *arguments) value.Value        { return a.values }
func arrayLength(a *arguments) value.Value  { return value.Int(len(a.list(0))) }
func jsonToString(a *arguments) value.Value { return value.String(value.JSON(a.values[0])) }
func uuid(a *arguments) value.Value         { return value.String(a.env.UUID()) }

func arrayContains(a *arguments) value.Value { return value.Bool(a.list(0).Contains(a.values[1])) }

// arrayGetItem fails just past the end, but further out AWS gives null.
func arrayGetItem(a *arguments) value.Value {
	list, i := a.list(0), a.integer(1)
	if i > int64(len(list)) {
		return value.Null{}
	}
	if i < 0 || i == int64(len(list)) {
		return a.refuse("index %d is outside an array of length %d", i, len(list))
	}
	return list[i]
}

func arrayPartition(a *arguments) value.Value {
	list, size := a.list(0), a.integer(1)
	if size < 1 {
		return a.refuse("the chunk size must be at least 1, got %d", size)
	}
	chunks := value.List{}
	for chunk := range slices.Chunk(list, int(size)) {
		chunks = append(chunks, chunk)
	}
	return chunks
}

func arrayRange(a *arguments) value.Value {
	first, last, step := a.integer(0), a.integer(1), a.integer(2)
	if step == 0 {
		return a.refuse("the step must not be 0")
	}
	list := value.List{}
	for n := first; step > 0 && n <= last || step < 0 && n >= last; n += step {
		if len(list) == maxRange {
			return a.refuse("the range has more than %d items", maxRange)
		}
		list = append(list, value.Int(n))
	}
	return list
}

func arrayUnique(a *arguments) value.Value {
	return seq.Filter(a.list(0), value.NewSet().Add)
}

func jsonMerge(a *arguments) value.Value {
	under, over := a.object(0), a.object(1)
	if typed[value.Bool](a, 2, "false") {
		return a.fail(a.call.refusal("Deep merge not supported in States.JsonMerge", "argument 3 must be false"))
	}
	return under.Merged(over)
}

// stringToJSON gives null for blank text, as AWS does.
func stringToJSON(a *arguments) value.Value {
	text := a.text(0)
	if strings.TrimSpace(text) == "" {
		return value.Null{}
	}
	v, err := value.JSONOptions{RepeatedKeys: true}.Parse(text)
	if err != nil {
		return a.fail(a.call.refusal(wording("Cannot convert String to Json in States.StringToJson, caused by: "+err.Error()), "%s is not JSON", value.Describe(a.values[0])))
	}
	return v
}
