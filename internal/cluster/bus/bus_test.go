package bus

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

func started(t *testing.T, s *Server, err error) *Server {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func listening(t *testing.T, address string) *Server {
	t.Helper()
	s, err := Listen(address, nil)
	return started(t, s, err)
}

func checkConnected(t *testing.T, nc *nats.Conn, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	defer nc.Close()
	if err := nc.Flush(); err != nil {
		t.Error(err)
	}
}

func TestStartOpensNoPort(t *testing.T) {
	s, err := Start(nil)
	if address := started(t, s, err).Address(); address != "" {
		t.Errorf("listening on %s", address)
	}
	nc, err := s.Connect()
	checkConnected(t, nc, err)
}

func TestListenSaysWhyNot(t *testing.T) {
	for address, want := range map[string]string{
		listening(t, "localhost:0").Address(): "in use",
		":0":                                  "loopback",
		"4222":                                "HOST:PORT",
		"127.0.0.1:70000":                     "port",
	} {
		s, err := Listen(address, nil)
		if err == nil {
			s.Close()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}

func TestRedact(t *testing.T) {
	for urls, want := range map[string]string{
		"host:4222":                           "nats://host:4222",
		"nats://user:secret@host:4222":        "nats://host:4222",
		"tls://secret@a, tls://secret@b":      "tls://a,tls://b",
		"wss://secret@host/path?token=secret": "wss://host",
		"":                                    "",
		"http://host":                         "",
		"nats://user:secret@host:port":        "",
		"nats://secret,more@host":             "",
		"nats://secret/more@host":             "",
		"nats://user:secret%zz@host":          "",
	} {
		servers, err := parse(urls)
		if got := redact(servers); got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %q, %v; want %q", urls, got, err, want)
		}
	}
}

func TestCredentialsAreUsedButNotShown(t *testing.T) {
	s, err := start(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: "right-secret"}, nil)
	address := started(t, s, err).Address()
	nc, err := Connect(t.Context(), "nats://right-secret@"+address, Options{})
	checkConnected(t, nc, err)

	var logged bytes.Buffer
	opts := Options{Logger: hclog.New(&hclog.LoggerOptions{Output: &logged, Level: hclog.Trace}), Patience: time.Hour}
	_, refused := Connect(t.Context(), "nats://wrong-secret@"+address, opts)
	s.Close()
	opts.Patience = reconnectWait
	_, unreachable := Connect(t.Context(), "nats://right-secret@"+address, opts)
	for want, err := range map[string]error{"Authorization": refused, "cannot reach": unreachable} {
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), address) ||
			strings.Contains(err.Error()+logged.String(), "secret") {
			t.Errorf("got %v, want %q; log:\n%s", err, want, &logged)
		}
	}
}

// onLog is a log destination that acts on each line.
type onLog func()

func (act onLog) Write(line []byte) (int, error) { act(); return len(line), nil }

func TestConnectWaitsForALateServer(t *testing.T) {
	s := listening(t, "127.0.0.1:0")
	address := s.Address()
	s.Close()
	whenWaiting := func(act onLog) Options {
		return Options{Patience: time.Minute, Logger: hclog.New(&hclog.LoggerOptions{Output: act})}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Connect(ctx, address, whenWaiting(onLog(cancel))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	nc, err := Connect(t.Context(), address, whenWaiting(func() { listening(t, address) }))
	checkConnected(t, nc, err)
}
