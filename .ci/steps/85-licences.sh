#!/usr/bin/env bash
# The licences and sources of every crate in a release, and the release workflow's syntax.
source .ci/lib.sh

tools="$SPRAG_TOOLS/release"
export PATH="$tools/bin:$PATH"
if ! command -v cargo-deny >/dev/null; then
  if command -v micromamba >/dev/null; then
    micromamba create -y -q -p "$tools" -c conda-forge cargo-deny actionlint
  else
    cargo install --locked --root "$tools" cargo-deny
  fi
fi
cargo deny --locked check licenses bans sources

if command -v actionlint >/dev/null; then
  actionlint .github/workflows/release.yml
else
  echo "!!! SKIPPED: the release workflow's syntax, because actionlint is absent" >&2
fi
