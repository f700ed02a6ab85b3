#!/usr/bin/env bash
# Rebuilds the gallery from the shipped scenarios: reports/gallery/rebuild.sh
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cargo build --release

for name in psrs psrs-gather shared-link muser-2015 pagerank-hubs; do
  # The counted clock gives the same bytes on every machine.
  target/release/superstep simulate "scenarios/$name.toml" --set clock=counted --out "$scratch/$name" > /dev/null
  mkdir -p "reports/gallery/$name"
  cp "$scratch/$name"/{report.html,speedup.svg} "reports/gallery/$name/"
done
