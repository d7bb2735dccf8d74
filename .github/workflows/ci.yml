name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      matrix:
        # The sanitizers need two builds of their own, which take as long as all the rest.
        command: [.ci/run, ./dev sanitize, ./dev wheel]
    container:
      image: debian:12
      # ThreadSanitizer needs address randomisation off, which Docker's default profile forbids.
      options: --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
      # For nvcc, which Debian 12 has in no version that is new enough.
      - run: apt-get update && apt-get install -y bzip2 ca-certificates
      - uses: mamba-org/setup-micromamba@v2
      - run: ${{ matrix.command }}
