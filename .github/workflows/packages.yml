# Builds and tests what a release consists of, and keeps it as artifacts of the run. It publishes nothing; see docs/releasing.md.
name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The tests read what the command prints, which is UTF-8 on Windows too.
  PYTHONUTF8: "1"
  # These need only NumPy and pytest, which a new Python has long before the other libraries.
  QUICK_TESTS: test_limits.py test_segmentation.py test_solve.py test_theory.py test_threads.py

jobs:
  command:
    strategy:
      fail-fast: false
      matrix:
        platform: &platforms
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.platform.runner }}
    env:
      NAME: corrclust-${{ matrix.platform.target }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - run: cargo test --locked --no-fail-fast
      - run: cargo install --locked --path crates/corrclust-cli --root "$NAME" --no-track
      - name: Solve the example, and check the proof
        run: |
          "$NAME/bin/corrclust" solve examples/customers.csv -o clusters.csv --certificate proof
          "$NAME/bin/corrclust" verify examples/customers.csv clusters.csv --certificate proof | grep "status optimal"
      # An artifact loses the permission to execute, and an archive keeps it.
      - run: cp LICENSE-APACHE LICENSE-MIT "$NAME" && tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v6
        with:
          name: command-${{ matrix.platform.target }}
          path: ${{ env.NAME }}.tar.gz
          if-no-files-found: error

  # One wheel serves every ordinary Python from 3.11 on. A free-threaded Python needs its own.
  wheel:
    strategy:
      fail-fast: false
      matrix:
        platform: *platforms
        python: ["3.11", "3.14t"]
    runs-on: ${{ matrix.platform.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.platform.target }}
          manylinux: "2_28"
          args: --release --locked --out dist --interpreter python${{ matrix.python }}
      - name: Run all tests but those of browsers and Spark
        if: matrix.python == '3.11'
        run: |
          python -m pip install "pip>=25.1"
          python -m pip install dist/*.whl --group test
          python -m pytest --ignore python/tests/test_report.py
      - name: Change to the newest Python
        if: matrix.python == '3.11'
        uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - name: Run the quick tests
        run: |
          python -m pip install dist/*.whl pytest
          cd python/tests && xargs python -m pytest <<<"$QUICK_TESTS"
      - uses: actions/upload-artifact@v6
        with:
          name: python-${{ matrix.python }}-${{ matrix.platform.target }}
          path: dist
          if-no-files-found: error

  sources:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - run: cargo package --locked --workspace --exclude corrclust-py --exclude corrclust-r
      - run: python -m pip install maturin pytest twine
      - run: maturin sdist --out dist && twine check --strict dist/*
      - name: Build the source distribution, and run the quick tests
        run: |
          python -m pip install dist/*.tar.gz
          cd python/tests && xargs python -m pytest <<<"$QUICK_TESTS"
      - uses: actions/upload-artifact@v6
        with:
          name: python-source
          path: dist
          if-no-files-found: error
