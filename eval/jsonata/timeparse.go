package jsonata

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"cliplan/lang/value"
)

var isoTime = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T(\d\d):([0-5]\d):([0-5]\d)(?:\.(\d+))?)?(?:Z|([+-])([01]\d|2[0-3]):?([0-5]\d))?$`)
})

func toMillis(c call) value.Value {
	if c.args[1] != nil {
		return c.readTime(c.string(0), c.timePicture(c.picture(1)))
	}
	millis, ok := readISOTime(c.string(0))
	if !ok {
		panic(c.errorf("D3110", "%s is no ISO 8601 timestamp", describe(c.args[0])))
	}
	return value.Int(millis)
}

// readISOTime takes a time without a zone for UTC. As in JavaScript, any month has a 31st.
func readISOTime(s string) (int64, bool) {
	fields := isoTime().FindStringSubmatch(s)
	if fields == nil {
		return 0, false
	}
	fields[2], fields[3], fields[7] = cmp.Or(fields[2], "1"), cmp.Or(fields[3], "1"), (fields[7] + "000")[:3]
	var n [11]int
	for i, field := range fields {
		if field != "" && i > 0 && i != 8 {
			n[i], _ = strconv.Atoi(field)
		}
	}
	month, day, hour, east := n[2], n[3], n[4], n[9]*60+n[10]
	if fields[8] == "-" {
		east = -east
	}
	ok := month >= 1 && month <= 12 && day >= 1 && day <= 31 && (hour < 24 || hour == 24 && n[5]+n[6]+n[7] == 0)
	return time.Date(n[1], time.Month(month), day, hour, n[5]-east, n[6], n[7]*1e6, time.UTC).UnixMilli(), ok
}

// readTime gives undefined if s does not fit the picture.
func (ev *evaluator) readTime(s string, picture *timePicture) value.Value {
	parts, texts := picture.parts, ev.timeReader(picture).FindStringSubmatch(s)
	if texts == nil {
		return nil
	}
	found := map[byte]float64{}
	for i, part := range parts {
		if part.component != 0 {
			if n, ok := ev.readComponent(part, texts[i+1]); ok {
				found[part.component] = n
			}
		}
	}
	if !slices.ContainsFunc(parts, func(p timePart) bool { return p.component != 0 }) {
		return nil
	}
	return value.Float(ev.assembleTime(found))
}

func (ev *evaluator) timeReader(picture *timePicture) *regexp.Regexp {
	if re := picture.reader.Load(); re != nil {
		return re
	}
	pattern := "(?i)^"
	for _, part := range picture.parts {
		pattern += "(" + ev.timePattern(part) + ")"
	}
	ev.spend(len(pattern) * stepCost)
	re, err := regexp.Compile(pattern + "$")
	if err != nil {
		panic(ev.errorf("D3136", "the picture cannot be used to read a time"))
	}
	picture.reader.Store(re)
	return re
}

func (ev *evaluator) timePattern(part timePart) string {
	p := part.number
	switch {
	case part.component == 0:
		return regexp.QuoteMeta(part.literal)
	case part.isZone():
		pattern := `[-+]\d+`
		if p.every > 0 {
			pattern += regexp.QuoteMeta(string(p.separators[0].sign)) + `\d+`
		}
		if part.component == 'z' {
			return "GMT" + pattern
		}
		return pattern
	case p == nil:
		if part.component != 'P' {
			ev.names(part)
		}
		return "[a-z]+"
	}
	ev.requireSupported(p)
	switch p.style {
	case inLetters:
		return "[a-z]+"
	case inRoman:
		return "[" + romanSigns + "]+"
	case inWords:
		return "(?:" + strings.Join(slices.Sorted(maps.Keys(wordWorths())), "|") + "|and|[-, ])+"
	}
	pattern := `\d+`
	if part.width > 0 {
		pattern = fmt.Sprintf(`\d{%d,%d}`, max(part.width-p.optional, 0), part.width)
	}
	if p.ordinal {
		pattern += "(?:st|nd|rd|th)"
	}
	return pattern
}

// readComponent reports false for a name that it does not know.
func (ev *evaluator) readComponent(part timePart, s string) (float64, bool) {
	switch {
	case part.isZone():
		s = s[strings.IndexAny(s, "+-"):]
		hours, minutes := s, "0"
		if part.number.every > 0 {
			hours, minutes, _ = strings.Cut(s, string(part.number.separators[0].sign))
		} else if len(s) > len("+00") {
			hours, minutes = s[:3], s[3:]
		}
		// The reference leaves the minutes of a western zone positive.
		return leadingInteger(hours)*60 + leadingInteger(minutes), true
	case part.number != nil:
		return part.number.read(s), true
	case part.component == 'P':
		i := slices.Index([]string{"am", "AM", "pm", "PM"}, s)
		return float64(i / 2), i >= 0
	}
	for i, name := range slices.Backward(ev.names(part)) {
		if name == s {
			return float64(i + 1), true
		}
	}
	return 0, false
}

// assembleTime fills in what is left out: from the clock before the first
// component found, and with the least value after the last.
func (ev *evaluator) assembleTime(found map[byte]float64) float64 {
	// only tells whether some of among are set, and all that are set are allowed.
	only := func(allowed, among string) bool {
		some := false
		for _, component := range []byte(among) {
			if found[component] != 0 {
				if some = true; strings.IndexByte(allowed, component) < 0 {
					return false
				}
			}
		}
		return some
	}
	const dates, times = "YXMxWwdD", "PHhmsf"
	const incomplete = "the picture lacks parts that are needed to fix a time"
	if only("Xxw", dates) || only("XW", dates) {
		panic(ev.errorf("D3136", incomplete))
	}
	byDayOfYear := only("Yd", dates) && !only("YMD", dates)
	byHalfDay := only("Phmsf", times) && !only("Hmsf", times)
	order := "YMDHmsf"
	if byDayOfYear {
		order = strings.Replace(order, "MD", "D", 1)
	}
	if byHalfDay {
		order = strings.Replace(order, "H", "Ph", 1)
	}
	started, ended := false, false
	for _, component := range []byte(order) {
		_, given := found[component]
		switch {
		case given && ended:
			panic(ev.errorf("D3136", incomplete))
		case given:
			started = true
		case !started:
			found[component] = float64(timeComponent(time.UnixMilli(ev.now()).UTC(), component))
		default:
			if ended = true; component == 'M' || component == 'D' {
				found[component] = 1
			}
		}
	}
	if byDayOfYear {
		found['M'], found['D'] = 1, found['d']
	}
	if byHalfDay {
		if found['H'] = found['h'] + 12*found['P']; found['h'] == 12 {
			found['H'] -= 12
		}
	}
	return millisOf(found)
}

// millisOf returns the time that has these components, or NaN if it is out of range.
func millisOf(found map[byte]float64) float64 {
	year := found['Y']
	if year >= 0 && year < 100 {
		year += 1900
	}
	if !(math.Abs(year)+math.Abs(found['M'])/12 < 300_000) {
		return math.NaN()
	}
	month := time.Date(int(year), time.Month(max(found['M'], 1)), 1, 0, 0, 0, 0, time.UTC)
	minutes := ((found['D']-1)*24+found['H'])*60 + found['m'] - cmp.Or(found['Z'], found['z'])
	return float64(month.UnixMilli()) + (minutes*60+found['s'])*1000 + found['f']
}
