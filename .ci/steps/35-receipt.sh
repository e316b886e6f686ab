#!/usr/bin/env bash
# The receipt, with real test runners.
source .ci/lib.sh

needs_python pytest
needs_program node nodejs
run_ignored receipt::
