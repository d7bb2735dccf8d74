name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    container:
      image: debian:12
      # ThreadSanitizer needs address randomisation off, which Docker's default profile forbids.
      options: --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
      # For nvcc, which Debian 12 has in no version that is new enough.
      - run: apt-get update && apt-get install -y bzip2 ca-certificates
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
