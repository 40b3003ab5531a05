package match

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"cliplan/lang/property"
	"cliplan/lang/value"
)

func inFormat(t testing.TB, name string) func(string) bool {
	want := must(t, fmt.Sprintf(`conforming({format = %q})`, name))
	return func(text string) bool { return Holds(want, value.String(text)) }
}

func TestFormats(t *testing.T) {
	rows := map[string][2]string{ // what fits and what does not, between spaces
		"date":          {"2024-02-29 2000-02-29 1999-12-31", "2023-02-29 1900-02-29 2024-04-31 2024-1-1 20240101"},
		"time":          {"08:30:06Z 23:59:60z 00:00:00.5-08:00", "08:30:06 24:00:00Z 12:00:60Z 08:30Z"},
		"date-time":     {"2026-01-02T03:04:05Z 2026-01-02t03:04:05.123+01:00", "2026-01-02T03:04:05 2026-01-02 2026-13-02T03:04:05Z"},
		"duration":      {"P1Y2M3DT4H5M6S PT0S P2W PT36H", "P PT P1D2H P1W2D 3s"},
		"hostname":      {"a example.com xn--4gbwdl.x", "-a a_b a..b a. " + strings.Repeat("a", 64)},
		"email":         {"a@example.com a.b+c@x", "a a@ @x a..b@x .a@x a@b@c"},
		"ipv4":          {"0.0.0.0 192.0.2.255", "192.0.2 192.0.2.256 192.0.2.01"},
		"ipv6":          {":: 2001:db8::1 ::ffff:192.0.2.1", ": 1::2::3 12345:: ::1%eth0"},
		"uri":           {"https://u:p@example.com:80/a%20b?q=/?#f urn:a:b http://[2001:db8::1]/ mailto:a@x file:///a", "/a example.com http://a/%zz http://a:b/ http://é 1a:b"},
		"uri-reference": {"/a ../a?b #f //example.com/a https://example.com a/b:c", `\a #a#b 1a:b`},
		"uuid":          {"123e4567-e89b-12d3-a456-426614174000", "123e4567e89b12d3a456426614174000 123e4567-e89b-12d3-a456-42661417400g"},
		"json-pointer":  {"/ /a/0 /a~1b", "a /a~ /~2"},
	}
	for name := range formats() {
		fits := inFormat(t, name)
		for i, texts := range rows[name] {
			for text := range strings.SplitSeq(texts, " ") {
				if fits(text) != (i == 0) || name != "json-pointer" && fits(text+"\n") {
					t.Errorf("%s: %q is judged wrongly", name, text)
				}
			}
		}
	}
}

func TestFormatsAgreeWithTheStandardLibrary(t *testing.T) {
	isDate, isIPv6 := inFormat(t, "date"), inFormat(t, "ipv6")
	property.Check(t, func(t *rapid.T) {
		date := rapid.StringMatching(`[12][0-9][0-9][0248]-(02|0[0-9]|1[0-3])-(29|[0-3][0-9])`).Draw(t, "date")
		if _, err := time.Parse(time.DateOnly, date); isDate(date) != (err == nil) {
			t.Fatalf("%s: %v", date, err)
		}
		address := rapid.StringMatching(`(1:){0,8}:{0,2}(a:){0,8}(|f|192\.0\.2\.1)`).Draw(t, "address")
		if parsed, err := netip.ParseAddr(address); isIPv6(address) != parsed.Is6() {
			t.Fatalf("%s: %v", address, err)
		}
	})
}
