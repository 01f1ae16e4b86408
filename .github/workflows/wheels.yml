name: Wheels

# Builds the Python package and keeps the files as artifacts. It publishes nothing.
on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
    paths: ["python/**", ".github/workflows/wheels.yml"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-latest, target: x86_64 }
          - { name: linux-aarch64, runner: ubuntu-24.04-arm, target: aarch64 }
          - { name: macos, runner: macos-latest, target: universal2-apple-darwin }
          - { name: windows-x64, runner: windows-latest, target: x64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    defaults:
      run: { shell: bash, working-directory: python }
    steps:
      - uses: actions/checkout@v4
      # One abi3 wheel serves every later version, so it is tested on the oldest.
      - uses: actions/setup-python@v5
        with: { python-version: "3.10" }
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: python
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --out dist
      - run: python -m pip install dist/*.whl pydantic pytest
      - run: pytest tests/test_parser.py tests/test_reply.py tests/test_robustness.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.name }}
          path: python/dist

  sdist:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.x" }
      - uses: PyO3/maturin-action@v1
        with:
          working-directory: python
          command: sdist
          args: --out dist
      - run: python -m pip install python/dist/*.tar.gz
      - run: python -c "import json_sofar; assert json_sofar.loads('[1,]') == [1]"
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: python/dist
