package value

import (
	"math/big"
	"strings"

	"go.yaml.in/yaml/v4"
)

func (r *yamlReader) scalar(y *yaml.Node, n *Node) (err error) {
	const quoted = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	if r.disguised {
		y.Value = swapRunes(y.Value, standIns, oldBreaks)
	}
	n.Text, n.Value = y.Value, String(y.Value)
	n.Plain = y.Style&(quoted|yaml.LiteralStyle|yaml.FoldedStyle) == 0
	n.Span.End += scalarLength(r.text[n.Span.Start:], y.Value, n.Plain, y.Style&quoted != 0)

	typed := n.Plain
	if y.Style&yaml.TaggedStyle != 0 && strings.HasPrefix(y.Tag, "!!") {
		typed = y.Tag != "!!str" && y.Tag != "!!timestamp"
		n.Plain = typed
	}
	if typed {
		if n.Value, err = resolveScalar(y.Value); err != nil {
			return r.fail(y, "%v", err)
		}
	}
	return nil
}

// scalarLength measures the scalar that starts source. One that goes on past its
// first line is measured to the end of that line.
func scalarLength(source, text string, plain, quoted bool) int {
	start := 0
	for start < len(source) && (source[start] == '!' || source[start] == '&') { // a tag or an anchor
		for start < len(source) && source[start] > ' ' && !strings.ContainsRune(",]}", rune(source[start])) {
			start++
		}
		for start < len(source) && source[start] == ' ' {
			start++
		}
	}
	if plain && strings.HasPrefix(source[start:], text) {
		return start + len(text)
	}
	for i := start; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\n' || c == '\r':
			return i
		case !quoted || i == start:
		case source[start] == '"' && c == '\\', source[start] == '\'' && strings.HasPrefix(source[i:], "''"):
			i++
		case c == source[start]:
			return i + 1
		}
	}
	return len(source)
}

// resolveScalar types an unquoted scalar by YAML 1.2's core schema. `.inf` and
// `.nan` stay text, because JSON has no such numbers.
func resolveScalar(text string) (Value, error) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null{}, nil
	case "true", "True", "TRUE":
		return Bool(true), nil
	case "false", "False", "FALSE":
		return Bool(false), nil
	}
	if spelt, ok := JSONNumber(text); ok {
		return makeNumber(spelt)
	}
	if len(text) < 80 && (strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o")) && !strings.Contains(text, "_") {
		if n, ok := new(big.Int).SetString(text, 0); ok {
			return makeNumber(n.String())
		}
	}
	return String(text), nil
}

// JSONNumber respells a decimal number such as `+007.` or `.5` in JSON's syntax.
func JSONNumber(text string) (string, bool) {
	if text == "" || text[0] > '9' {
		return "", false
	}
	if numberLength(text) == len(text) {
		return text, true
	}
	sign, exponent := "", ""
	if text[0] == '-' || text[0] == '+' {
		sign, text = strings.TrimPrefix(text[:1], "+"), text[1:]
	}
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		text, exponent = text[:e], text[e:]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if digits := whole + fraction; digits == "" || strings.Trim(digits, "0123456789") != "" {
		return "", false
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	spelt := strings.TrimSuffix(sign+whole+"."+fraction, ".") + exponent
	return spelt, numberLength(spelt) == len(spelt)
}
