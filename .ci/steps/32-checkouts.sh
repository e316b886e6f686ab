#!/usr/bin/env bash
# Scratch checkouts with real installers, and gates in a sandbox.
source .ci/lib.sh

needs_python uv poetry
needs_node installers pnpm@9 @yarnpkg/cli-dist@4
needs_program git-lfs
needs_program bwrap bubblewrap

skipped=()
if ! bwrap --dev-bind / / --unshare-pid true; then
  echo "!!! SKIPPED: the tests in a sandbox, because bwrap cannot make one here" >&2
  skipped=(--skip read_only --skip sandbox)
fi
PATH="$SPRAG_TOOLS/installers/node_modules/.bin:$PATH" run_ignored checkouts:: "${skipped[@]}"
