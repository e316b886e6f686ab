#!/usr/bin/env bash
# The hook, on the events that the real clients were recorded sending.
source .ci/lib.sh

needs_shared "the recorded hook events"
run_ignored guard::
