#!/usr/bin/env bash
# Puts tiergate, and ast-grep if asked, in $RUNNER_TEMP/tiergate. It uses no
# Actions cache: what other workflows can write must not run beside the token.
set -euo pipefail

declare -r home="$RUNNER_TEMP/tiergate"
mkdir -p "$home"
cd "$home"

if [[ -n $ARCHIVE ]]; then
  if [[ ! ${ARCHIVE_SHA256,,} =~ ^[0-9a-f]{64}$ ]]; then
    echo "archive needs archive-sha256, the 64 digits from the release's checksums.txt" >&2
    exit 2
  fi
  curl --fail --silent --show-error --location --retry 3 --output archive.tar.gz --url "$ARCHIVE"
  if ! sha256sum --check --status <<<"$ARCHIVE_SHA256  archive.tar.gz"; then
    echo "The archive does not match archive-sha256." >&2
    exit 2
  fi
  tar -xzf archive.tar.gz --strip-components=1
elif command -v go >/dev/null; then
  # An older Go fetches the toolchain that go.mod asks for.
  CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off go -C "$GITHUB_ACTION_PATH/../.." build -trimpath -buildvcs=false -o "$home/tiergate" ./cmd/tiergate
else
  echo "Building Tiergate needs Go on the runner. Install it in an earlier step, or give the input archive." >&2
  exit 2
fi

if [[ $AST_GREP != none ]] && ! command -v ast-grep >/dev/null; then
  npm install --prefix "$home" --silent --no-audit --no-fund "@ast-grep/cli@$AST_GREP"
fi
