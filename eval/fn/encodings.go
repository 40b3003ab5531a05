package fn

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"net/url"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"cliplan/lang"
	"cliplan/lang/value"
)

func encodingFunctions() []Function {
	return section("Encodings", []Function{
		{
			Name: "jsonencode", Example: `jsonencode({ b = 1.50, a = "<x>" })`, Doc: "Writes compact JSON, with keys in their order and no escapes beyond those JSON demands.",
			Params: params(datum("value")), Result: cty.String, Run: jsonEncode,
		},
		decoder("jsondecode", `jsondecode("{\"id\": 12345678901234567890}")`, "Reads one JSON value. A repeated key is an error.", anyType, value.ParseJSON),
		{
			Name: "yamlencode", Example: `yamlencode({ a = [1, "no"] })`, Doc: "Writes block YAML, with every string in quotes.",
			Params: params(datum("value")), Result: cty.String, Run: yamlEncode,
		},
		decoder("yamldecode", `yamldecode("a: [1, no]")`, "Reads one YAML 1.2 document, in which dates, yes and no are strings.", anyType, value.ParseYAML),
		decoder("csvdecode", `csvdecode("a,b\n1,2")`, "Reads comma-separated rows under a header, as a list of objects of strings.", anyList(), csvDecode),
		coder("base64encode", `base64encode("hello")`, "Writes bytes as padded Base64.", cty.String, base64Encode),
		coder("base64decode", `base64decode("aGVsbG8=")`, "Reads padded Base64. The result may be any bytes.", cty.String, base64Decode),
		coder("urlencode", `urlencode("a b&c")`, "Escapes text for a URL's query.", cty.String, urlEncode),
		coder("urldecode", `urldecode("a+b%26c")`, "Undoes urlencode().", cty.String,
			func(s string) (value.Value, error) { s, err := url.QueryUnescape(s); return value.String(s), err }),
	})
}

// A digest is offered for text under its name, and for files with "file" before it.
type digest struct {
	name, doc string
	hash      func() hash.Hash
	spell     func([]byte) string
}

func digests() []digest {
	return []digest{
		{"sha256", "SHA-256 in hexadecimal", sha256.New, hex.EncodeToString},
		{"sha512", "SHA-512 in hexadecimal", sha512.New, hex.EncodeToString},
		{"sha1", "SHA-1 in hexadecimal", sha1.New, hex.EncodeToString},
		{"md5", "MD5 in hexadecimal", md5.New, hex.EncodeToString},
		{"base64sha256", "SHA-256 in Base64", sha256.New, base64.StdEncoding.EncodeToString},
		{"base64sha512", "SHA-512 in Base64", sha512.New, base64.StdEncoding.EncodeToString},
	}
}

func (d digest) of(s string) (value.Value, error) {
	h := d.hash()
	io.WriteString(h, s)
	return value.String(d.spell(h.Sum(nil))), nil
}

func hashFunctions() []Function {
	var functions []Function
	for _, d := range digests() {
		ofText := coder(d.name, d.name+`("hello")`, "Returns the text's "+d.doc+".", cty.String, d.of)
		ofText.Params = params(text("text")) // a digest is how a plan names a secret openly
		functions = append(functions, ofText, fileReader("file"+d.name, "Returns the file's "+d.doc+".", d.of))
	}
	return section("Hashes", functions)
}

func coder(name, example, doc string, result cty.Type, code func(string) (value.Value, error)) Function {
	return Function{Name: name, Example: example, Doc: doc, Params: params(text("text").material()), Result: result,
		Run: func(c *Call) (value.Value, error) { v, err := code(c.String(0)); return v, blame(0, err) }}
}

// decoder honours a byte order mark, which file() leaves in place.
func decoder(name, example, doc string, result cty.Type, decode func(string) (value.Value, error)) Function {
	return coder(name, example, doc, result, func(s string) (value.Value, error) { return decode(lang.Text(s)) })
}

func jsonEncode(c *Call) (value.Value, error) {
	if err := c.walkable(0); err != nil {
		return nil, err
	}
	return value.String(value.JSON(c.Args[0])), nil
}

func csvDecode(s string) (value.Value, error) {
	table, err := value.CSVOptions{Delimiter: ','}.Parse(s)
	return table.Rows, err
}

func base64Encode(s string) (value.Value, error) {
	if err := fits(0, (len(s)+2)/3, 4); err != nil {
		return nil, err
	}
	return value.String(base64.StdEncoding.EncodeToString([]byte(s))), nil
}

func base64Decode(s string) (value.Value, error) {
	decoded, err := base64.StdEncoding.DecodeString(s)
	if at, bad := err.(base64.CorruptInputError); bad {
		return nil, fmt.Errorf("%s is not padded Base64, from byte %d on", value.Preview(value.String(s), 40), int64(at))
	}
	return value.String(decoded), err
}

func urlEncode(s string) (value.Value, error) {
	escaped := 0
	for i := range len(s) {
		if b := s[i]; (b|0x20)-'a' >= 26 && b-'0' >= 10 && strings.IndexByte("-_.~ ", b) < 0 {
			escaped++
		}
	}
	if err := fits(len(s), escaped, 2); err != nil {
		return nil, err
	}
	return value.String(url.QueryEscape(s)), nil
}
