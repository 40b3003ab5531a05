package proxy

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// The faults that a connection can have.
const (
	blackHole = "black_hole"
	reset     = "reset"
	refuse    = "refuse"
	drop      = "drop"
)

var errCannotDrop = errors.New("this system cannot leave a handshake unanswered")

// accepts reports whether any connection is made, and so can be counted.
func (c conditions) accepts() bool { return c.fault != refuse && c.fault != drop }

// conditions say how bad a link is.
type conditions struct {
	target          string        // host:port; "" if no byte is ever passed on
	latency, jitter time.Duration // of each round trip
	bandwidth       int           // bytes a second each way on each connection; 0 for no limit

	fault       string
	afterBytes  int     // of the reply that get through before the fault
	times       int     // how many connections get the fault; 0 for all
	probability float64 // that one does
}

// A link accepts connections on a loopback port and passes them on, badly.
type link struct {
	conditions
	listener net.Listener
	queued   []net.Conn // that keep a dropping listener's queue full
	stop     context.CancelFunc
	working  sync.WaitGroup

	connections, faults atomic.Int64
	unreachable         atomic.Pointer[error] // why the target last turned the link away
}

func listen(port string, c conditions, random *rand.Rand) (*link, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	l := &link{conditions: c, listener: listener, stop: stop}
	if c.fault != drop {
		l.working.Go(func() { l.accept(ctx, random) })
	} else if l.queued, err = choke(listener.(*net.TCPListener)); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *link) close() {
	l.stop()
	l.listener.Close()
	for _, connection := range l.queued {
		connection.Close()
	}
	l.working.Wait()
}

func (l *link) accept(ctx context.Context, random *rand.Rand) {
	for chosen := 0; ; {
		client, err := l.listener.Accept()
		if ctx.Err() != nil && err != nil {
			return
		} else if err != nil { // out of descriptors for now; to give up would make the link a black hole
			time.Sleep(10 * time.Millisecond)
			continue
		}
		l.connections.Add(1)
		faulty := l.fault != "" && (l.times == 0 || chosen < l.times) && random.Float64() < l.probability
		if faulty {
			chosen++
		}
		seed := random.Uint64()
		l.working.Go(func() { l.serve(ctx, client.(*net.TCPConn), faulty, seed) })
	}
}

func (l *link) serve(ctx context.Context, client *net.TCPConn, faulty bool, seed uint64) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	defer client.Close()
	context.AfterFunc(ctx, func() { client.Close() })
	if faulty && l.afterBytes == 0 {
		l.faults.Add(1)
		l.breakAtOnce(ctx, client)
		return
	}
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", l.target)
	if err != nil {
		if ctx.Err() == nil {
			l.unreachable.Store(&err)
		}
		client.SetLinger(0)
		return
	}
	server := connection.(*net.TCPConn)
	defer server.Close()
	context.AfterFunc(ctx, func() { server.Close() })

	var request sync.WaitGroup
	defer request.Wait()
	request.Go(func() {
		if _, err := l.carry(ctx, server, client, rand.NewPCG(seed, 0)); err != nil {
			end()
		}
		server.CloseWrite()
	})
	reply := io.Reader(server)
	if faulty {
		reply = io.LimitReader(server, int64(l.afterBytes))
	}
	sent, err := l.carry(ctx, client, reply, rand.NewPCG(seed, 1))
	cut := faulty && sent == l.afterBytes
	if cut {
		l.faults.Add(1)
	}
	switch {
	case err != nil || cut && l.fault == reset:
		client.SetLinger(0)
		end()
	case cut:
		<-ctx.Done()
	default:
		client.CloseWrite()
	}
}

// breakAtOnce gives a connection its fault without troubling the target.
func (l *link) breakAtOnce(ctx context.Context, client *net.TCPConn) {
	if l.fault == blackHole {
		if _, err := io.Copy(io.Discard, client); err == nil {
			<-ctx.Done() // the client may have closed only its own half, and still be waiting
		}
		return
	}
	// A reset that overtakes the client's connect would give it one of two errors, by chance.
	client.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	client.Read(make([]byte, 1))
	client.SetLinger(0)
}

// A packet is bytes on their way, or the end of them.
type packet struct {
	data []byte
	due  time.Time
	err  error
}

// carry copies one direction. Reading goes on while earlier bytes are under way,
// so latency delays a long stream once and does not slow it.
func (l *link) carry(ctx context.Context, to io.Writer, from io.Reader, source rand.Source) (sent int, err error) {
	const mostUnderWay = 256
	packets := make(chan packet, mostUnderWay)
	l.working.Go(func() {
		buffer, random := make([]byte, 32<<10), rand.New(source)
		if l.bandwidth > 0 { // small enough that bytes trickle
			buffer = buffer[:min(len(buffer), 1+l.bandwidth/50)]
		}
		var free time.Time // when the line has sent what it has taken
		for err := error(nil); err == nil; {
			var n int
			n, err = from.Read(buffer)
			if now := time.Now(); free.Before(now) {
				free = now
			}
			if l.bandwidth > 0 {
				free = free.Add(time.Duration(n) * time.Second / time.Duration(l.bandwidth))
			}
			delay := (l.latency + time.Duration(random.Float64()*float64(l.jitter))) / 2
			select {
			case packets <- packet{append([]byte(nil), buffer[:n]...), free.Add(delay), err}:
			case <-ctx.Done():
				return
			}
		}
	})
	for {
		var p packet
		select {
		case p = <-packets:
		case <-ctx.Done():
			return sent, ctx.Err()
		}
		select {
		case <-time.After(time.Until(p.due)):
		case <-ctx.Done():
			return sent, ctx.Err()
		}
		n, err := to.Write(p.data)
		switch sent += n; {
		case err != nil:
			return sent, err
		case p.err == io.EOF:
			return sent, nil
		case p.err != nil:
			return sent, p.err
		}
	}
}
