#!/usr/bin/env bash
# The `cargo package` archive installs, and gives a binary that works and holds no lab's solution.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo package --quiet --locked --no-verify --allow-dirty --target-dir "$work"
# With the archive's old dates, cargo would take an earlier build for this one.
tar --touch -xzf "$work"/package/*.crate -C "$work"
unpacked=$(echo "$work"/superstep-*)
for notice in LICENSE-MIT LICENSE-APACHE THIRD-PARTY.md; do
  [ -s "$unpacked/$notice" ] || { echo "the archive lacks $notice" >&2 && exit 1; }
done

# The repository's target folder and profile spare building the dependencies again.
cargo install --quiet --locked --path "$unpacked" --root "$work/root" --target-dir target \
  --debug --config profile.dev.package.superstep.opt-level=0
rm -rf "$unpacked"

binary=$work/root/bin/superstep
.github/smoke.sh "$binary" > "$work/log" 2>&1 || { cat "$work/log" && exit 1; }

# A private line is one that stands in no starter, handout or example.
python3 - "$binary" <<'END'
import sys
from pathlib import Path

binary = Path(sys.argv[1]).read_bytes()
private: set[bytes] = set()
public = b""
for path in filter(Path.is_file, Path("scenarios").rglob("*")):
    if "solution" in path.parts or path.name == "teacher.md":
        private.update(line.strip() for line in path.read_bytes().splitlines())
    else:
        public += path.read_bytes()
secrets = [line for line in private if len(line) >= 40 and line not in public]
assert secrets, "there is no solution to look for"
assert Path("scenarios/labs/1-sync/handout.md").read_bytes() in binary, "the labs are not plain text"
if leaked := [line for line in secrets if line in binary]:
    sys.exit(f"the binary gives away {leaked}")
END
echo "install: the archive installs, and its binary runs new, simulate, run and a lab"
