package proc

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cliplan/lang/property"
)

func init() {
	roles["nested"] = func([]string) {
		r, err := Run(context.Background(), Command{Args: []string{"echo", "ran"}, Env: os.Environ()})
		fmt.Println(strings.TrimSpace(r.Stdout), err, GuardError())
	}
}

func needGuard(t *testing.T) {
	if err := GuardError(); err != nil {
		t.Skip("no network guard here:", err)
	}
}

// listeners opens this test's own loopback ports, the only ones that it aims at.
func listeners(t *testing.T) (tcp, udp netip.AddrPort) {
	stream, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stream.Close() })
	packets, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { packets.Close() })
	return netip.MustParseAddrPort(stream.Addr().String()), netip.MustParseAddrPort(packets.LocalAddr().String())
}

func TestGuard(t *testing.T) {
	needGuard(t)
	tcp, udp := listeners(t)
	sendmmsg := map[string]string{"amd64": "307", "386": "345", "arm64": "269", "arm": "374"}
	for _, arch := range []string{runtime.GOARCH, map[string]string{"amd64": "386", "arm64": "arm"}[runtime.GOARCH]} {
		t.Run(arch, func(t *testing.T) {
			reach := filepath.Join(t.TempDir(), "reach")
			build := exec.Command("go", "build", "-o", reach, "./testdata/reach")
			build.Env = append(os.Environ(), "GOARCH="+arch, "CGO_ENABLED=0")
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			if err := exec.Command(reach, "nothing", "0").Run(); err != nil {
				t.Skip("this machine does not run such programs:", err)
			}
			const unreachable = "network is unreachable"
			for _, row := range []struct {
				call    string
				network Network
				to      netip.AddrPort
				sees    string
				refused Action
			}{
				{"connect", NoNetwork, tcp, unreachable, Connect},
				{"sendto", NoNetwork, udp, unreachable, SendTo},
				{"sendmsg", NoNetwork, udp, unreachable, SendTo},
				{"sendmmsg", NoNetwork, udp, unreachable, SendTo},
				{"listen", NoNetwork, netip.AddrPortFrom(tcp.Addr(), 0), "permission denied", Listen},
				{"bind", NoNetwork, tcp, "", ""},
				{"unix", NoNetwork, tcp, "", ""},
				{"io_uring", NoNetwork, tcp, "function not implemented", ""},
				{"connect", Loopback, tcp, "", ""},
				{"sendmsg", Loopback, udp, "", ""},
				{"listen", Loopback, tcp, "", ""},
				{"connect", AnyNetwork, tcp, "", ""},
			} {
				// Through a shell, to show that the guard holds for a program's children.
				c := in(folder(t), "sh", "-c", `"$@"; true`, "sh", reach, row.call, fmt.Sprint(row.to.Port()), sendmmsg[arch])
				c.Network = row.network
				var want []Attempt
				if row.refused != "" {
					want = []Attempt{{row.refused, row.to}}
				}
				if r := run(t, c); r.Stdout != row.sees || !slices.Equal(r.Refused, want) {
					t.Errorf("%s with network %s: it saw %q and the guard refused %v", row.call, row.network, r.Stdout, r.Refused)
				}
			}
		})
	}
}

func TestGuardUnderAGuard(t *testing.T) {
	needGuard(t)
	for network, want := range map[Network]string{NoNetwork: "ran <nil> another guard", AnyNetwork: "ran <nil> <nil>"} {
		c := role(t, "nested")
		c.Network = network
		if r := run(t, c); !strings.HasPrefix(r.Stdout, want) {
			t.Errorf("network %s: got %q %q, want %q", network, r.Stdout, r.Stderr, want)
		}
	}
}

func TestNeeds(t *testing.T) {
	for _, row := range []struct {
		action  Action
		address string
		want    Network
	}{
		{Connect, "127.9.9.9:80", Loopback},
		{Connect, "[::1]:80", Loopback},
		{Connect, "[::ffff:127.0.0.1]:80", Loopback},
		{Connect, "0.0.0.0:80", Loopback},
		{Listen, "0.0.0.0:80", AnyNetwork},
		{Listen, "[::]:80", AnyNetwork},
		{Connect, "192.0.2.1:443", AnyNetwork},
		{SendTo, "[2001:db8::1]:53", AnyNetwork},
		{Connect, "unreadable", AnyNetwork},
	} {
		address, _ := netip.ParseAddrPort(row.address)
		if a := (Attempt{row.action, address}); a.Needs() != row.want {
			t.Errorf("%s needs %s, want %s", a, a.Needs(), row.want)
		}
	}
}

func TestSockaddrRoundTrip(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		port := rapid.Uint16().Draw(t, "port")
		raw, size := []byte{2, 0, byte(port >> 8), byte(port)}, 4
		if rapid.Bool().Draw(t, "v6") {
			raw[0], size = 10, 16
			raw = append(raw, 0, 0, 0, 0)
		}
		ip := rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "ip")
		want, _ := netip.AddrFromSlice(ip)
		if got, ok := parseSockaddr(append(raw, ip...), Connect); !ok || got != netip.AddrPortFrom(want.Unmap(), port) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSockaddrWithoutAFamily(t *testing.T) {
	raw := []byte{0, 0, 0, 80, 127, 0, 0, 1}
	if to, _ := parseSockaddr(raw, SendTo); to.String() != "127.0.0.1:80" {
		t.Errorf("a packet would go unseen: got %v", to)
	}
	if _, ok := parseSockaddr(raw, Connect); ok {
		t.Error("undoing a connection counts as making one")
	}
}

func FuzzSockaddr(f *testing.F) {
	f.Add([]byte{10, 0, 0, 80, 0, 0, 0, 0, 1})
	f.Fuzz(func(t *testing.T, raw []byte) {
		if address, ok := parseSockaddr(raw, SendTo); ok != address.IsValid() {
			t.Errorf("got %v, %t", address, ok)
		}
	})
}
