name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make check

  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # ci/install.py takes Node 22, ripgrep and Python 3.9 from conda-forge where the runner lacks them.
      - uses: mamba-org/setup-micromamba@v2
      # Ubuntu otherwise refuses the network namespace that keeps the harnesses offline.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make verify
