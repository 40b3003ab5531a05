package jsonata

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// A regex is a regular expression in JavaScript's syntax, look-around and
// back-references included. As there, it sees UTF-16 units, of which an emoji is two.
type regex struct {
	*regexp2.Regexp
	lift     rune
	source   string
	position int
}

// A match is one find of a regular expression, or of a user's function in its place.
type match struct {
	text       string
	start, end int // in bytes
	index      int // the start in UTF-16 units, which is what expressions see
	units      int // its length in those
	groups     value.List
	next       func() *match
	object     value.Value // what a user's function returned
}

func compileRegex(t token) *function {
	if len(t.text) > maxDepth() {
		panic(stopped(t.position, limit.JSONataDepth.Exceeded("the length of the regular expression")))
	}
	options := regexp2.ECMAScript
	if strings.Contains(t.flags, "i") {
		options |= regexp2.IgnoreCase
	}
	if strings.Contains(t.flags, "m") {
		options |= regexp2.Multiline
	}
	pattern, lift := inUnits(t.text)
	compiled, err := regexp2.Compile(pattern, options, regexp2.OptionMaxBacktrackingStackSize(int(limit.Data.Max/8)))
	if err != nil {
		panic(errorAt(t.position, codeRegex, "%s", value.Clip(err.Error(), 200)))
	}
	compiled.MatchTimeout = limit.JSONataRegex.Duration()
	re := &regex{compiled, lift, t.text, t.position}
	return &function{arity: 2, regex: re, run: func(c call) value.Value {
		s := "undefined"
		if given := argument(c.args, 0); given != nil {
			s = c.text(given, false)
		}
		from, _ := argument(c.args, 1).(value.Number)
		if truncate(from.Float()) > utf16Length(s) {
			return nil
		}
		return c.search(re, s, max(truncate(from.Float()), 0)).value()
	}}
}

// byteOffset converts an offset in UTF-16 units, and keeps it within s.
func byteOffset(s string, units int) int {
	for i, r := range s {
		if units <= 0 {
			return i
		}
		units -= utf16.RuneLen(r)
	}
	return len(s)
}

// The library keeps a pattern's letters in strings, which cannot hold half a character.
// For a pattern that has halves, all units from the first such on are lifted, in the
// pattern and in the text alike, to a private plane. That keeps their order, and so ranges.
const (
	firstHalf = 0xd800
	liftBy    = 0xf0000 - firstHalf
)

func lifted(unit, by rune) rune {
	if unit < firstHalf {
		return unit
	}
	return unit + by
}

// inUnits returns a pattern for lifted UTF-16 units, and how far they are lifted.
func inUnits(pattern string) (_ string, by rune) {
	var units []rune
	for rest := pattern; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if unit, ok := codeUnit(rest, `\u`); ok && unit >= firstHalf {
			r, size = unit, len(`\u0000`)
		} else if strings.HasPrefix(rest, `\\`) {
			units, size = append(units, r), 2
		}
		if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
			units, r = append(units, high), low
		}
		units, rest = append(units, r), rest[size:]
	}
	if !slices.ContainsFunc(units, utf16.IsSurrogate) {
		return pattern, 0
	}
	for i, unit := range units {
		units[i] = lifted(unit, liftBy)
	}
	return string(units), liftBy
}

// A subject is a text that is being searched.
type subject struct {
	text  string
	units []rune
	// offsets has the byte at which each unit starts, unless the text is ASCII. A string
	// cannot hold half a character, so the first unit of two has all of it and the second none.
	offsets []int32
}

func subjectOf(text string, lift rune) *subject {
	s := &subject{text: text, units: make([]rune, 0, utf16Length(text))}
	ascii := isASCII(text)
	for i, r := range text {
		if ascii {
			s.units = append(s.units, r)
		} else if high, low := utf16.EncodeRune(r); high == utf8.RuneError {
			s.units, s.offsets = append(s.units, lifted(r, lift)), append(s.offsets, int32(i))
		} else {
			s.units, s.offsets = append(s.units, high+lift, low+lift), append(s.offsets, int32(i), int32(i+utf8.RuneLen(r)))
		}
	}
	return s
}

func (s *subject) offset(unit int) int {
	switch {
	case unit == len(s.units):
		return len(s.text)
	case s.offsets == nil:
		return unit
	}
	return int(s.offsets[unit])
}

func (s *subject) part(c *regexp2.Capture) string {
	return s.text[s.offset(c.RuneIndex):s.offset(c.RuneIndex+c.RuneLength)]
}

// search returns the first match from a UTF-16 unit on, or nil.
func (ev *evaluator) search(re *regex, text string, from int) *match {
	ev.spend(len(text) * itemCost / 2)
	s := subjectOf(text, re.lift)
	ev.overtime -= usualFor(len(s.units))
	return ev.matched(re, s, func() (*regexp2.Match, error) { return re.FindRunesMatchStartingAt(s.units, from) })
}

// An ordinary search takes far less than this and usualFor together, so any number of those is allowed.
const usualPerSearch = 5 * time.Microsecond

// usualFor has room for a search such as /(.*)=/, which tries each pair of places in a line.
func usualFor(units int) time.Duration {
	const perUnit, perPair, longestLine = 500 * time.Nanosecond, 250 * time.Nanosecond, 2000
	line := time.Duration(min(units, longestLine))
	return time.Duration(units)*perUnit + line*line*perPair
}

func (ev *evaluator) matched(re *regex, s *subject, find func() (*regexp2.Match, error)) *match {
	start := time.Now()
	found, err := find()
	ev.overtime += time.Since(start) - usualPerSearch
	if errors.Is(err, regexp2.ErrMatchTimeout) || ev.overtime > limit.JSONataRegex.Duration() {
		ev.refuse(limit.JSONataRegex, "the time spent in searches")
	} else if err != nil {
		ev.refuse(limit.Data, "the backtracking of a search")
	}
	ev.checkpoint(0) // no count of work tells how long the search took
	if found == nil {
		return nil
	}
	m := &match{text: s.part(&found.Capture), start: s.offset(found.RuneIndex), index: found.RuneIndex, units: found.RuneLength}
	m.end = m.start + len(m.text)
	ev.spend(4 * stepCost * found.GroupCount())
	m.groups = make(value.List, found.GroupCount()-1)
	for i := range m.groups {
		if group := found.GroupByNumber(i + 1); len(group.Captures) > 0 {
			m.groups[i] = value.String(s.part(&group.Capture))
		}
	}
	m.next = func() *match {
		if m.index+m.units == len(s.units) {
			return nil
		}
		next := m
		if m.units > 0 {
			next = ev.matched(re, s, func() (*regexp2.Match, error) { return re.FindNextMatch(found) })
		}
		if next != nil && next.units == 0 {
			panic(errorAt(re.position, "D1004", "the regular expression /%s/ matches an empty string", value.Clip(re.source, 60)))
		}
		return next
	}
	return m
}

// value returns m as expressions see it.
func (m *match) value() value.Value {
	if m == nil {
		return nil
	}
	if m.object != nil {
		return m.object
	}
	return value.ObjectOf(
		value.M("match", value.String(m.text)),
		value.M("start", value.Int(m.index)),
		value.M("end", value.Int(m.index+m.units)),
		value.M("groups", m.groups),
		value.M("next", &function{hidden: true, run: func(call) value.Value { return m.next().value() }}),
	)
}

// firstMatch applies the matcher that is argument 1 to s.
func (c call) firstMatch(s string) *match {
	f := c.function(1)
	if f.regex != nil {
		return c.search(f.regex, s, 0)
	}
	return c.customMatch(s, c.invoke(f, value.String(s)))
}

func (c call) customMatch(s string, v value.Value) *match {
	if v == nil {
		return nil
	}
	object, _ := v.(*value.Object)
	text, _ := object.Get("match").(value.String)
	start, hasStart := object.Get("start").(value.Number)
	end, _ := object.Get("end").(value.Number)
	groups, hasGroups := itemsOf(object.Get("groups"))
	next, hasNext := object.Get("next").(*function)
	malformed := func() *Error {
		return c.errorf("T1010", "the matcher given to %s must return an object with match, start, end, groups and next, got %s", c.callee(), describe(v))
	}
	if !hasStart && !hasGroups && !hasNext {
		panic(malformed())
	}
	c.spend(len(s))
	m := &match{text: string(text), index: truncate(start.Float()), groups: groups, object: object}
	m.start, m.end = byteOffset(s, m.index), byteOffset(s, truncate(end.Float()))
	m.next = func() *match {
		if !hasNext {
			panic(malformed())
		}
		return c.customMatch(s, c.invoke(next))
	}
	return m
}
