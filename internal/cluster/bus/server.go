// Package bus provides connections to NATS: to a server that runs inside the
// process, or to one at a URL. Connections reconnect for ever and buffer nothing
// meanwhile, since the coordinator sends again whatever was lost.
package bus

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/internal/cluster/keys"
)

// With the default of two minutes, a frozen peer goes unnoticed for eight.
const pingInterval = 5 * time.Second

// Server is a NATS server inside this process.
type Server struct {
	nats  *server.Server
	token string
	log   hclog.Logger
}

// Start runs a server that opens no port. The logger may be nil.
func Start(logger hclog.Logger) (*Server, error) {
	return start(&server.Options{DontListen: true}, logger)
}

// Listen stands in, in tests, for a user's own server that asks for no login. It
// takes only a loopback address such as "127.0.0.1:4222", where port 0 picks a
// free one. A fit's listener is ListenSecurely. The logger may be nil.
func Listen(address string, logger hclog.Logger) (*Server, error) {
	opts, err := listenOptions(address)
	if err != nil {
		return nil, err
	}
	if !keys.IsLoopback(opts.Host) {
		return nil, fmt.Errorf("cannot listen on %q: only a loopback address is safe without authentication and TLS", address)
	}
	return start(opts, logger)
}

func listenOptions(address string) (*server.Options, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: write it as HOST:PORT", address)
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: the port must be a number from 0 to 65535", address)
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	return &server.Options{Host: host, Port: cmp.Or(int(port), server.RANDOM_PORT)}, nil
}

func start(opts *server.Options, logger hclog.Logger) (*Server, error) {
	opts.NoSigs = true
	opts.NoSystemAccount = true
	opts.PingInterval = pingInterval
	embedded, err := server.NewServer(opts)
	if err != nil {
		return nil, fmt.Errorf("starting the NATS server: %w", err)
	}
	log := &serverLog{log: orSilent(logger)}
	embedded.SetLogger(log, false, false)
	s := &Server{nats: embedded, token: opts.Authorization, log: log.log}
	embedded.Start() // returns once the server is ready, or has logged why not
	if err := log.fatal.Load(); err != nil {
		s.Close()
		return nil, fmt.Errorf("starting the NATS server: %w", *err)
	}
	return s, nil
}

// Connect opens a connection that does not leave the process.
func (s *Server) Connect() (*nats.Conn, error) {
	nc, err := nats.Connect("", append(clientOptions(s.log), nats.InProcessServer(s.nats), nats.Token(s.token))...)
	if err != nil {
		return nil, fmt.Errorf("connecting to the embedded NATS server: %w", err)
	}
	return nc, nil
}

// Address is the HOST:PORT on which the server listens, or empty if it does not.
func (s *Server) Address() string {
	if address := s.nats.Addr(); address != nil {
		return address.String()
	}
	return ""
}

// Close stops the server. Close its connections first, or they will log its loss.
func (s *Server) Close() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}

// serverLog passes on the server's complaints, and keeps a fatal one for start.
type serverLog struct {
	log   hclog.Logger
	fatal atomic.Pointer[error]
}

func (l *serverLog) Fatalf(format string, args ...any) {
	err := fmt.Errorf(format, args...)
	l.fatal.Store(&err)
}

func (l *serverLog) Errorf(format string, args ...any) { l.Warnf(format, args...) }

func (l *serverLog) Warnf(format string, args ...any) {
	l.log.Debug("NATS server", "says", fmt.Sprintf(format, args...))
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}
