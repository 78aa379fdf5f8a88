#!/usr/bin/env bash
# Builds static binaries for every supported platform, with checksums.
# Usage: scripts/release.sh VERSION [FOLDER]
set -euo pipefail

version=${1:?usage: scripts/release.sh VERSION [FOLDER]}
mkdir -p "${2:-dist}"
out=$(cd "${2:-dist}" && pwd)
cd "$(dirname "$0")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

archives=()
for os in linux darwin windows; do
  for arch in amd64 arm64; do
    name=repro_${version}_${os}_${arch}
    mkdir "$stage/$name"
    CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath \
      -ldflags "-s -w -X repro/runner.version=$version" -o "$stage/$name/" ./cmd/repro
    cp -R README.md CHANGELOG.md docs "$stage/$name/"
    if [ $os = windows ]; then
      archives+=("$name.zip")
      (cd "$stage" && zip -qr - "$name") >"$out/$name.zip"
    else
      archives+=("$name.tar.gz")
      tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
    fi
  done
done
cd "$out"
shasum -a 256 "${archives[@]}" | tee "repro_${version}_checksums.txt"
