package bus

import (
	"cmp"
	"context"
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

const reconnectWait = 250 * time.Millisecond

// Options adjust Connect. The zero value is usable.
type Options struct {
	Logger hclog.Logger
	// Patience is how long to keep trying a server that cannot be reached, as
	// when it starts alongside us. A refused login is never tried again.
	Patience time.Duration
}

// Connect connects to the server at a URL such as "nats://host:4222", or to one
// of several separated by commas. Credentials in a URL are used, but appear in
// no error or log line.
func Connect(ctx context.Context, urls string, opts Options) (*nats.Conn, error) {
	shown, err := Redact(urls)
	if err != nil {
		return nil, err
	}
	log := orSilent(opts.Logger)
	deadline := time.Now().Add(opts.Patience)
	for try := 0; ; try++ {
		nc, err := nats.Connect(urls, clientOptions(log)...)
		switch {
		case err == nil:
			return nc, nil
		case !isUnreachable(err):
			return nil, fmt.Errorf("cannot connect to the NATS server at %s: %w", shown, err)
		case !time.Now().Before(deadline):
			return nil, fmt.Errorf("cannot reach a NATS server at %s; is it running? (%w)", shown, err)
		case try == 0:
			log.Info("waiting for the NATS server", "url", shown)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(reconnectWait):
		}
	}
}

func isUnreachable(err error) bool {
	var network net.Error
	return errors.Is(err, nats.ErrNoServers) || errors.As(err, &network)
}

// Redact checks the URLs that Connect takes, and returns them without credentials.
func Redact(urls string) (string, error) {
	// The error quotes nothing, since any part of a bad URL may be a secret.
	errMalformed := errors.New("the NATS URL is malformed: write it as nats://HOST:PORT " +
		"(or tls://, ws://, wss://), and percent-encode punctuation in credentials")
	var shown []string
	credentialsFollow := strings.Count(urls, "@")
	for text := range strings.SplitSeq(urls, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, u.Scheme) {
			return "", errMalformed
		}
		// A bare comma or slash in a secret would make its first part pass for a host.
		if u.User == nil && credentialsFollow > 0 {
			return "", errMalformed
		}
		credentialsFollow -= strings.Count(text, "@")
		shown = append(shown, u.Scheme+"://"+u.Host)
	}
	return strings.Join(shown, ","), nil
}

func clientOptions(log hclog.Logger) []nats.Option {
	return []nats.Option{
		nats.Name("coalswarm"),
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
