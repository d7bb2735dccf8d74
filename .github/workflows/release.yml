# Builds the wheel and the archive for each system, tries them there, and attaches them to a tag's release.
name: Release
on:
  push:
    tags: ['v*']
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  # Debian builds for Linux, and cross-builds for Windows.
  debian:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: linux-x86_64, runner: ubuntu-24.04, commands: package wheel}
          - {name: linux-aarch64, runner: ubuntu-24.04-arm, commands: package wheel}
          - {name: windows-x86_64, runner: ubuntu-24.04, commands: windows}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v3
      - run: |
          for command in $COMMANDS; do ./dev "$command"; done
          mkdir packages
          find build/packages -maxdepth 2 -type f -not -path '*/_CPack_Packages/*' -exec cp {} packages \;
        env:
          COMMANDS: ${{ matrix.commands }}
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.name }}
          path: packages

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v3
      # std::jthread needs libc++ 20.
      - run: |
          grep -v '^#\|^binutils\|^cxx-compiler' cmake/conda-packages.txt |
            xargs micromamba create -y -p "$PWD/build/tools" -c conda-forge 'clangxx_osx-arm64>=20' \
              python pip scikit-build-core delocate
          micromamba run -p "$PWD/build/tools" cmake/macos.sh packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages-macos-arm64
          path: packages

  # On a machine of each system that has none of the build's libraries.
  try:
    needs: [debian, macos]
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: linux-x86_64, runner: ubuntu-24.04}
          - {name: linux-aarch64, runner: ubuntu-24.04-arm}
          - {name: windows-x86_64, runner: windows-2025}
          - {name: macos-arm64, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: '3.10'
      - uses: actions/download-artifact@v5
        with:
          name: packages-${{ matrix.name }}
          path: build/packages
      - name: The archive
        working-directory: build
        run: |
          for archive in packages/*.tar.gz packages/*.zip; do
            [[ ! -f $archive ]] || cmake -E tar -x "$archive"
          done
          folder=$(echo "$PWD"/vnet-*)
          ../tests/packages/program.sh written "$folder/bin/vnet"
      - name: The wheel
        working-directory: build
        run: |
          python -m pip install packages/*.whl pyarrow
          python - <<'PYTHON'
          import pyarrow.csv, pyarrow.parquet, sklearn.datasets, vnet

          X, y = sklearn.datasets.load_iris(return_X_y=True)
          assert vnet.Classifier(random_state=0).fit(X, y).score(X, y) > 0.9
          pyarrow.parquet.write_table(pyarrow.csv.read_csv("../data/penguins.csv"), "penguins.parquet")
          PYTHON
          vnet train --data penguins.parquet --target species --fast --seed 1 --require 'accuracy>0.9'
          ../tests/packages/program.sh written-by-wheel python -m vnet
          diff -r written written-by-wheel
      - uses: actions/upload-artifact@v4
        with:
          name: written-${{ matrix.name }}
          path: build/written

  release:
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
      - name: Every system wrote the same bytes
        run: for folder in written-*; do diff -r written-linux-x86_64 "$folder"; done
      - if: github.ref_type == 'tag'
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --notes 'See CHANGELOG.md.'
          gh release upload "$GITHUB_REF_NAME" packages-*/* --clobber
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
