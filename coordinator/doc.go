// Package coordinator scores histories on a pool of workers reached over NATS,
// and gives the same bits as scoring them in one process.
//
// [New] joins a pool and [Pool.Evaluator] binds data to it. Workers need no
// files: they fetch chunks of the data from the coordinator by content hash, and
// keep them. [Pool.Runner] runs simulations on the same workers, and
// [Pool.Simulate] brings whole replicas back from them. [Status] lists
// a pool's workers and fits.
//
// # Scheduling
//
// A round is a grid of items (histories) and chunks. The scheduler does not know
// what a cell means. It cuts the grid into tasks as workers become
// free, two for each slot, so faster workers get more. A worker gets the chunks
// that it owns, then others that it holds, then whichever has most work left.
// Tasks are sized from measured speed and shrink towards the end of a round, so
// that the workers finish together. In a large pool a short round has one for each slot, sized by its speed.
// Every value has its own place in the result, or is added in fixed point, which
// is why the order of arrival cannot matter.
//
// # Faults
//
// NATS may lose any message, so the coordinator owns all retries.
//
//   - An overdue task is copied to an idle worker and the first answer counts.
//     If a second answer differs, the pool stops and names both workers.
//   - A task that its worker's heartbeat does not list is sent again.
//   - A worker that is silent for three seconds loses its tasks; its next
//     heartbeat readmits it. These clocks stop while the server is away.
//   - A task that fails, hangs or takes its worker down three times fails the round.
//   - With no workers, a round waits and logs that it does.
package coordinator
