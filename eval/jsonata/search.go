package jsonata

import (
	"math"
	"strconv"
	"strings"

	"cliplan/lang/value"
)

// atMost reads the limit that is argument i.
func (c call) atMost(i int, code string) float64 {
	if c.args[i] == nil {
		return math.Inf(1)
	}
	if c.float(i) < 0 {
		panic(c.errorf(code, "the limit of %s cannot be negative, got %s", c.callee(), describe(c.args[i])))
	}
	return c.float(i)
}

// eachMatch calls do for the matches of argument 1 in s, until there have been atMost.
func (c call) eachMatch(s string, atMost float64, do func(*match)) {
	if atMost > 0 {
		for m := c.firstMatch(s); m != nil && atMost > 0; m, atMost = m.next(), atMost-1 {
			do(m)
		}
	}
}

// between is s[from:to], whichever is larger: a user's matcher may go backwards.
func between(s string, from, to int) string { return s[min(from, to):max(from, to)] }

func contains(c call) value.Value {
	if part, ok := c.args[1].(value.String); ok {
		return value.Bool(strings.Contains(c.string(0), string(part)))
	}
	return value.Bool(c.firstMatch(c.string(0)) != nil)
}

func matchAll(c call) value.Value {
	base := len(c.stack)
	c.eachMatch(c.string(0), c.atMost(2, "D3040"), func(m *match) {
		c.push(value.ObjectOf(value.M("match", value.String(m.text)), value.M("index", value.Int(m.index)), value.M("groups", m.groups)))
	})
	return c.popSequence(base)
}

func split(c call) value.Value {
	s, atMost, base := c.string(0), c.atMost(2, "D3020"), len(c.stack)
	if separator, ok := c.args[1].(value.String); ok {
		for part := range strings.SplitSeq(s, string(separator)) {
			if float64(len(c.stack)-base+1) > atMost {
				break
			}
			c.spend(stepCost)
			c.push(value.String(part))
		}
		return c.popList(base)
	}
	from := 0
	c.eachMatch(s, atMost, func(m *match) {
		c.push(value.String(between(s, from, m.start)))
		from = m.end
	})
	if float64(len(c.stack)-base) < atMost {
		c.push(value.String(s[from:]))
	}
	return c.popList(base)
}

func replace(c call) value.Value {
	s := c.string(0)
	pattern, literal := c.args[1].(value.String)
	if literal && pattern == "" {
		panic(c.errorf("D3010", "the pattern of $replace cannot be empty"))
	}
	atMost := c.atMost(3, "D3011")
	template, isTemplate := c.args[2].(value.String)
	if literal && c.args[2] == nil {
		template, isTemplate = "undefined", true // as JavaScript joins it
	}
	if literal {
		count := min(strings.Count(s, string(pattern)), truncate(math.Ceil(atMost)))
		if count > 0 && !isTemplate {
			panic(c.errorf("D3012", "a string pattern must be replaced by a string, got %s", describe(c.args[2])))
		}
		size := len(s) + count*(len(template)-len(pattern))
		c.fitText(size)
		c.spend(size)
		return value.String(strings.Replace(s, string(pattern), string(template), count))
	}
	var out []byte
	from := 0
	c.eachMatch(s, atMost, func(m *match) {
		out = c.write(out, between(s, from, m.start))
		from = min(m.start+len(m.text), len(s))
		if isTemplate {
			out = c.expand(out, string(template), m)
			return
		}
		result := c.invoke(c.function(2), m.value())
		text, ok := result.(value.String)
		if !ok {
			panic(c.errorf("D3012", "a match must be replaced by a string, got %s", describe(result)))
		}
		out = c.write(out, string(text))
	})
	return value.String(c.write(out, s[from:]))
}

// expand appends template, with $0 as the match, $1 and so on as its groups, and $$ as $.
func (ev *evaluator) expand(out []byte, template string, m *match) []byte {
	for {
		before, rest, found := strings.Cut(template, "$")
		if out = ev.write(out, before); !found {
			return out
		}
		digits := min(skipDigits(rest, 0), len(strconv.Itoa(len(m.groups))))
		switch {
		case digits == 0:
			out, template = append(out, '$'), strings.TrimPrefix(rest, "$")
		case rest[0] == '0':
			out, template = ev.write(out, m.text), rest[1:]
		default:
			number, _ := strconv.Atoi(rest[:digits])
			if number > len(m.groups) && digits > 1 {
				number, digits = number/10, digits-1
			}
			out, template = ev.write(out, ev.text(argument(m.groups, number-1), false)), rest[digits:]
		}
	}
}
