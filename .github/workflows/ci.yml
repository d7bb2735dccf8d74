name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      # ThreadSanitizer needs address randomisation off, which Docker's default profile forbids.
      options: --security-opt seccomp=unconfined
    steps:
      # With git the checkout is a repository, from whose URL the wheel is built.
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory '*'
      # For nvcc, Arrow and the Python tools, which Debian 12 lacks or has too old.
      - uses: mamba-org/setup-micromamba@v3
      - run: .ci/run
