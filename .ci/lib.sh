# shellcheck shell=bash
# What the steps share.
set -euo pipefail

# Ends the step, loudly, where the shared folder is absent.
needs_shared() {
  if [ ! -d "$SPRAG_SHARED" ]; then
    echo "!!! SKIPPED: $1, because $SPRAG_SHARED is absent" >&2
    exit 0
  fi
}

# needs_program PROGRAM [PACKAGE..] installs Debian's packages if PROGRAM is missing.
needs_program() {
  local program=$1 as_root=()
  shift
  command -v "$program" >/dev/null && return
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${@:-$program}" >/dev/null
}

# Installs Python packages in one virtual environment, and puts it on the PATH.
needs_python() {
  [ -x "$SPRAG_TOOLS/python/bin/pip" ] || python3 -m venv "$SPRAG_TOOLS/python"
  "$SPRAG_TOOLS/python/bin/pip" install -q --disable-pip-version-check "$@"
  export PATH="$SPRAG_TOOLS/python/bin:$PATH"
}

# needs_node NAME PACKAGE.. installs npm packages in $SPRAG_TOOLS/NAME.
needs_node() {
  local folder="$SPRAG_TOOLS/$1"
  shift
  mkdir -p "$folder"
  npm install --prefix "$folder" --no-audit --no-fund --no-package-lock --loglevel=error "$@"
}

# Runs the tests that `cargo test` leaves out because they need outside tools or data.
run_ignored() {
  cargo test --locked --test it -- --ignored "$@"
}
