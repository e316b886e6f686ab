#!/usr/bin/env bash
# Gates with real test runners.
source .ci/lib.sh

needs_python pytest
needs_node runners jest@29 vitest@3
needs_program go golang-go
PATH="$SPRAG_TOOLS/runners/node_modules/.bin:$PATH" run_ignored runners::
