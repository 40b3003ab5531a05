package jsonata

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"cliplan/lang/value"
)

// maxPicture bounds pictures and the widths in them, far above any real one.
const maxPicture = 1000

// An integerPicture says how to spell a whole number: XPath's fn:format-integer.
type integerPicture struct {
	text    string // without the modifier
	style   integerStyle
	ordinal bool

	// For digits:
	zero                rune
	mandatory, optional int
	separators          []separator // from the right
	every               int         // the distance between separators, if they are regular
}

type integerStyle uint8

const (
	inDigits integerStyle = iota
	inLetters
	inRoman
	inWords
	unsupported
)

// A separator has a number of digits to its right.
type separator struct {
	sign   rune
	digits int
}

func (c call) picture(i int) string {
	picture := c.string(i)
	if len(picture) > maxPicture {
		panic(c.errorf(CodeLimit, "the picture of %s is longer than %d bytes", c.callee(), maxPicture))
	}
	return picture
}

func formatInteger(c call) value.Value {
	return value.String(c.spell(math.Floor(c.writable(0)), c.integerPicture(c.picture(1))))
}

func parseInteger(c call) value.Value {
	p := c.integerPicture(c.picture(1))
	c.requireSupported(p)
	return value.Float(p.read(c.string(0)))
}

func (ev *evaluator) integerPicture(text string) *integerPicture {
	p := &integerPicture{text: text}
	if i := strings.LastIndexByte(text, ';'); i >= 0 {
		p.text, p.ordinal = text[:i], strings.HasPrefix(text[i+1:], "o")
	}
	switch p.text {
	case "A", "a":
		p.style = inLetters
	case "I", "i":
		p.style = inRoman
	case "W", "Ww", "w":
		p.style = inWords
	default:
		ev.digitPicture(p)
	}
	return p
}

func (ev *evaluator) digitPicture(p *integerPicture) {
	for _, r := range slices.Backward([]rune(p.text)) {
		switch {
		case r == '#':
			p.optional++
		case !unicode.IsDigit(r):
			p.separators = append(p.separators, separator{r, p.mandatory + p.optional})
		case p.mandatory > 0 && zeroOf(r) != p.zero:
			panic(ev.errorf("D3131", "the picture %q mixes digits of different scripts", p.text))
		default:
			p.zero = zeroOf(r)
			p.mandatory++
		}
	}
	if p.mandatory == 0 {
		p.style = unsupported
	}
	for i, s := range p.separators {
		if s != (separator{p.separators[0].sign, (i + 1) * p.separators[0].digits}) {
			p.every = 0
			return
		}
		p.every = p.separators[0].digits
	}
}

// zeroOf returns the zero of a digit's script. Unicode lays digits out in runs of ten.
func zeroOf(digit rune) rune {
	first := digit
	for unicode.IsDigit(first - 1) {
		first--
	}
	return digit - (digit-first)%10
}

func (ev *evaluator) requireSupported(p *integerPicture) {
	if p.style == unsupported {
		panic(ev.errorf("D3130", "the picture %q names no known numbering", p.text))
	}
}

// spell writes the whole number n.
func (ev *evaluator) spell(n float64, p *integerPicture) string {
	ev.requireSupported(p)
	if n < 0 {
		return "-" + ev.spell(-n, p)
	}
	var s string
	switch p.style {
	case inDigits:
		return p.digits(n)
	case inLetters:
		s = letters(n)
	case inRoman:
		ev.fitText(truncate(n / 1000))
		ev.spend(truncate(n / 1000))
		s = roman(n)
	case inWords:
		s = words(n, p.ordinal)
	}
	switch p.text {
	case "A", "I", "W":
		return strings.ToUpper(s)
	case "w":
		return strings.ToLower(s)
	}
	return s
}

func (p *integerPicture) digits(n float64) string {
	plain := strconv.FormatFloat(math.Abs(n), 'f', -1, 64)
	plain = strings.Repeat("0", max(p.mandatory-len(plain), 0)) + plain
	var out strings.Builder
	for i, digit := range plain {
		out.WriteRune(digit - '0' + p.zero)
		rest := len(plain) - i - 1
		if p.every > 0 && rest > 0 && rest%p.every == 0 {
			out.WriteRune(p.separators[0].sign)
		}
		for _, s := range slices.Backward(p.separators) {
			if p.every == 0 && s.digits == rest {
				out.WriteRune(s.sign)
			}
		}
	}
	if p.ordinal {
		suffix := "th"
		if last := plain[len(plain)-1] - '1'; last < 3 && !strings.HasSuffix(plain[:len(plain)-1], "1") {
			suffix = [...]string{"st", "nd", "rd"}[last]
		}
		out.WriteString(suffix)
	}
	return out.String()
}

// read is the reverse of spell. It gives NaN for text that is no number.
func (p *integerPicture) read(s string) float64 {
	switch p.style {
	case inLetters:
		return readLetters(s, rune(p.text[0]))
	case inRoman:
		return readRoman(strings.ToLower(s))
	case inWords:
		return readWords(strings.ToLower(s))
	}
	return leadingInteger(strings.Map(func(r rune) rune {
		if slices.ContainsFunc(p.separators, func(s separator) bool { return s.sign == r }) {
			return -1
		}
		if r >= p.zero && r <= p.zero+9 {
			return r - p.zero + '0'
		}
		return r
	}, s))
}

// leadingInteger reads the whole number that s starts with, or gives NaN.
func leadingInteger(s string) float64 {
	s = strings.TrimSpace(s)
	start := 0
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		start = 1
	}
	f, err := strconv.ParseFloat(s[:skipDigits(s, start)], 64)
	if err != nil {
		return math.NaN()
	}
	return f
}
