#!/bin/sh
# Claude Code's Stop hook: reviews the work tree, with the model if TIERGATE_MODEL is set.
# Exit 2 sends the agent back to work with standard error as its instructions.
# Exit 1 lets it stop, and tells the person.
event=$(cat)
depth=--checks-only
[ -n "$TIERGATE_MODEL" ] && depth=

report=$(tiergate review ${depth:+"$depth"} 2>&1 </dev/null)
case $? in
  0 | 4) exit 0 ;; # at 4 only an owner or CI can do more
  1) ;;
  *)
    printf 'Tiergate could not finish its review.\n%s\n' "$report" >&2
    exit 1
    ;;
esac

# The agent was sent back already. Again, and it could loop on what it cannot fix.
if printf '%s' "$event" | grep -Eq '"stop_hook_active" *: *true'; then
  printf 'Tiergate still blocks this change.\n%s\n' "$report" >&2
  exit 1
fi
printf 'Tiergate blocks this change. Fix the blocking findings, then check with: tiergate review %s\n%s\n' "$depth" "$report" >&2
exit 2
