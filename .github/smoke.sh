#!/usr/bin/env bash
# smoke.sh BINARY: does what a student does first, in an empty folder.
set -euo pipefail
binary=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
work=$(mktemp -d)
trap 'cd / && rm -rf "$work"' EXIT
cd "$work"

"$binary" new psrs
"$binary" simulate psrs.toml --set kernel.keys=100000
for file in results.json supersteps.csv speedup.svg speedup.png report.html; do
  [ -s "reports/psrs/$file" ] || { echo "simulate wrote no $file" >&2 && exit 1; }
done
"$binary" run psrs.toml --set kernel.keys=100000 --set processors=2

"$binary" lab start 1-sync lab1 --student ada
status=0
"$binary" lab check lab1 || status=$?
[ "$status" -eq 1 ] || { echo "checking a starter gave status $status, not 1" >&2 && exit 1; }
