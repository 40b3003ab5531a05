package s3file

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"pgregory.net/rapid"

	"cliplan/lang/limit"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

func rowsOf(text string, delimiter byte, headers []string) (rows value.List, err error) {
	table, err := CSV(text, delimiter, headers)
	for i := 0; err == nil && i < table.Len(); i++ {
		rows = append(rows, table.Row(i))
	}
	return rows, err
}

func TestCSVDoubts(t *testing.T) {
	for _, row := range []struct {
		text    string
		headers []string
		want    string
	}{
		{"a,b\r\n\r\n1,\r\n", nil, ""},
		{"name\nAda; Countess\n", nil, ""},
		{"a;b\n1,5;2\n", nil, `set "CSVDelimiter": "SEMICOLON"`},
		{"1\t2\n", []string{"a", "b"}, `set "CSVDelimiter": "TAB"`},
		{"Orders\n\na,b\n1,2\n", nil, "looks like a title"},
		{"Orders,,\na,b,c\n", nil, "looks like a title"},
		{"a,b\n1,2\n", []string{"a", "b"}, "repeats the CSVHeaders"},
		{"Exported,today\na,b,c\n", nil, "line 2 has more cells than there are headers"},
		{"a, b\n1, 2\n", nil, `the spaces in its header " b"`},
		{"a,b\n1,2\n,\n \n", nil, "line 3 has only empty cells, and AWS skips no such row (2 in all)"},
	} {
		if got := strings.Join(CSVDoubts(row.text, ',', row.headers), "\n"); !strings.Contains(got, row.want) || row.want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", row.text, got, row.want)
		}
	}
}

func TestCSV(t *testing.T) {
	for _, row := range []struct {
		name, text string
		delimiter  byte
		headers    []string
		want       string
	}{
		{"short and long rows", "a,b\n1\n1,2,3\n", ',', nil, `[{"a":"1","b":""},{"a":"1","b":"2"}]`},
		{"given headers", "1|2\n", '|', []string{"a", "b"}, `[{"a":"1","b":"2"}]`},
		{"CRLF, empty lines and no last ending", "a\tb\r\n\r\n1\t\r\n2\t3", '\t', nil, `[{"a":"1","b":""},{"a":"2","b":"3"}]`},
		{"quotes", "a,b\n\"x,\ny\",\"say \"\"hi\"\"\"\n", ',', nil, `[{"a":"x,\ny","b":"say \"hi\""}]`},
		{"a quote inside a cell", "a\n5\" nail\n", ',', nil, `[{"a":"5\" nail"}]`},
		{"doubled quotes in a bare cell", "a,b\n{\"\"k\"\":\"\"v\"\"},\"\"\n", ',', nil, `[{"a":"{\"k\":\"v\"}","b":""}]`},
		{"backslashes", `a;b;c` + "\n" + `C:\\x;one\;two;\n\"`, ';', nil, `[{"a":"C:\\x","b":"one;two","c":"n\""}]`},
		{"only headers", "a,b\n", ',', nil, `[]`},
		{"nothing", "", ',', nil, `[]`},
		{"repeated headers", "a,b,a\n", ',', nil, "CSV headers cannot contain duplicates."},
		{"long headers", strings.Repeat("a", maxHeaders+1), ',', nil, "CSV headers cannot be larger than 10 KiB."},
		{"an open quote", "a\n\"x\n", ',', nil, "Unterminated quoted field at end of CSV line."},
	} {
		rows, err := rowsOf(row.text, row.delimiter, row.headers)
		got := value.JSON(rows)
		if err != nil {
			got = err.Error()
		}
		if got != row.want {
			t.Errorf("%s: got %s, want %s", row.name, got, row.want)
		}
	}
}

func TestCSVReadsQuotedCellsBack(t *testing.T) {
	quote := strings.NewReplacer(`"`, `""`, `\`, `\\`)
	property.Check(t, func(t *rapid.T) {
		cell := rapid.StringOf(rapid.RuneFrom([]rune("a,\"\\\r\n é")))
		a, b := cell.Draw(t, "a"), cell.Draw(t, "b")
		got, err := rowsOf(`"`+quote.Replace(a)+`","`+quote.Replace(b)+"\"\n", ',', []string{"a", "b"})
		if want := (value.List{value.ObjectOf(value.M("a", value.String(a)), value.M("b", value.String(b)))}); err != nil || !value.Equal(got, want) {
			t.Fatalf("got %s, %v", value.JSON(got), err)
		}
	})
}

func FuzzCSV(f *testing.F) {
	f.Add("a,b\n\"1\"\"\",\\,\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		CSVDoubts(text, ',', nil)
		if rows, _ := rowsOf(text, ',', nil); len(rows) > len(text) {
			t.Fatalf("%d rows from %d bytes", len(rows), len(text))
		}
	})
}

func TestUnpack(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	w.Write([]byte("some text"))
	w.Close()
	encoder, _ := zstd.NewWriter(nil)
	for name, content := range map[string][]byte{"plain": []byte("some text"), "gzip": zipped.Bytes(), "zstd": encoder.EncodeAll([]byte("some text"), nil)} {
		if got, err := Unpack(string(content)); got != "some text" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if _, err := Unpack(zipped.String()[:15]); err == nil {
		t.Error("a cut gzip file was accepted")
	}
	defer func(before int64) { limit.Data.Max = before }(limit.Data.Max)
	limit.Data.Max = 4
	if _, err := Unpack(zipped.String()); !errors.As(err, new(*limit.Error)) {
		t.Errorf("past the limit: got %v", err)
	}
}

type part struct {
	SKU   string  `parquet:"sku,dict"`
	Sizes []int32 `parquet:"sizes,list"`
}

type order struct {
	ID     int64            `parquet:"id,delta"`
	Name   string           `parquet:"name,delta"`
	Note   *string          `parquet:"note,optional,plain"`
	Paid   bool             `parquet:"paid"`
	Weight float32          `parquet:"weight,split"`
	Price  int32            `parquet:"price,decimal(2:9)"`
	Day    int32            `parquet:"day,date"`
	At     time.Time        `parquet:"at,timestamp(millisecond)"`
	Parts  []part           `parquet:"parts,list"`
	Tags   map[string]int64 `parquet:"tags"`
}

func write[T any](t interface{ Fatal(...any) }, rows []T, options ...parquet.WriterOption) []byte {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func orders() []order {
	at := time.Date(2024, 5, 6, 7, 8, 9, 5e8, time.UTC)
	return []order{
		{1 << 60, "tea", new("hot"), true, 0.1, -1250, 19849, at, []part{{"a", []int32{1, 2}}, {"b", nil}}, map[string]int64{"k": 7}},
		{ID: 2, At: at},
	}
}

func TestParquet(t *testing.T) {
	const want = `[{"id":1152921504606846976,"name":"tea","note":"hot","paid":true,"weight":0.1,"price":-12.50,"day":"2024-05-06","at":"2024-05-06T07:08:09.5Z",` +
		`"parts":[{"sku":"a","sizes":[1,2]},{"sku":"b","sizes":[]}],"tags":{"k":7}},` +
		`{"id":2,"name":"","note":null,"paid":false,"weight":0,"price":0.00,"day":"1970-01-01","at":"2024-05-06T07:08:09.5Z","parts":[],"tags":{}}]`
	for _, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Lz4Raw} {
		for version := 1; version <= 2; version++ {
			rows, err := Parquet(write(t, orders(), parquet.Compression(codec), parquet.DataPageVersion(version), parquet.MaxRowsPerRowGroup(int64(version))))
			if got := value.JSON(rows); err != nil || got != want {
				t.Errorf("%v, pages of version %d: got %s, %v", codec, version, got, err)
			}
		}
	}
	if _, err := Parquet([]byte("id,name\n1,tea\n")); err == nil || err.Error() != "the object is not a Parquet file" {
		t.Errorf("CSV as Parquet: got %v", err)
	}
}

func TestParquetReadsNestedListsBack(t *testing.T) {
	type row struct {
		Parts []part `parquet:"parts,list"`
	}
	parts := rapid.Custom(func(t *rapid.T) part {
		return part{rapid.StringMatching("[a-c]{0,2}").Draw(t, "sku"), rapid.SliceOfN(rapid.Int32(), 0, 12).Draw(t, "sizes")}
	})
	property.Check(t, func(t *rapid.T) {
		var rows []row
		want := value.List{}
		for _, drawn := range rapid.SliceOfN(rapid.SliceOfN(parts, 0, 4), 1, 8).Draw(t, "rows") {
			list := value.List{}
			for _, p := range drawn {
				sizes := value.List{}
				for _, size := range p.Sizes {
					sizes = append(sizes, value.Int(int(size)))
				}
				list = append(list, value.ObjectOf(value.M("sku", value.String(p.SKU)), value.M("sizes", sizes)))
			}
			rows, want = append(rows, row{drawn}), append(want, value.ObjectOf(value.M("parts", list)))
		}
		if got, err := Parquet(write(t, rows)); err != nil || !value.Equal(got, want) {
			t.Fatalf("got %s, %v; want %s", value.JSON(got), err, value.JSON(want))
		}
	})
}

func FuzzParquet(f *testing.F) {
	f.Add(write(f, orders()))
	f.Add(write(f, orders(), parquet.DataPageVersion(1), parquet.Compression(&parquet.Snappy)))
	f.Fuzz(func(t *testing.T, content []byte) {
		if rows, err := Parquet(content); (rows == nil) == (err == nil) {
			t.Fatalf("got %d rows and the error %v", len(rows), err)
		}
	})
}
