package machine

import (
	"strings"
	"testing"

	"cliplan/lang/value"
)

func TestScaleIsExactAtTheLimit(t *testing.T) {
	var s scale
	list := value.Strings(strings.Split(strings.Repeat("é,", 1000), ","))
	for _, shared := range []value.Value{list, list[:500], list, value.ObjectOf(value.M("a", list)), value.Int(1)} {
		payload := func(padding int) value.Value {
			return value.ObjectOf(value.M(`"`, shared), value.M("pad", value.String(strings.Repeat("x", padding))))
		}
		room := maxPayload - len(value.JSON(payload(0)))
		if s.tooLarge(payload(room)) || !s.tooLarge(payload(room+1)) {
			t.Errorf("beside %s, the limit is not at %d bytes", value.Preview(shared, 40), maxPayload)
		}
	}
}
