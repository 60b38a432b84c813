package bus

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
)

const (
	reconnectWait = 250 * time.Millisecond
	// loginTimeout allows for hundreds of workers that shake hands at once.
	loginTimeout = 10 * time.Second
)

// Options adjust Connect and Join. The zero value is usable.
type Options struct {
	Logger hclog.Logger
	// Patience is how long to keep trying a server that cannot be reached, as
	// when it starts alongside us. A refused login is never tried again.
	Patience time.Duration
	// Credentials are for Connect only.
	Credentials Credentials
}

// absence is a failure that may pass.
type absence struct {
	what, where string
	error
}

// Connect connects to the server at a URL such as "nats://host:4222", or to one
// of several separated by commas. Credentials leave this machine only under TLS.
// Those in a URL are used, but appear in no error or log line.
func Connect(ctx context.Context, urls string, opts Options) (*nats.Conn, error) {
	servers, err := parse(urls)
	if err != nil {
		return nil, err
	}
	login, err := opts.Credentials.options(servers)
	if err != nil {
		return nil, err
	}
	log := orSilent(opts.Logger)
	if slices.ContainsFunc(servers, hasSecret) {
		log.Warn("the NATS URL holds credentials, which other users of this machine can read if it is an argument; use --token-file or --creds")
	}
	nc, err := opts.persist(ctx, func() (*nats.Conn, error) { return opts.dial(urls, login...) })
	if err != nil {
		return nil, err
	}
	if _, err := nc.TLSConnectionState(); err != nil && slices.ContainsFunc(servers, isRemote) {
		log.Warn("this connection is not encrypted, so the data are only as private as the network", "url", redact(servers))
	}
	return nc, nil
}

// persist tries again for as long as something is absent and patience lasts.
func (o Options) persist(ctx context.Context, connect func() (*nats.Conn, error)) (*nats.Conn, error) {
	deadline := time.Now().Add(o.Patience)
	for awaited := ""; ; {
		nc, err := connect()
		var absent absence
		if !errors.As(err, &absent) || !time.Now().Before(deadline) {
			return nc, err
		}
		if awaited != absent.what {
			awaited = absent.what
			orSilent(o.Logger).Info("waiting for the "+awaited, "at", absent.where)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(reconnectWait):
		}
	}
}

func (o Options) dial(urls string, login ...nats.Option) (*nats.Conn, error) {
	servers, err := parse(urls)
	if err != nil {
		return nil, err
	}
	nc, err := nats.Connect(urls, append(clientOptions(orSilent(o.Logger)), login...)...)
	switch shown := redact(servers); {
	case err == nil:
		return nc, nil
	case isUnreachable(err):
		return nil, absence{"NATS server", shown, fmt.Errorf("cannot reach a NATS server at %s; is it running? (%w)", shown, err)}
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return nil, fmt.Errorf("cannot trust the NATS server at %s; give its --join file or its --tls-ca (%w)", shown, err)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return nil, fmt.Errorf("refusing the NATS server at %s, since it offers no TLS", shown)
	default:
		return nil, fmt.Errorf("cannot connect to the NATS server at %s: %w", shown, err)
	}
}

func isUnreachable(err error) bool {
	var network *net.OpError
	return errors.Is(err, nats.ErrNoServers) || errors.As(err, &network) && (network.Op == "dial" || network.Timeout())
}

func parse(urls string) (servers []*url.URL, err error) {
	// The error quotes nothing, since any part of a bad URL may be a secret.
	errMalformed := errors.New("the NATS URL is malformed: write it as nats://HOST:PORT " +
		"(or tls://, ws://, wss://), and percent-encode punctuation in credentials")
	credentialsFollow := strings.Count(urls, "@")
	for text := range strings.SplitSeq(urls, ",") {
		text = strings.TrimSpace(text)
		if !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return nil, errMalformed
		}
		// A bare comma or slash in a secret would make its first part pass for a host.
		if u.User == nil && credentialsFollow > 0 {
			return nil, errMalformed
		}
		credentialsFollow -= strings.Count(text, "@")
		servers = append(servers, u)
	}
	return servers, nil
}

func redact(servers []*url.URL) string {
	var shown []string
	for _, u := range servers {
		shown = append(shown, u.Scheme+"://"+u.Host)
	}
	return strings.Join(shown, ",")
}

func clientOptions(log hclog.Logger) []nats.Option {
	return []nats.Option{
		nats.Name("coalswarm"),
		nats.Timeout(loginTimeout),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(reconnectWait),
		nats.ReconnectBufSize(-1),
		nats.PingInterval(pingInterval),
		nats.IgnoreAuthErrorAbort(),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			log.Warn("lost the NATS server; reconnecting", "error", err)
		}),
		nats.ReconnectHandler(func(nc *nats.Conn) {
			log.Info("reconnected to the NATS server", "address", nc.ConnectedAddr())
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			log.Warn("NATS reported a problem", "error", err)
		}),
	}
}

func orSilent(logger hclog.Logger) hclog.Logger {
	return cmp.Or(logger, hclog.NewNullLogger())
}
