#!/usr/bin/env bash
# The README's test command.
source .ci/lib.sh

cargo test --locked
