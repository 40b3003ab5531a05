package s3file

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"cliplan/lang/value"
)

// cellCost is what a value counts for beyond its bytes, since a run of equal ones takes almost none.
const cellCost = 8

// A column is the values of one leaf field in one row group.
type column struct {
	field      *field
	dictionary value.List
	cells      []cell
}

type cell struct {
	value            value.Value // nil when something above it is missing
	defined, repeats int
}

func (c *column) load(content []byte, meta *format.ColumnMetaData, room *budget) error {
	start := meta.DataPageOffset
	if at := meta.DictionaryPageOffset; at > 0 && (at < start || start == 0) {
		start = at
	}
	c.cells, c.dictionary = nil, nil
	for rest := content[start:]; int64(len(c.cells)) < meta.NumValues; {
		var header format.PageHeader
		var err error
		if rest, err = decodeThrift(rest, &header); err != nil {
			return err
		}
		size, counts := header.UncompressedPageSize, []int32{header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues}
		if min(size, slices.Min(counts)) < 0 {
			return errDamaged
		}
		if err := room.spend(int64(size) + cellCost*int64(slices.Max(counts))); err != nil {
			return err
		}
		if err := c.page(&header, rest[:header.CompressedPageSize], meta.Codec); err != nil {
			return err
		}
		rest = rest[header.CompressedPageSize:]
	}
	return nil
}

func (c *column) page(header *format.PageHeader, data []byte, codec format.CompressionCodec) (err error) {
	size, v2 := int(header.UncompressedPageSize), header.DataPageHeaderV2.V
	var repeats, defined []byte
	if header.Type == format.DataPageV2 {
		levels := int(v2.RepetitionLevelsByteLength + v2.DefinitionLevelsByteLength)
		repeats, defined = data[:v2.RepetitionLevelsByteLength], data[v2.RepetitionLevelsByteLength:levels]
		if data, size = data[levels:], size-levels; v2.IsCompressed.Valid && !v2.IsCompressed.V || size == 0 {
			codec = format.Uncompressed
		}
	}
	if data, err = decompress(data, size, codec); err != nil {
		return err
	}
	count, encoding := int(v2.NumValues), v2.Encoding
	switch header.Type {
	case format.DictionaryPage:
		c.dictionary, err = c.values(data, int(header.DictionaryPageHeader.V.NumValues), format.Plain)
		return err
	case format.DataPage:
		count, encoding = int(header.DataPageHeader.V.NumValues), header.DataPageHeader.V.Encoding
		if c.field.repeats > 0 {
			repeats, data = cutPrefixed(data)
		}
		if c.field.defined > 0 {
			defined, data = cutPrefixed(data)
		}
	case format.IndexPage:
		return nil
	}
	first, present := len(c.cells), 0
	repetitions := hybrid(repeats, bits.Len(uint(c.field.repeats)), count)
	for i, level := range hybrid(defined, bits.Len(uint(c.field.defined)), count) {
		c.cells = append(c.cells, cell{nil, level, repetitions[i]})
		if level >= c.field.defined {
			present++
		}
	}
	values, err := c.values(data, present, encoding)
	for i := first; i < len(c.cells) && err == nil; i++ {
		if c.cells[i].defined >= c.field.defined {
			c.cells[i].value, values = values[0], values[1:]
		}
	}
	return err
}

func decompress(data []byte, size int, codec format.CompressionCodec) ([]byte, error) {
	switch codec {
	case format.Uncompressed:
		return data, nil
	case format.Gzip, format.Zstd:
		text, err := Unpack(string(data))
		return []byte(text), err
	case format.Snappy:
		if n, err := s2.DecodedLen(data); err != nil || n != size {
			return nil, errDamaged
		}
		return s2.Decode(nil, data)
	case format.Lz4Raw:
		unpacked := make([]byte, size)
		n, err := lz4.UncompressBlock(data, unpacked)
		return unpacked[:n], err
	}
	return nil, fmt.Errorf("the Parquet file is compressed with %v; use Snappy, gzip or Zstandard", codec)
}

// cutPrefixed splits off bytes that are preceded by their length.
func cutPrefixed(data []byte) (first, rest []byte) {
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end:len(data)], data[end:]
}

// hybrid decodes n numbers of a width in bits from runs and bit-packed groups.
// The library's decoder is not told n, and would expand any run that it meets.
func hybrid(data []byte, width, n int) []int {
	numbers := make([]int, n)
	for i := 0; i < n && width > 0; {
		header, size := binary.Uvarint(data)
		count, stride, length := int(header>>1), 0, (width+7)/8
		if header&1 != 0 {
			count, stride, length = count*8, width, count*width
		}
		data = data[size:len(data):len(data)]
		for j := 0; j < count && i < n; i, j = i+1, j+1 {
			for bit := range width {
				at := j*stride + bit
				numbers[i] |= int(data[at/8]>>(at%8)&1) << bit
			}
		}
		if i < n {
			data = data[max(length, 1):]
		}
	}
	return numbers
}

// values decodes the n values of a page.
func (c *column) values(data []byte, n int, encoding format.Encoding) (value.List, error) {
	f, list := c.field, make(value.List, n)
	var raw [][]byte
	var err error
	switch {
	case n == 0:
	case encoding == format.PlainDictionary || encoding == format.RLEDictionary: //lint:ignore SA1019 older writers still use it
		for i, index := range hybrid(data[1:], int(data[0]), n) {
			list[i] = c.dictionary[index]
		}
	case f.Type.V == format.Boolean && encoding == format.RLE:
		for i, bit := range hybrid(data[4:], 1, n) {
			list[i] = value.Bool(bit != 0)
		}
	case f.Type.V == format.Boolean:
		for i := range list {
			list[i] = value.Bool(data[i/8]>>(i%8)&1 != 0)
		}
	default:
		raw, err = rawValues(data, n, f.width(), encoding)
		for i := 0; i < n && err == nil; i++ {
			list[i] = f.convert(raw[i])
		}
	}
	return list, err
}

// rawValues returns the bytes of n values as the PLAIN encoding has them. A width of 0 varies.
func rawValues(data []byte, n, width int, encoding format.Encoding) (raw [][]byte, err error) {
	var offsets []uint32
	switch encoding {
	case format.Plain:
	case format.ByteStreamSplit:
		joined := make([]byte, len(data))
		for i := range n * width {
			joined[i] = data[i%width*n+i/width]
		}
		data = joined
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray, format.DeltaByteArray:
		if data, offsets, err = undoDelta(data, n, width, encoding); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("the Parquet file uses the unknown encoding %v", encoding)
	}
	raw = make([][]byte, n)
	for i := range raw {
		switch {
		case offsets != nil:
			raw[i] = data[offsets[i]:offsets[i+1]]
		case width == 0:
			raw[i], data = cutPrefixed(data)
		default:
			raw[i], data = data[:width:len(data)], data[width:]
		}
	}
	return raw, nil
}

func undoDelta(data []byte, n, width int, encoding format.Encoding) (plain []byte, offsets []uint32, err error) {
	// The third number of the header is the count, for which the library makes room unchecked.
	header, count := data, uint64(0)
	for range 3 {
		var size int
		count, size = binary.Uvarint(header)
		header = header[size:]
	}
	switch {
	case count != uint64(n):
		return nil, nil, errDamaged
	case encoding == format.DeltaLengthByteArray:
		return new(delta.LengthByteArrayEncoding).DecodeByteArray(nil, data, nil)
	case encoding == format.DeltaByteArray:
		return new(delta.ByteArrayEncoding).DecodeByteArray(nil, data, nil)
	}
	var numbers any
	if width == 4 {
		numbers, err = new(delta.BinaryPackedEncoding).DecodeInt32(nil, data)
	} else {
		numbers, err = new(delta.BinaryPackedEncoding).DecodeInt64(nil, data)
	}
	if err == nil {
		plain, err = binary.Append(nil, binary.LittleEndian, numbers)
	}
	return plain, nil, err
}
