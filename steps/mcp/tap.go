package mcp

import (
	"bytes"
	"cmp"
	"sync"

	"cliplan/lang/value"
)

// A tap reads the SDK's log of messages, the one place where it shows them whole on
// both transports, and keeps the reply to the latest request.
type tap struct {
	mu      sync.Mutex
	asked   string                   // the request's id
	replies map[string]*value.Object // by id: one can be logged before its request is
	err     error                    // of a message that is past a limit
}

func (t *tap) Write(line []byte) (int, error) {
	direction, text, _ := bytes.Cut(line, []byte(": "))
	if string(direction) != "read" && string(direction) != "write" {
		return len(line), nil
	}
	parsed, err := value.JSONOptions{RepeatedKeys: true}.Parse(string(text))
	message, _ := parsed.(*value.Object)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = cmp.Or(t.err, err)
	if id, request := message.Get("id"), message.Get("method") != nil; id != nil && request && string(direction) == "write" {
		t.asked = value.JSON(id)
	} else if id != nil && !request && string(direction) == "read" && t.replies[value.JSON(id)] == nil { // a client takes the first
		t.replies[value.JSON(id)] = message
	}
	return len(line), nil
}

func (t *tap) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.asked, t.replies, t.err = "", map[string]*value.Object{}, nil
}

func (t *tap) last() (*value.Object, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.replies[t.asked], t.err
}
