#!/usr/bin/env bash
# One fit on a Slurm allocation, with a worker on each node:
#
#   sbatch --nodes 8 scripts/slurm-fit.sbatch run.yaml --out results
#
# coalswarm must be on the PATH of every node. Only the first node reads the data.
# Submit the same line again to continue a job that was stopped.
#
#SBATCH --job-name=coalswarm
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --time=04:00:00
# The job goes on if a worker's node fails. If the first node fails, Slurm queues
# the job again, and the fit resumes and adds to its log.
#SBATCH --no-kill
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# The join file lets its reader see the data. It goes in the folder of the job,
# which every node must share, and only its owner can read it.
secrets=$(mktemp -d "$PWD/.coalswarm-keys.XXXXXX")
join=$secrets/join

# A node that fails takes only its own worker with it.
srun --no-kill --kill-on-bad-exit=0 --wait=0 --cpus-per-task="$SLURM_CPUS_PER_TASK" \
	coalswarm worker --join "$join" --wait 2h --threads "$SLURM_CPUS_PER_TASK" --quiet &
workers=$!
trap 'kill "$workers" || true; rm -r "$secrets"' EXIT

# Port 0 picks a free one, and the join file tells the workers which. Set
# COALSWARM_HOST if they should use another address than this node's name.
coalswarm fit "$@" --resume --listen "${COALSWARM_HOST:-}:0" --join "$join" --local-worker=false
