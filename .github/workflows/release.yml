# A tag such as v0.3.0 drafts a release with each system's archive and wheel.
# A run by hand only tests, builds and checks.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-24.04, tests: --workspace }
          - { system: macos-15, tests: --workspace }
          # The tests of the whole binary need a Unix shell.
          - { system: windows-2025, tests: --workspace --lib }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo test --locked --no-fail-fast ${{ matrix.tests }}

  build:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install uv==0.13.8
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: uv run packaging/build.py
      - name: Install the release, and deliver a plan in the background
        run: uv run packaging/check.py
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Check that the tag names the version that was built
        run: ls dist/plan-to-git-"${GITHUB_REF_NAME#v}"-*
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
