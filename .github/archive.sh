#!/usr/bin/env bash
# archive.sh BINARY TARGET: packs a binary with its licences into target/dist/, and prints the archive's path.
set -euo pipefail
binary=$1
name=superstep-$("$binary" --version | cut -d ' ' -f 2)-$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p target/dist "$work/$name"
dist=$PWD/target/dist

cp -R "$binary" README.md LICENSE-MIT LICENSE-APACHE THIRD-PARTY.md docs "$work/$name"
cargo vendor --quiet --locked --versioned-dirs "$work/crates" >&2
(
  cd "$work/crates"
  find . -maxdepth 2 -type f \( -iname 'licen[cs]e*' -o -iname 'copy*' -o -iname 'notice*' \) |
    sort | xargs tail -n +1
) > "$work/$name/CRATE-LICENSES.txt"

cd "$work"
case $2 in
  *windows*) archive=$name.zip && 7z a "$dist/$archive" "$name" >&2 ;;
  *) archive=$name.tar.gz && tar -czf "$dist/$archive" "$name" ;;
esac
echo "target/dist/$archive"
