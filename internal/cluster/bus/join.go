package bus

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/internal/cluster/keys"
)

// A join file is under 1 KiB. Reading stops at this size.
const largestJoinFile = 64 << 10

// invitation is a join file: all that a client needs, but not the server's private key.
type invitation struct {
	URL         string `json:"url"`
	Token       string `json:"token"`
	Certificate string `json:"certificate"`
}

// ListenSecurely runs a server at any address. It demands TLS and a token,
// and writes a join file that gives both to clients. Its keys are kept in
// joinFile+".key", so that the clients of an earlier server can return.
func ListenSecurely(address, joinFile string, logger hclog.Logger) (*Server, error) {
	opts, err := listenOptions(address)
	if err != nil {
		return nil, err
	}
	if _, err := readInvitation(joinFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("not overwriting a file: %w", err)
	}
	secrets, err := keys.Load(joinFile + ".key")
	if err != nil {
		return nil, err
	}
	opts.TLSConfig, opts.Authorization = secrets.TLS, secrets.Token
	opts.TLSTimeout, opts.AuthTimeout = loginTimeout.Seconds(), loginTimeout.Seconds()
	s, err := start(opts, logger)
	if err != nil {
		return nil, err
	}
	if err := s.invite(joinFile, opts, secrets); err != nil {
		s.Close()
		return nil, fmt.Errorf("writing the join file %s: %w", joinFile, err)
	}
	return s, nil
}

func (s *Server) invite(path string, opts *server.Options, secrets *keys.Keys) error {
	_, port, err := net.SplitHostPort(s.Address())
	if err != nil {
		return err
	}
	address, err := advertised(opts.Host, port)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(invitation{"tls://" + address, secrets.Token, string(secrets.Certificate)}, "", "  ")
	if err != nil {
		return err
	}
	return keys.WritePrivate(path, append(text, '\n'))
}

// advertised gives the machine's name for a listener on all its addresses.
func advertised(host, port string) (address string, err error) {
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host, err = os.Hostname()
	}
	return net.JoinHostPort(host, port), err
}

func readInvitation(path string) (inv invitation, err error) {
	file, err := os.Open(path)
	if err != nil {
		return inv, err
	}
	defer file.Close()
	// The decoder's error is not shown, since it may quote a secret.
	if json.NewDecoder(io.LimitReader(file, largestJoinFile)).Decode(&inv) != nil || inv.URL == "" || inv.Token == "" {
		return inv, fmt.Errorf("%s is not a join file, such as `coalswarm fit --listen` writes", path)
	}
	return inv, nil
}

// Join connects to the server that wrote a join file. If url is not empty, it
// replaces the address in the file. The file too may take opts.Patience to appear.
func Join(ctx context.Context, path, url string, opts Options) (*nats.Conn, error) {
	return opts.persist(ctx, func() (*nats.Conn, error) {
		inv, err := readInvitation(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, absence{"join file", path, fmt.Errorf("there is no join file %s; has the fit started?", path)}
		} else if err != nil {
			return nil, err
		}
		trusted := x509.NewCertPool()
		if !trusted.AppendCertsFromPEM([]byte(inv.Certificate)) {
			return nil, fmt.Errorf("the certificate in the join file %s is damaged", path)
		}
		if url != "" {
			inv.URL = url
		}
		return opts.dial(inv.URL, nats.Token(inv.Token),
			nats.Secure(&tls.Config{RootCAs: trusted, ServerName: keys.ServerName, MinVersion: tls.VersionTLS13}))
	})
}
