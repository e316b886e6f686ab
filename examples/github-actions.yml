# Copy to .github/workflows/sprag.yml, and make the job a required check.
name: sprag

on: pull_request

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The whole history lets the receipt part one item's change from another's.
          fetch-depth: 0
          persist-credentials: false

      # Install here what your test command needs.

      - name: Install sprag
        # Set the repository variable SPRAG_GIT to the address that you install sprag from.
        env:
          SPRAG_GIT: ${{ vars.SPRAG_GIT }}
        run: cargo install --locked --no-default-features --git "$SPRAG_GIT"

      - name: Verify the work and write the receipt
        env:
          BASE: ${{ github.base_ref }}
        run: sprag verify --since "origin/$BASE" --receipt
