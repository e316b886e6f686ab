#!/usr/bin/env bash
# Ledgers and gates with real test runners, and the lints of the reporters that sprag gives them.
source .ci/lib.sh

needs_python pytest pytest-xdist uv poetry ruff mypy
needs_node runners jest@29 vitest@3 mocha@12 tape@5 ava@6 pnpm@9 @yarnpkg/cli-dist@4 \
  prettier@3.10.3 typescript@7.1.2 @types/node@20.19.43
needs_program go golang-go
needs_program cmake cmake make
needs_program mvn maven
needs_program javac default-jdk-headless
needs_program gradle gradle junit4
needs_program rspec ruby-rspec ruby-minitest ruby-test-unit rake
needs_program phpunit phpunit
# Maven runs offline, on Debian's packages of its plugins.
[ -d /usr/share/maven-repo/org/apache/maven/surefire ] ||
  needs_program surefire libsurefire-java libmaven-compiler-plugin-java libmaven-resources-plugin-java junit4
command -v cargo-nextest >/dev/null || cargo install --locked cargo-nextest
export NODE_PATH="$SPRAG_TOOLS/runners/node_modules"
export PATH="$NODE_PATH/.bin:$PATH"

ruff check --no-cache --target-version py37 --line-length 100 assets/reporters
ruff format --no-cache --check --line-length 100 assets/reporters
mypy --strict --cache-dir "$SPRAG_TOOLS/mypy" assets/reporters
prettier --print-width 100 --log-level warn --check 'assets/reporters/*.?js' 'packaging/npm/*.js'
tsc --allowJs --checkJs --noEmit --strict --noUnusedLocals --skipLibCheck --target es2022 --module node16 \
  --types node --typeRoots "$NODE_PATH/@types" assets/reporters/*.?js
ruby -wc assets/reporters/*.rb

# Debian has no package of the .NET SDK.
without=()
if ! command -v dotnet >/dev/null; then
  echo "skipped: dotnet test, since the .NET SDK is not installed"
  without=(--skip real_dotnet)
fi
cargo test --locked --bin sprag -- --ignored runners:: "${without[@]}"
run_ignored runners::
