#!/usr/bin/env bash
# The importers reproduce the known counts of four real projects.
source .ci/lib.sh

needs_shared "the importers on real data"
run_ignored import_archives
