package e2e

import (
	"bufio"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
)

// tamper sees each NATS message and may change its payload. Returning false drops it.
type tamper func(subject string, payload []byte) (deliver bool)

// startRelay stands between a server of this test and its clients, and returns its own URL.
func startRelay(t *testing.T, serverURL string, see tamper) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", strings.TrimPrefix(serverURL, "nats://"))
			if err != nil {
				client.Close()
				continue
			}
			go relayMessages(client, server, see)
			go relayMessages(server, client, see)
		}
	}()
	return "nats://" + listener.Addr().String()
}

func relayMessages(from, to net.Conn, see tamper) {
	defer to.Close()
	for in := bufio.NewReader(from); ; {
		line, err := in.ReadString('\n')
		if err != nil {
			return
		}
		var body []byte
		if fields := strings.Fields(line); len(fields) > 2 && (strings.HasSuffix(fields[0], "MSG") || strings.HasSuffix(fields[0], "PUB")) {
			size, _ := strconv.Atoi(fields[len(fields)-1])
			body = make([]byte, size+len("\r\n"))
			if _, err := io.ReadFull(in, body); err != nil {
				return
			}
			if !see(fields[1], body[:size]) {
				continue
			}
		}
		if _, err := to.Write(append([]byte(line), body...)); err != nil {
			return
		}
	}
}
