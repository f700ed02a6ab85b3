#!/usr/bin/env bash
# Too little memory or disk gives one clear message, and leaves the previous report whole.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$SUPERSTEP" new psrs-gather > /dev/null
"$SUPERSTEP" simulate psrs-gather.toml --set kernel.keys=1000 > /dev/null
cp -r reports before

# refused LIMIT VALUE STATUS WORDS ARGUMENT...
refused() {
  local status=0
  (trap '' XFSZ && ulimit "$1" "$2" && exec timeout 20 "$SUPERSTEP" simulate psrs-gather.toml "${@:5}") 2> message || status=$?
  cat message
  test "$status" = "$3"
  grep -q "$4" message
  diff -r before reports
}

refused -v 1000000 2 "needs about" --set kernel.keys=200000000
refused -v 1000000 2 "needs about" --set processors=20000
refused -f 40 1 "cannot write" --set kernel.keys=2000
