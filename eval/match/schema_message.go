package match

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var (
	// asideNoise is in the causes that the library joins for anyOf and oneOf.
	asideNoise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`validating (root|/\S*): | of \[(<anonymous schema> ?)+\]`)
	})
	// comparison is how it words a number, as a fraction, and a bound, with six places.
	comparison = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(-?\d+/\d+)( is [a-z ]+ )(-?\d+\.\d{6})\b`) })
)

// reword puts the library's error on one line, in the plan's spelling of values.
func reword(err error) error {
	// The library wraps the cause once for each schema that it is inside.
	place := ""
	for inner := errors.Unwrap(err); inner != nil && strings.HasPrefix(err.Error(), "validating "); inner = errors.Unwrap(err) {
		place = strings.TrimSuffix(err.Error()[len("validating "):], ": "+inner.Error())
		err = inner
	}
	cause := err.Error()
	if added := strings.LastIndex(place, "/allOf/"); added >= 0 && strings.HasPrefix(cause, "const: ") && strings.Contains(cause, reasonMark) {
		place, cause = place[:added], strings.TrimPrefix(cause, "const: ")
	}
	cause = strings.NewReplacer(":\n", ": ", "\n", "; ", "<nil>", "null", "<invalid reflect.Value>", "null", "does not equal "+reasonMark, "").Replace(cause)
	cause = strings.NewReplacer("both <anonymous schema> and <anonymous schema>", "more than one", "<anonymous schema>", "its schema").
		Replace(asideNoise().ReplaceAllString(cause, ""))
	cause = comparison().ReplaceAllStringFunc(cause, inDecimals)
	if place == "root" || place == "" {
		return errors.New(cause)
	}
	return fmt.Errorf("at %s, %s", place, cause)
}

func inDecimals(text string) string {
	parts := comparison().FindStringSubmatch(text)
	fraction, ok := new(big.Rat).SetString(parts[1])
	if !ok {
		return text
	}
	n, _ := fraction.Float64()
	return strconv.FormatFloat(n, 'f', -1, 64) + parts[2] + strings.TrimSuffix(strings.TrimRight(parts[3], "0"), ".")
}
