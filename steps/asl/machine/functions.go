package machine

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"cliplan/eval/jsonata"
	"cliplan/lang/value"
	"cliplan/steps/asl/intrinsic"
)

// longestRange is JSONata's own bound on a..b.
const longestRange = 10_000_000

// addedFunctions holds what AWS adds to JSONata, and takes $eval away. Like the
// built-in functions, they give undefined for an undefined first argument.
var addedFunctions = sync.OnceValue(func() map[string]*jsonata.Function {
	return map[string]*jsonata.Function{
		"eval":      nil,
		"partition": jsonata.NewFunction("<an?:a>", partition),
		"range":     jsonata.NewFunction("<nnn?:x>", numberRange),
		"hash":      jsonata.NewFunction("<ss?:s>", hash),
		"random":    jsonata.NewFunction("<n?:n>", random),
		"uuid":      jsonata.NewFunction("<:s>", uuid),
		"parse":     jsonata.NewFunction("<s:x>", parse),
	}
})

// whole rounds down, as AWS does with a fraction given for an integer.
func whole(v value.Value) float64 { return math.Floor(v.(value.Number).Float()) }

func partition(call jsonata.Call) (value.Value, error) {
	items, _ := call.Args[0].(value.List)
	if len(items) == 0 {
		return nil, nil
	}
	size := float64(len(items))
	if call.Args[1] != nil {
		size = min(whole(call.Args[1]), size)
	}
	switch {
	case size < 0:
		return nil, errors.New("the size given to $partition cannot be negative")
	case size == 0:
		return nil, nil
	}
	var chunks value.List
	for chunk := range slices.Chunk(items, int(size)) {
		chunks = append(chunks, chunk)
	}
	return chunks, nil
}

func numberRange(call jsonata.Call) (value.Value, error) {
	if slices.Contains(call.Args, nil) {
		return nil, nil
	}
	from, to, step := whole(call.Args[0]), whole(call.Args[1]), whole(call.Args[2])
	switch count := math.Floor((to-from)/step) + 1; {
	case step == 0 || count < 1:
		return nil, nil
	case count > longestRange:
		return nil, fmt.Errorf("$range cannot give more than %d numbers", longestRange)
	case count == 1:
		return value.Float(from), nil
	default:
		list := make(value.List, int(count))
		for i := range list {
			list[i] = value.Float(from + float64(i)*step)
		}
		return list, nil
	}
}

func hash(call jsonata.Call) (value.Value, error) {
	if slices.Contains(call.Args, nil) {
		return nil, nil
	}
	digest, err := intrinsic.Hash(value.Plain(call.Args[0]), value.Plain(call.Args[1]))
	return value.String(digest), err
}

func random(call jsonata.Call) (value.Value, error) {
	if call.Args[0] == nil {
		return value.Float(call.Random()), nil
	}
	return value.Float(intrinsic.SeededRandom(int64(whole(call.Args[0])))), nil
}

func uuid(call jsonata.Call) (value.Value, error) {
	return value.String(call.Context.Value(scopeKey{}).(*scope).UUID()), nil
}

func parse(call jsonata.Call) (value.Value, error) {
	if call.Args[0] == nil {
		return nil, nil
	}
	v, err := value.JSONOptions{RepeatedKeys: true}.Parse(value.Plain(call.Args[0]))
	if err != nil {
		return nil, fmt.Errorf("Invalid JSON: %w", err) //lint:ignore ST1005 the text goes into an AWS cause
	}
	return v, nil
}
