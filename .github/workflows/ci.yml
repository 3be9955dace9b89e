name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # some tests take a release from the history
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  # These images have nvcc and nccl.h. The runner has no GPU, so the tests use the emulator.
  cuda:
    strategy:
      fail-fast: false
      matrix:
        toolkit: [12.6.3, 13.0.1]
    runs-on: ubuntu-latest
    container: nvidia/cuda:${{ matrix.toolkit }}-devel-ubuntu24.04
    timeout-minutes: 45
    env:
      OPF_WERROR: 1
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory "$PWD"
      - name: Compile the plug-in for every GPU target
        run: ./dev build && runtime/install/build-cuda && test -f build/release/lib/libopforge-cuda.so
      - if: startsWith(matrix.toolkit, '13.')
        run: ./dev test tests/cuda
