#!/usr/bin/env bash
# The MCP server under the official Python client, and the git hook beside husky and pre-commit.
source .ci/lib.sh

needs_python mcp==2.4.1 pre-commit==4.7.0 mypy
needs_node husky husky@9.1.7
export PATH="$SPRAG_TOOLS/husky/node_modules/.bin:$PATH"
mypy --strict --cache-dir "$SPRAG_TOOLS/mypy-mcp" tests/clients
run_ignored mcp:: setup_git_hook::
