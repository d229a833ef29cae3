#!/usr/bin/env bash
# Builds release archives and their checksums. It publishes nothing.
set -euo pipefail

declare -r version="${1:-}" destination="${2:-}"
if [[ ! $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ || -z $destination ]]; then
  echo "Usage: deploy/release.sh vX.Y.Z DIR [OS/ARCH...]" >&2
  exit 2
fi
declare -a targets=("${@:3}")
((${#targets[@]})) || targets=({linux,darwin,windows}/{amd64,arm64})

declare target
for target in "${targets[@]}"; do
  if [[ ! $target =~ ^[a-z0-9]+/[a-z0-9]+$ ]]; then
    echo "$target is not a target such as linux/amd64" >&2
    exit 2
  elif [[ $target == windows/* ]] && ! command -v zip >/dev/null; then
    echo "The archive for $target needs zip on the PATH." >&2
    exit 2
  fi
done
if [[ -d $destination && -n $(ls -A -- "$destination") ]]; then
  echo "$destination is not empty; a release must not mix with another." >&2
  exit 2
fi

mkdir -p -- "$destination"
declare out stage root
out=$(cd -- "$destination" && pwd)
root=$(cd -- "$(dirname -- "$0")/.." && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

declare -a archives=() checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)

# package OS ARCH: adds one archive, which holds one folder.
package() {
  local -r name="tiergate_${version#v}_$1_$2"
  echo "Building $name" >&2
  mkdir "$stage/$name"
  CGO_ENABLED=0 GOOS=$1 GOARCH=$2 go -C "$root" build -trimpath -ldflags "-s -w -X main.release=$version" -o "$stage/$name/" ./cmd/tiergate
  cp -R "$root/LICENSE" "$root/app.yml" "$root/docs" "$stage/$name/"
  cp "$root/README.md" "$root/CHANGELOG.md" "$stage/$name/"
  if [[ $1 == windows ]]; then
    archives+=("$name.zip")
    (cd "$stage" && zip -qrX "$out/$name.zip" "$name")
  else
    [[ $1 != linux ]] || cp "$root/deploy/systemd/tiergate.service" "$stage/$name/"
    archives+=("$name.tar.gz")
    tar -C "$stage" -czf "$out/$name.tar.gz" "$name"
  fi
}

for target in "${targets[@]}"; do
  package "${target%/*}" "${target#*/}"
done
cd "$out"
"${checksum[@]}" "${archives[@]}" | tee checksums.txt
