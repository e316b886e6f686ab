#!/usr/bin/env bash
# Semantic search with the default model, fetched from Hugging Face as a user would.
source .ci/lib.sh

XDG_CACHE_HOME="$SPRAG_TOOLS/cache" run_ignored brain::embed
