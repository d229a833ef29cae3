#!/usr/bin/env bash
# Runs the action's command with what install.sh installed.
set -euo pipefail

declare -r home="$RUNNER_TEMP/tiergate"

case $COMMAND in
gate)
  # The log quotes pull requests, and the runner obeys commands that it finds in a
  # log. Nobody is told the word that would switch them back on for this step.
  echo "::stop-commands::$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
  # With exec, a cancelled job's signal reaches Tiergate, which then closes its check.
  PATH="$PATH:$home/node_modules/.bin" exec "$home/tiergate" action 2>&1
  ;;
route)
  "$home/tiergate" action --route | tee -a "$GITHUB_OUTPUT"
  ;;
verify)
  if [[ $GITHUB_EVENT_NAME != pull_request && $GITHUB_EVENT_NAME != merge_group && $GITHUB_EVENT_NAME != push ]]; then
    echo "verify runs the change's own commands, and a $GITHUB_EVENT_NAME event would give a fork this repository's privileges. Use pull_request." >&2
    exit 2
  fi
  exec "$home/tiergate" verify ${GITHUB_BASE_REF:+"--base=refs/remotes/origin/$GITHUB_BASE_REF"}
  ;;
*)
  echo "The input command must be gate, route or verify." >&2
  exit 2
  ;;
esac
