#!/usr/bin/env bash
# Builds release archives, and their checksums, in $OUT (default: dist).
#
#   scripts/release.sh v1.2.3                 Linux and macOS, amd64 and arm64
#   scripts/release.sh v1.2.3 linux/arm64     only the targets named
set -euo pipefail

if [[ ! ${1:-} =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]]; then
	echo "usage: $0 vMAJOR.MINOR.PATCH [OS/ARCH...]" >&2
	exit 2
fi
version=$1
shift
(($#)) || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

root=$(cd "$(dirname "$0")/.." && pwd)
out=${OUT:-$root/dist}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

for target; do
	name=coalswarm_${version}_${target/\//_}
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -C "$root" -trimpath \
		-ldflags "-s -w -X github.com/coalswarm/coalswarm/internal/base/version.release=$version" \
		-o "$stage/$name/coalswarm" ./cmd/coalswarm
	# Through git, so that nothing untracked in these folders is published.
	git -C "$root" archive HEAD README.md CHANGELOG.md LICENSE CITATION.cff configs docs | tar -xf - -C "$stage/$name"
	tar -czf "$stage/$name.tar.gz" -C "$stage" "$name"
done

sums=coalswarm_${version}_SHA256SUMS
(cd "$stage" && shasum -a 256 -- *.tar.gz >"$sums")
mkdir -p "$out"
mv "$stage"/*.tar.gz "$stage/$sums" "$out"
cat "$out/$sums"
