#!/usr/bin/env bash
# The real Claude Code, Codex and Gemini CLI, driven against a scripted model.
source .ci/lib.sh

needs_shared "the real agent clients"
needs_program ps procps
export CLIENTS_DIR="${CLIENTS_DIR:-$SPRAG_TOOLS/clients}"
rig="$SPRAG_SHARED/clients/rig"
if ! cmp -s "$rig/package.json" "$CLIENTS_DIR/package.json" || [ ! -x "$CLIENTS_DIR/node_modules/.bin/claude" ]; then
  "$rig/install" "$CLIENTS_DIR"
fi
run_ignored clients
