#!/bin/sh
# Reviews each branch that is pushed, with the model if TIERGATE_MODEL is set.
depth=--checks-only
[ -n "$TIERGATE_MODEL" ] && depth=

while read -r _ commit ref _; do
  case $ref in refs/heads/*) ;; *) continue ;; esac
  case $commit in *[!0]*) ;; *) continue ;; esac # all zeros deletes the branch
  # A branch's name, unlike a commit, keeps one ledger from push to push.
  head=$commit
  [ "$(git rev-parse --verify --quiet "$ref")" = "$commit" ] && head=$ref
  tiergate review ${depth:+"$depth"} --head "$head" </dev/null
  case $? in
    0 | 4) ;; # at 4 only an owner or CI can do more, and they need the push
    *)
      echo "Tiergate stopped the push to $ref. To push anyway: git push --no-verify" >&2
      exit 1
      ;;
  esac
done
