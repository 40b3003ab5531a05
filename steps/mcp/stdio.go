package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cliplan/steps"
	"cliplan/steps/proc"
)

// grace is how long a server gets to end after its input does, and again after SIGTERM.
const grace = 500 * time.Millisecond

// A stdioServer is a started server, whose stdout must hold messages and nothing else.
type stdioServer struct {
	launch  *steps.Launch
	process *proc.Process
	lines   *bufio.Reader
	unread  string                 // of the latest line
	stray   atomic.Pointer[string] // the first line that was no message

	greeted  bool          // it has answered the handshake
	founders []proc.Member // its processes when it answered the handshake; watch has them during a request
}

func startServer(ctx context.Context, launch *steps.Launch) (*stdioServer, error) {
	launch.Command.OpenEnd = true
	process, err := launch.Start(ctx)
	if err != nil {
		return nil, err
	}
	return &stdioServer{launch: launch, process: process, lines: bufio.NewReader(process.Stdout())}, nil
}

func (s *stdioServer) transport() sdk.Transport {
	return &sdk.IOTransport{Reader: io.NopCloser(s), Writer: s.process.Stdin(), MaxLineLength: -1} // proc bounds the stream
}

// attend returns the context of one request. It ends if the server dies behind its
// launcher, and its end frees a write that is stuck because the server does not read.
func (s *stdioServer) attend(ctx context.Context) (_ context.Context, done func()) {
	ctx, end := context.WithCancelCause(ctx)
	pipe := s.process.Stdin().(*os.File)
	pipe.SetWriteDeadline(time.Time{})
	keepWriting := context.AfterFunc(ctx, func() {
		if errors.Is(pipe.SetWriteDeadline(time.Now()), os.ErrNoDeadline) { // on Windows
			pipe.Close()
		}
	})
	var watcher sync.WaitGroup
	watch := s.watchStart
	if s.greeted {
		watch = s.watch
	}
	watcher.Go(func() { watch(ctx, end) })
	return ctx, func() {
		keepWriting()
		end(nil)
		watcher.Wait()
	}
}

// Read hands on whole lines, and ends the session at one that is no message.
func (s *stdioServer) Read(into []byte) (int, error) {
	for s.unread == "" {
		line, err := s.readLine()
		if err != nil && err != io.EOF { // the limit has cut the line short
			return 0, err
		}
		message, stray := decodeLine(line)
		if stray {
			s.stray.Store(&line)
			return 0, errors.New("stray text")
		}
		if message != nil && !answersProbe(message) {
			s.unread = strings.TrimSpace(line) + "\n"
		} else if err != nil {
			return 0, err
		}
	}
	n := copy(into, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// readLine does not wait for the end of a line that starts as no message does, such as a prompt.
func (s *stdioServer) readLine() (string, error) {
	s.lines.Peek(1) // an error comes again
	start, _ := s.lines.Peek(s.lines.Buffered())
	if first, _, whole := strings.Cut(string(start), "\n"); !whole && strings.TrimSpace(first) != "" && strings.TrimSpace(first)[0] != '{' {
		return first, nil
	}
	return s.lines.ReadString('\n')
}

func answersProbe(message jsonrpc.Message) bool {
	response, ok := message.(*jsonrpc.Response)
	return ok && response.ID.Raw() == probeID
}

// decodeLine gives no message for a blank line, which is not stray either.
func decodeLine(line string) (message jsonrpc.Message, stray bool) {
	if strings.TrimSpace(line) == "" {
		return nil, false
	}
	message, err := jsonrpc.DecodeMessage([]byte(line))
	if err != nil || !json.Valid([]byte(line)) { // the SDK overlooks text after a message
		return nil, true
	}
	return message, false
}

func (s *stdioServer) strayText(line string) string {
	cause := "the server wrote text on stdout that is not a JSON-RPC message, which breaks clients; logs belong on stderr: "
	if strings.HasPrefix(line, `{"jsonrpc"`) && json.Valid([]byte(line)) {
		cause = "the server wrote a JSON-RPC message on stdout that is neither a request nor the answer to one: "
	}
	return cause + strings.TrimSpace(strings.TrimPrefix(s.launch.Shown("", line), "\n:"))
}

// fault says what the server did that left a request unanswered, or returns "".
func (s *stdioServer) fault(ctx context.Context, request string) string {
	if line := s.stray.Load(); line != nil {
		return s.strayText(*line)
	}
	select {
	case <-s.process.Done():
		return fmt.Sprintf("the server %s before it answered %s", steps.Ending(s.process.Wait()), request)
	case <-ctx.Done():
	case <-time.After(4 * grace): // a closed pipe can be seen before the end of its process
	}
	if sign := context.Cause(ctx); sign == errOnlyLauncher || sign == errNoReader {
		return fmt.Sprintf("the server died before it answered %s: %v", request, sign)
	}
	return ""
}

// stop ends the server as the protocol says, and with it any launcher that would
// stay. It returns what was wrong apart from the answers, or "".
func (s *stdioServer) stop(sound bool) (ended proc.Result, fault string) {
	// Many servers exit with 1 when their input ends. A ping tells that from a crash after the last answer.
	if sound {
		s.process.Stdin().(*os.File).SetWriteDeadline(time.Time{})
		s.answersPing(context.Background(), grace)
	}
	select {
	case <-s.process.Done():
		if ended = s.process.Wait(); ended.Exit != 0 {
			fault = "the server " + steps.Ending(ended) + " while the session was open"
		}
	default:
		s.process.Stdin().Close()
		select {
		case <-s.process.Done():
		case <-time.After(grace):
		}
		if ended = s.process.Stop(proc.Terminate, grace); slices.Contains([]string{"SIGSEGV", "SIGABRT", "SIGBUS", "SIGILL", "SIGFPE"}, ended.Signal) {
			fault = "the server " + steps.Ending(ended) + " as the session closed"
		}
	}
	answered := map[jsonrpc.ID]bool{}
	for line := range strings.Lines(ended.Stdout) {
		message, stray := decodeLine(line)
		if cutOff := ended.Signal != "" && !strings.HasSuffix(line, "\n") && line[0] == '{'; stray && !cutOff {
			return ended, s.strayText(line)
		}
		if response, ok := message.(*jsonrpc.Response); ok && !answersProbe(message) {
			if answered[response.ID] {
				return ended, fmt.Sprintf("the server answered the request with the id %v twice", response.ID.Raw())
			}
			answered[response.ID] = true
		}
	}
	return ended, fault
}
