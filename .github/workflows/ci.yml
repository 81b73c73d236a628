# actionlint accepts this workflow, but it has not been run on a hosted service yet.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # The checks of installation clone the checkout.
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.10
            3.13
            3.11
      - run: .ci/run

  light:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        python: ["3.10", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Build and install the light wheel
        run: |
          python -m pip wheel --no-deps --wheel-dir dist ./lite
          python -m pip install dist/*.whl
      - name: Run it outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          dgot examples
          dgot score pairs.csv -o scored.xlsx
          dgot dedupe tickets.csv --index tickets.index -o groups.xlsx
          dgot match shop.csv supplier.csv --one-to-one -o matched.csv
          dgot review groups.xlsx --export check.xlsx
          grep -F 'S1,' matched.csv | grep -F 7002
