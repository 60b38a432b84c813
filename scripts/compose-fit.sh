#!/usr/bin/env bash
# Runs `coalswarm fit` on a cluster of containers, and takes the cluster down afterwards.
set -euo pipefail

usage() {
	cat <<'END'
Usage: compose-fit.sh [--workers N] [--mount DIR]... ARGUMENTS OF FIT

  compose-fit.sh --workers 8 run.yaml --out results
  compose-fit.sh --model isolation --pair 0,4 /data/chr*.multihetsep.txt.gz

The fit runs under your uid and can write only to --out. It can read the folders
of the files that the arguments and the run file name, and each --mount. The exit
status is the fit's. COALSWARM_PROJECT names the Compose project.
END
}

fail() {
	echo "compose-fit.sh: $1" >&2
	exit "${2:-1}"
}

workers=4 out='' run_file='' arguments=() folders=()
while (($#)); do
	case $1 in
	-h | --help) usage && exit ;;
	--workers=* | --mount=* | --out=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
	--workers | --mount | --out)
		(($# > 1)) || fail "$1 needs a value" 2
		case $1 in
		--workers) workers=$2 ;;
		--mount) folders+=("$(cd "$2" && pwd)") ;;
		--out) out=$2 ;;
		esac
		shift 2
		;;
	*) arguments+=("$1") && shift ;;
	esac
done
((${#arguments[@]})) || { usage >&2 && exit 2; }
[[ $workers =~ ^[1-9][0-9]*$ ]] || fail "--workers needs a number above zero, not '$workers'" 2

# share BASE PATTERN notes the folders of the files that a path or glob names.
share() {
	local pattern=$2 file IFS=
	[[ $pattern == /* ]] || pattern=$1/$pattern
	for file in "$pattern" $pattern; do
		[[ -f $file ]] || continue
		folders+=("$(cd "$(dirname "$file")" && pwd)" "$(dirname "$(realpath "$file")")")
	done
}

# values FILE prints whatever in a run file may be a path: whole values, and words.
values() {
	tr -d '\r' <"$1" | sed -E 's/(^|[[:space:]])#.*//; s/^[[:space:]]*(- +)?([^:]*: +)?//' |
		tr ',[]{}="'\' '\n' | sed -E 's/^ +| +$//g' | awk '{ print; for (i = 1; i <= NF; i++) print $i }'
}

for argument in "${arguments[@]}"; do
	share "$PWD" "$argument"
	share "$PWD" "${argument##*=}"
	if [[ -f $argument && $argument == *.[yY]*[mM][lL] ]]; then
		run_file=${run_file:-$argument}
		while IFS= read -r value; do share "$(dirname "$argument")" "$value"; done < <(values "$argument")
	fi
done

if [[ ! $out && $run_file ]]; then
	out=$(values <(grep '^out:' "$run_file") | grep -m1 . || true)
	[[ ! $out || $out == /* ]] || out=$(dirname "$run_file")/$out
fi
if [[ ! $out ]]; then
	out=coalswarm-run
	for ((number = 2; ; number++)); do
		[[ -e $out ]] || break
		out=coalswarm-run-$number
	done
fi

compose=(docker compose)
"${compose[@]}" version >/dev/null 2>&1 || compose=(docker-compose)
command -v "${compose[0]}" >/dev/null || fail "this needs Docker with docker compose or docker-compose"
project=$(dirname "$(dirname "$(realpath "$0")")")
compose+=(--file "$project/docker-compose.yml" --profile own-data --project-name "${COALSWARM_PROJECT:-coalswarm-$$}")

made_out=''
[[ -d $out ]] || { mkdir -p "$out" && made_out=yes; }
out=$(cd "$out" && pwd)

clean_up() {
	trap '' INT TERM
	"${compose[@]}" down --remove-orphans --rmi local >&2 || true
	[[ ! $made_out ]] || rmdir "$out" 2>/dev/null || true
}
trap clean_up EXIT

# Every folder keeps its path, so the arguments mean the same inside the container.
mounts=()
while IFS= read -r folder; do
	[[ $folder != / && $folder != *:* ]] || fail "Docker cannot mount the folder '$folder'; move the files or link to them from another"
	[[ $folder == "$out" ]] && mode=rw || mode=ro
	mounts+=(--volume "$folder:$folder:$mode")
done < <(printf '%s\n' "$out" ${folders[@]+"${folders[@]}"} | sort -u)

"${compose[@]}" build worker own-data >&2
"${compose[@]}" up --detach --scale "worker=$workers" nats worker >&2
"${compose[@]}" run --rm -T --user "$(id -u):$(id -g)" --workdir "$PWD" "${mounts[@]}" own-data \
	fit "${arguments[@]}" --out "$out" --nats nats://nats:4222 --wait 1m
