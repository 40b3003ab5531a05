package lang

import "testing"

func TestMisspelt(t *testing.T) {
	slips := [][2]string{{"BIN", "bin"}, {"bni", "bin"}, {"charge_arn", "ChargeArn"}, {"ChargArn", "ChargeArn"}, {"dellay", "delay"}, {"datetime", "date-time"}}
	others := [][2]string{{"a", "b"}, {"ip", "id"}, {"token_a", "token_b"}, {"url2", "url1"}, {"url2", "url"}, {"SetOrderArn", "GetOrderArn"},
		{"PutOrderArn", "GetOrderArn"}, {"responseTime", "responseFile"}, {"iri", "uri"}, {"", "bin"}}
	for _, row := range slips {
		if got := Misspelt(row[0], row[1:]); got != row[1] {
			t.Errorf("%q is not taken for %q", row[0], row[1])
		}
	}
	for _, row := range others {
		if got := Misspelt(row[0], row[1:]); got != "" {
			t.Errorf("%q is taken for %q", row[0], got)
		}
	}
}
