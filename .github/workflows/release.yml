# Builds the wheels and the sdist. For a version tag, it also publishes them on PyPI.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2_28"
          rust-toolchain: stable

      - name: Install the wheel, and find a known regression with it
        shell: bash
        run: |
          pipx install dist/*.whl
          pystats-diff golden/dumps/3.13.5 golden/dumps/3.13.5-no-float-multiply -o report.json
          grep '"verdict": *"regression"' report.json

      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist

      - name: Check that the tag is the version in Cargo.toml
        if: github.ref_type == 'tag'
        run: test -f "dist/pystats_diff-${GITHUB_REF_NAME#v}.tar.gz"

      - uses: actions/upload-artifact@v7
        with:
          name: sdist
          path: dist

  # PyPI must list this workflow and this environment as a trusted publisher.
  publish:
    if: github.ref_type == 'tag'
    needs: [wheel, sdist]
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true

      - uses: pypa/gh-action-pypi-publish@release/v1
