#!/usr/bin/env bash
# Converts the sample frames, and has fitsverify, astropy and pyuvdata judge the files.
set -euo pipefail

shared=$(realpath ../shared/uvfits)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
printf '[kernel]\nname = "uvfits"\nsave = true\n' > s.toml

# convert FOLDER FILES RAW PROCESSORS STRATEGY INTEGRATE
convert() {
  "$SUPERSTEP" run s.toml --out "$1" --set "kernel.input=$3" --set "processors=$4" \
    --set "kernel.strategy=$5" --set "kernel.integrate=$6" > /dev/null
  local found
  found=$(find "$1/output" -type f | wc -l)
  if [ "$found" -ne "$2" ]; then
    echo "$1: $found files, not $2" >&2
    exit 1
  fi
}

sample=$shared/sample16.raw
convert plain 16 "$sample" 2 staged 1
convert pairs 8 "$sample" 2 staged 2
convert split 8 "$sample" 3 split-integration 2
convert master 16 "$sample" 5 master 1
convert pipelined 8 "$sample" 3 pipelined 2
diff -r plain/output master/output
diff -r pairs/output pipelined/output
python3 "$shared/check_uvfits.py" {plain,pairs,split}/output/* --expect "$shared/sample16.json"

# Other dates: with a leap second, before 0h UTC, on a leap day, and as right ascension passes 0.
python3 - "$sample" <<'END'
import struct
import sys
from pathlib import Path

dates = [(16, 12, 31, 15), (15, 7, 1, 7), (24, 2, 29, 8), (20, 3, 20, 12), (19, 6, 21, 18)]
raw = bytearray(Path(sys.argv[1]).read_bytes()[: 100_000 * len(dates)])
for frame, (year, month, day, hour) in enumerate(dates):
    time = year << 52 | month << 48 | day << 43 | hour << 38 | 37 << 32
    struct.pack_into("<Q", raw, 100_000 * frame + 32, time)
Path("dates.raw").write_bytes(raw)
END
convert dates 5 dates.raw 2 staged 1
python3 "$shared/check_uvfits.py" dates/output/*
