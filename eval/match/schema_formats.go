package match

import (
	"fmt"
	"strings"
	"sync"

	"cliplan/lang/value"
)

// formats has an expression for each format that can be checked, from the grammar that JSON Schema cites for it.
var formats = sync.OnceValue(func() map[string]string {
	const (
		// RFC 3339
		leapYear = `(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)`
		date     = `(\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|` + leapYear + `-02-29)`
		clock    = `([01]\d|2[0-3]):[0-5]\d`
		time     = `(` + clock + `:[0-5]\d|23:59:60)(\.\d+)?([Zz]|[+-]` + clock + `)`
		hours    = `T(\d+H(\d+M)?(\d+S)?|\d+M(\d+S)?|\d+S)`
		days     = `(\d+Y(\d+M)?(\d+D)?|\d+M(\d+D)?|\d+D)`
		// RFC 1123 and RFC 5321
		label = `[[:alnum:]]([[:alnum:]-]{0,61}[[:alnum:]])?`
		host  = label + `(\.` + label + `)*`
		atom  = "[[:alnum:]!#$%&'*+/=?^_`{|}~-]+"
		// RFC 3986
		octet     = `(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`
		ipv4      = octet + `(\.` + octet + `){3}`
		group     = `[[:xdigit:]]{1,4}`
		plain     = `[\w.~!$&'()*+,;=-]|%[[:xdigit:]]{2}`
		inPath    = `(` + plain + `|[:@/])`
		afterPath = `(\?(` + inPath + `|\?)*)?(#(` + inPath + `|\?)*)?`
		scheme    = `[[:alpha:]][[:alnum:]+.-]*:`
	)
	end := `(` + group + `:` + group + `|` + ipv4 + `)`
	forms := []string{`(` + group + `:){6}` + end, `::(` + group + `:){5}` + end}
	for before, after := range []string{`4`, `3`, `2`, `1`, `0`} {
		forms = append(forms, fmt.Sprintf(`((%[1]s:){0,%[2]d}%[1]s)?::(%[1]s:){%[3]s}%[4]s`, group, before, after, end))
	}
	forms = append(forms, `((`+group+`:){0,5}`+group+`)?::`+group, `((`+group+`:){0,6}`+group+`)?::`)
	ipv6 := `(` + strings.Join(forms, "|") + `)`
	authority := `//((` + plain + `|:)*@)?(\[` + ipv6 + `\]|(` + plain + `)*)(:\d*)?(/` + inPath + `*)?`
	uri := scheme + `(` + authority + `|/?((` + plain + `|[:@])` + inPath + `*)?)` + afterPath
	relative := `(` + authority + `|/((` + plain + `|[:@])` + inPath + `*)?|((` + plain + `|@)+(/` + inPath + `*)?)?)` + afterPath
	return map[string]string{
		"date": date, "time": time, "date-time": date + `[Tt]` + time,
		"duration": `P(` + days + `(` + hours + `)?|` + hours + `|\d+W)`,
		"hostname": host, "email": atom + `(\.` + atom + `)*@` + host,
		"ipv4": ipv4, "ipv6": ipv6, "uri": uri, "uri-reference": uri + `|` + relative,
		"uuid":         `[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`,
		"json-pointer": `(/([^/~]|~[01])*)*`,
	}
})

func enforceFormat(schema *value.Object) *value.Object {
	name, ok := schema.Get("format").(value.String)
	if !ok || formats()[string(name)] == "" {
		return schema
	}
	fits := keyword("pattern", value.String("^("+formats()[string(name)]+")$"))
	return also(schema, choose(fits, value.Bool(true), refusal("is not in the format "+string(name))))
}
