package config

import (
	"fmt"

	"github.com/spf13/pflag"
)

// MaxThreads is the most threads that a process may be asked to use.
const MaxThreads = 4096

// Cluster says where the work is done.
type Cluster struct {
	Threads int
	NATS    string
	Pool    string
}

func (c *Cluster) addFlags(f *pflag.FlagSet) {
	f.IntVar(&c.Threads, "threads", 0, "threads to use (default: all processors)")
	group(f, ClusterFlags, func() {
		f.StringVar(&c.NATS, "nats", "", "`URL` of a NATS server whose workers to use (default: work in this process)")
		f.StringVar(&c.Pool, "pool", "default", "`NAME` of the group of workers on that server")
	})
}

func (c *Cluster) validate() error {
	if c.Threads < 0 || c.Threads > MaxThreads {
		return fmt.Errorf("--threads must be from 0 to %d, not %d", MaxThreads, c.Threads)
	}
	return nil
}
