#!/usr/bin/env bash
# What was written against a release, and stored with it, still works.
source .ci/lib.sh

needs_shared "the check against released versions"
# The build that the tests use, so that nothing is compiled twice.
cargo test --locked --test it --no-run
python3 "$SPRAG_SHARED/released/check" "${CARGO_TARGET_DIR:-target}/debug/sprag"
