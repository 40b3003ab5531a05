package leak

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"cliplan/lang"
)

// A file is read in pieces, so memory does not grow with it. A piece comes with
// some text from either side, and answers for the matches that start in it.
const (
	pieceSize  = 512 << 10
	lookBehind = 256
	lookAhead  = 32 << 10
	// escapedSize bounds how many bytes one byte of a canary becomes under escapes.
	escapedSize = 16
)

// A piece is text[from:to] of a file, and later what was found in it.
type piece struct {
	file     string
	text     []byte
	from, to int

	hits   []Hit
	waived []int
	lines  int
}

var errBinary = errors.New(`is a binary file (it holds a NUL byte); exclude it, or set binary to "scan"`)

// read searches a file, and returns the pieces of each reading of it. The bytes as
// they stand come last: another program may have appended to UTF-16 or gzip.
func (sc *scan) read(name string) (readings [][]*piece, err error) {
	// Without the flag, a pipe that has taken the file's place would hang the scan.
	file, err := os.OpenFile(sc.abs(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var head [3]byte
	file.ReadAt(head[:], 0) // an error will come again below
	var decoded io.Reader
	switch again := io.NewSectionReader(file, 0, 1<<62); {
	case lang.MarkOf(head[:]) == lang.UTF8Mark:
		file.Seek(int64(len(head)), io.SeekStart) // for the sake of a pattern with ^
	case lang.MarkOf(head[:]) == lang.UTF16Mark:
		decoded = transform.NewReader(again, unicode.BOMOverride(transform.Nop))
	case string(head[:]) == "\x1f\x8b\x08" && sc.Binary:
		if unpacked, err := gzip.NewReader(again); err == nil {
			decoded = untilDamage{unpacked}
		}
	}
	if decoded != nil {
		pieces, err := sc.split(name, decoded, sc.Binary)
		if readings = append(readings, pieces); err != nil {
			return readings, err
		}
	}
	pieces, err := sc.split(name, file, sc.Binary || decoded != nil)
	return append(readings, pieces), err
}

// untilDamage ends where the rest cannot be unpacked, by this program or any other.
type untilDamage struct{ io.Reader }

func (r untilDamage) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

// split searches the last piece, which for most files is the only one, and hands the rest to the workers.
func (sc *scan) split(name string, r io.Reader, binary bool) (pieces []*piece, err error) {
	buffer, held, from := sc.buffer(), 0, 0
	for {
		n, err := io.ReadFull(r, buffer[held:])
		last := err == io.EOF || err == io.ErrUnexpectedEOF
		if last {
			err = nil
		}
		if !binary && bytes.IndexByte(buffer[held:held+n], 0) >= 0 {
			err = errBinary
		}
		if err != nil || sc.ctx.Err() != nil {
			sc.spare <- buffer
			return pieces, err
		}
		p := &piece{file: name, text: buffer[:held+n], from: from, to: held + n}
		if pieces = append(pieces, p); last {
			sc.search(p)
			return pieces, nil
		}
		p.to -= sc.ahead
		buffer = sc.buffer()
		held, from = copy(buffer, p.text[p.to-lookBehind:]), lookBehind
		sc.work <- p
	}
}

func (sc *scan) buffer() []byte {
	if b := <-sc.spare; b != nil {
		return b[:cap(b)]
	}
	return make([]byte, max(pieceSize, 2*sc.ahead)+sc.ahead)
}
