#!/usr/bin/env bash
# The stress targets and the model tests at full size. A word such as `kills` runs only those tests;
# SPRAG_SEED picks another run.
set -euo pipefail
cd "$(dirname "$0")/.."

filters=("team::stress::full_size_${1:-}")
[ $# -gt 0 ] || filters+=(team::model::full_size run::second_thoughts::full_size)
cargo test --no-default-features --test it -- --ignored --test-threads=1 "${filters[@]}"
