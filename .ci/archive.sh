#!/usr/bin/env bash
# archive.sh BINARY TARGET DIR: packs a release as DIR/sprag-TARGET.tar.gz, with a checksum.
# It runs BINARY for the man pages, completions and schemas, so it must be built for this machine.
set -euo pipefail

binary=$1 name="sprag-$2" out=$3
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$stage/$name/completions" "$out"
cp "$binary" README.md LICENSE "$stage/$name/"
"$binary" manual man "$stage/$name/man"
"$binary" manual schemas "$stage/$name/schemas"
for script in bash:sprag.bash zsh:_sprag fish:sprag.fish powershell:_sprag.ps1; do
  "$binary" completions "${script%%:*}" >"$stage/$name/completions/${script#*:}"
done

cd "$out"
tar czf "$name.tar.gz" -C "$stage" "$name"
if command -v sha256sum >/dev/null; then
  sha256sum "$name.tar.gz"
else
  shasum -a 256 "$name.tar.gz"
fi >"$name.tar.gz.sha256"
