name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install --yes gettext
      - run: .ci/run

  # The rest of the tests send POSIX signals, or read POSIX permissions.
  full:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false # The samples are compared byte for byte.
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install --requirement requirements.lock .
      - run: dragoman train examples/en-fr.tsv --from en --to fr --out runs/toy --time 45s
      - run: dragoman translate -m runs/toy --explain "The black cat sees 12 birds."
      - run: pytest --quiet tests/systems tests/models tests/interop/test_numpy_alone.py

  slim:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python scripts/check-slim.py

  docker:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - run: docker build --tag dragoman .
      - run: docker run --detach --publish 127.0.0.1:5000:5000 dragoman
      - run: >-
          curl --fail --retry 30 --retry-delay 1 --retry-all-errors http://127.0.0.1:5000/translate
          --data q=Hello --data source=en --data target=fr
