// Package memory finds how much more memory this process may take.
package memory

import (
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/procfs"
)

// Limit is a bound on the memory of this process, and what counts against it already.
type Limit struct {
	// Name completes the phrase "the limit of".
	Name        string
	Bytes, Used int64
	// Resident is the memory that the process holds.
	Resident int64
}

// Spare is what the process may still take.
func (l Limit) Spare() int64 { return l.Bytes - l.Used }

// Tightest is the limit that leaves least to spare. One that cannot be read does not apply.
func Tightest() Limit {
	debug.FreeOSMemory() // what the readers let go of is not in use
	var stat procfs.ProcStat
	var status procfs.ProcStatus
	var limits procfs.ProcLimits
	if self, err := procfs.Self(); err == nil {
		stat, _ = self.Stat()
		status, _ = self.NewStatus()
		limits, _ = self.Limits()
	}
	machine, _ := memlimit.FromSystem()
	cgroup, _ := memlimit.FromCgroup()

	resident := int64(stat.ResidentMemory())
	tightest := Limit{Bytes: math.MaxInt64}
	consider := func(name string, bytes uint64, used int64) {
		if bytes > 0 && bytes < math.MaxInt64 && int64(bytes)-used < tightest.Spare() {
			tightest = Limit{name, int64(bytes), used, resident}
		}
	}
	held := resident - int64(status.RssFile) // the system takes back the pages of a mapped file
	consider("this machine", machine, held)
	consider("this job or container", cgroup, held)
	// The runtime reserves over a gigabyte of addresses that it never uses, and they count here.
	// The heap takes more of them an arena at a time.
	const arena = 64 << 20
	consider("ulimit -v", limits.AddressSpace, int64(stat.VirtualMemory())+arena)
	return tightest
}
