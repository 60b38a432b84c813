package bus

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/coalswarm/coalswarm/internal/cluster/keys"
)

// Credentials say how to log in to a server and how to recognise it. Secrets
// are named by file, which keeps them out of a process's arguments.
type Credentials struct {
	TokenFile string
	// CredsFile holds a NATS user's JWT and seed.
	CredsFile string
	// CAFile holds the authorities to trust, instead of the system's.
	CAFile string
	// CertFile and KeyFile hold a client certificate and its key.
	CertFile, KeyFile string
}

func (c Credentials) options(servers []*url.URL) (options []nats.Option, err error) {
	if c.TokenFile != "" {
		text, err := os.ReadFile(c.TokenFile)
		if err != nil {
			return nil, fmt.Errorf("reading the token: %w", err)
		}
		token := strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF"))
		if token == "" {
			return nil, fmt.Errorf("the token file %s is empty", c.TokenFile)
		}
		options = append(options, nats.Token(token))
	}
	if c.CredsFile != "" {
		options = append(options, nats.UserCredentials(c.CredsFile))
	}
	// Either of these also makes the client insist on TLS.
	if c.CAFile != "" {
		options = append(options, nats.RootCAs(c.CAFile))
	}
	if c.CertFile != "" {
		options = append(options, nats.ClientCert(c.CertFile, c.KeyFile))
	}
	switch {
	case c.wouldCrossNetwork(servers):
		options = append(options, nats.Secure())
	case c.sendsSecret(servers) && !c.insistsOnTLS(servers):
		// The client would log in to whatever server this one advertises, in clear if that asks for no TLS.
		options = append(options, nats.IgnoreDiscoveredServers())
	}
	return options, nil
}

// wouldCrossNetwork reports whether logging in sends a secret to another machine.
func (c Credentials) wouldCrossNetwork(servers []*url.URL) bool {
	return slices.ContainsFunc(servers, isRemote) && c.sendsSecret(servers)
}

func (c Credentials) sendsSecret(servers []*url.URL) bool {
	return c.TokenFile != "" || c.CredsFile != "" || slices.ContainsFunc(servers, hasSecret)
}

// insistsOnTLS reports whether the user asked for TLS, which then holds for advertised servers too.
func (c Credentials) insistsOnTLS(servers []*url.URL) bool {
	secure := func(server *url.URL) bool { return server.Scheme == "tls" || server.Scheme == "wss" }
	return c.CAFile != "" || c.CertFile != "" || slices.ContainsFunc(servers, secure)
}

func isRemote(server *url.URL) bool  { return !keys.IsLoopback(server.Hostname()) }
func hasSecret(server *url.URL) bool { return server.User != nil }
