package fn

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"cliplan/lang/limit"
	"cliplan/lang/value"
)

// regexp compiles a pattern that came in argument i.
func (c *Call) regexp(i int, pattern string) (*regexp.Regexp, error) {
	re, err := c.Host.patterns.get(pattern, regexp.Compile)
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, c.Errorf(i, "this is not an RE2 regular expression: %s in `%s`", e.Code, value.Clip(e.Expr, 60))
	}
	return re, err
}

// slashed returns the regular expression that replace() was given, or nil for plain text.
func (c *Call) slashed() (*regexp.Regexp, error) {
	old, _ := c.Args[1].(value.String)
	if len(old) < 2 || old[0] != '/' || old[len(old)-1] != '/' {
		return nil, nil
	}
	return c.regexp(1, string(old[1:len(old)-1]))
}

func checkReplace(c *Call) error {
	_, err := c.slashed()
	return err
}

func replace(c *Call) (value.Value, error) {
	s, old, replacement := c.String(0), c.String(1), c.String(2)
	re, err := c.slashed()
	if err != nil {
		return nil, err
	}
	if re == nil {
		if err := fits(len(s), strings.Count(s, old), len(replacement)-len(old)); err != nil {
			return nil, err
		}
		return value.String(strings.ReplaceAll(s, old, replacement)), nil
	}
	if fits(len(s), 2*len(s)+1, len(replacement)) != nil { // the worst case does not fit, so count
		matches := 0
		kept := len(re.ReplaceAllStringFunc(s, func(string) string { matches++; return "" }))
		// A group is no longer than its match.
		if err := fits(kept+strings.Count(replacement, "$")*(len(s)-kept), matches, len(replacement)); err != nil {
			return nil, err
		}
	}
	return value.String(re.ReplaceAllString(s, replacement)), nil
}

// finder compiles the pattern of regex() or regexall().
func (c *Call) finder() (*regexp.Regexp, error) {
	re, err := c.regexp(0, c.String(0))
	if err != nil {
		return nil, err
	}
	if names := re.SubexpNames()[1:]; slices.Contains(names, "") && slices.Max(names) != "" {
		return nil, c.Errorf(0, "the pattern has both named and unnamed groups; write (?:...) for a group that is not wanted")
	}
	return re, nil
}

func checkRegex(c *Call) (err error) {
	if c.Args[0].Kind() == value.StringKind {
		_, err = c.finder()
	}
	return err
}

func regex(c *Call) (value.Value, error) {
	re, err := c.finder()
	if err != nil {
		return nil, err
	}
	at := re.FindStringSubmatchIndex(c.String(1))
	if at == nil {
		return nil, c.Errorf(1, "the pattern %s matches no part of %s", value.Preview(c.Args[0], 60), value.Preview(c.Args[1], 60))
	}
	return captured(re, c.String(1), at), nil
}

func regexAll(c *Call) (value.Value, error) {
	re, err := c.finder()
	if err != nil {
		return nil, err
	}
	each := 2 * slotSize * (re.NumSubexp() + 1)
	found := re.FindAllStringSubmatchIndex(c.String(1), int(limit.Data.Max)/each+1)
	if err := fits(0, len(found), each); err != nil {
		return nil, err
	}
	return value.ListOf(found, func(at []int) value.Value { return captured(re, c.String(1), at) }), nil
}

// captured shapes one match. A group that took no part in it is null.
func captured(re *regexp.Regexp, s string, at []int) value.Value {
	names := re.SubexpNames()[1:]
	if len(names) == 0 {
		return value.String(s[at[0]:at[1]])
	}
	groups := make(value.List, len(names))
	for i := range groups {
		groups[i] = value.Null{}
		if start, end := at[2*i+2], at[2*i+3]; start >= 0 {
			groups[i] = value.String(s[start:end])
		}
	}
	if names[0] == "" {
		return groups
	}
	named := value.NewObject(len(names))
	for i, name := range names {
		if named.Get(name) == nil || groups[i].Kind() != value.NullKind { // alternatives may share a name
			named.Set(name, groups[i])
		}
	}
	return named
}
