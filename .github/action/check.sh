#!/usr/bin/env bash
# Fetches the history that the check needs, then writes annotations, the job summary and SARIF.
set -euo pipefail

head=$(git rev-parse HEAD)
base=${BASE:-${EVENT_BASE:-}}

# A full clone is never made shallow.
deepen() {
  [[ $(git rev-parse --is-shallow-repository) == true ]] || return 0
  git fetch --quiet --no-tags --deepen="$1" origin "${@:2}" ||
    echo "::warning::cannot fetch more history; give actions/checkout fetch-depth: 0"
}

if [[ -z $base ]]; then
  deepen 1000 "$head"
elif [[ -z ${BASE:-} && $GITHUB_EVENT_NAME == pull_request && $head == "$GITHUB_SHA" ]]; then
  # This is GitHub's trial merge. Its first parent can be newer than the base that the event names.
  deepen 1 "$head"
  base=HEAD^1
else
  for depth in 10 200 5000; do
    git merge-base --end-of-options "$base" HEAD >/dev/null 2>&1 && break
    if [[ $base =~ ^[0-9a-f]{40}$ ]]; then
      deepen "$depth" "$head" "$base"
    elif [[ $base == origin/* ]]; then
      deepen "$depth" "$head" "+refs/heads/${base#origin/}:refs/remotes/$base"
    else
      deepen "$depth" "$head"
    fi
  done
fi

check() {
  acs check ${base:+"--base=$base"} --format "$1"
}

status=0
check github || status=$?
((status < 2)) || exit "$status"
check markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || (($? == 1))
if [[ -n ${SARIF_FILE:-} ]]; then
  check sarif >"$SARIF_FILE" || (($? == 1))
fi
exit "$status"
