package config

import (
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/coalswarm/coalswarm/internal/cluster/wire"
	"github.com/coalswarm/coalswarm/internal/sim/program"
)

// DefaultJoinFile is what a listener writes, and a worker reads, if no other is named.
const DefaultJoinFile = "coalswarm.join"

// Cluster says where the work is done.
type Cluster struct {
	Threads   int
	CacheSize Bytes
	// Programs has no flag here, because a run file must not name a command.
	Programs program.Set

	NATS, Join, Pool string
	Wait             time.Duration

	TokenFile, Creds       string
	TLSCA, TLSCert, TLSKey string

	Listen      string
	LocalWorker bool

	Metrics, MetricsKey string
}

func (c *Cluster) addFlags(f *pflag.FlagSet) {
	group(f, ClusterFlags, func() { c.addListenerFlags(f) })
	group(f, ClusterFlags, func() { c.addConnectionFlags(f) }, WorkerFlags, ConnectionFlags)
	group(f, ClusterFlags, func() { c.addServiceFlags(f) }, WorkerFlags)
}

func (c *Cluster) addListenerFlags(f *pflag.FlagSet) {
	f.StringVar(&c.Listen, "listen", "", "let workers join at `HOST:PORT`; they need the join file")
	f.BoolVar(&c.LocalWorker, "local-worker", true, "with --listen, work in this process too")
}

func (c *Cluster) addConnectionFlags(f *pflag.FlagSet) {
	pathFlag(f, &c.Join, "join", "the join `FILE` that --listen writes and workers read (default: "+DefaultJoinFile+")")
	f.StringVar(&c.NATS, "nats", "", "`URL` of the NATS server where fits and workers meet")
	f.StringVar(&c.Pool, "pool", wire.DefaultPool, "`NAME` of the group of workers on that server")
	f.DurationVar(&c.Wait, "wait", 5*time.Second, "wait this `DURATION` at the start for the server or the join file")
	pathFlag(f, &c.TokenFile, "token-file", "`FILE` with the token for --nats")
	pathFlag(f, &c.Creds, "creds", "NATS credentials `FILE` for --nats")
	pathFlag(f, &c.TLSCA, "tls-ca", "insist on TLS, and trust the authorities in this PEM `FILE`")
	pathFlag(f, &c.TLSCert, "tls-cert", "PEM `FILE` with a client certificate for --nats")
	pathFlag(f, &c.TLSKey, "tls-key", "PEM `FILE` with that certificate's key")
}

func (c *Cluster) addServiceFlags(f *pflag.FlagSet) {
	f.Var(&c.CacheSize, "cache-size", "the most data that a worker keeps, as a `SIZE` such as 500MB (default: 1GiB; about 512MiB inside a fit)")
	f.StringVar(&c.Metrics, "metrics", "", "serve /metrics and /healthz at `HOST:PORT`; off loopback with TLS and a token")
	pathFlag(f, &c.MetricsKey, "metrics-key", "key `FILE` for --metrics, made if need be; turns on TLS and the token on loopback too")
}

func (c *Cluster) validate() error {
	credentials := c.TokenFile+c.Creds+c.TLSCA+c.TLSCert != ""
	_, badPool := wire.NewSubjects(c.Pool)
	switch {
	case badPool != nil:
		return badPool
	case !isAddress(c.Listen):
		return fmt.Errorf("--listen needs HOST:PORT, such as :4222, not %q", c.Listen)
	case !isAddress(c.Metrics):
		return fmt.Errorf("--metrics needs HOST:PORT, such as 127.0.0.1:9100, not %q", c.Metrics)
	case c.Threads < 0 || c.Threads > wire.MaxSlots:
		return fmt.Errorf("--threads must be from 0 to %d, not %d", wire.MaxSlots, c.Threads)
	case c.Listen != "" && c.NATS != "":
		return errors.New("--listen runs a server and --nats uses another; give only one")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key need each other")
	case credentials && (c.NATS == "" || c.Join != ""):
		return errors.New("--token-file, --creds and the --tls flags are for a server at --nats; --listen and --join bring their own")
	case c.MetricsKey != "" && c.Metrics == "":
		return errors.New("--metrics-key needs --metrics")
	case c.Wait < 0:
		return errors.New("--wait must not be negative")
	}
	return nil
}

// isAddress lets a mistake be refused before the data are read. It allows an unset flag.
func isAddress(text string) bool {
	_, port, _ := net.SplitHostPort(text) // an error leaves no port
	_, err := strconv.ParseUint(port, 10, 16)
	return text == "" || err == nil
}

// Bytes is an amount of memory, written like 500MB or 2GiB. It is 0 until set.
type Bytes int64

// Set implements pflag.Value.
func (b *Bytes) Set(text string) error {
	// The parser drops commas, so it would read 1,5GB as 15GB.
	bytes, err := humanize.ParseBytes(strings.TrimSpace(text))
	if err != nil || bytes == 0 || bytes > math.MaxInt64 || strings.Contains(text, ",") {
		return fmt.Errorf("%q is not a size above zero, such as 500MB or 1.5GiB", text)
	}
	*b = Bytes(bytes)
	return nil
}

func (b *Bytes) String() string { return fmt.Sprint(int64(*b)) }

// Type implements pflag.Value.
func (*Bytes) Type() string { return "size" }
