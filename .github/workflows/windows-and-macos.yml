name: Windows and macOS

on:
  push:
    branches: [main, master]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: python -m pip install --constraint constraints.txt --editable ".[charts,cluster,gamepad,gym,test]"
      - name: Test
        run: python -m pytest -n auto --dist worksteal

  app:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows-latest, archive: tetris-ai-windows-x86_64.zip }
          - { system: macos-latest, archive: tetris-ai-macos-arm64.tar.gz }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: python -m pip install --constraint constraints.txt --editable ".[charts,cluster,gamepad,gym,test,build]"
      - name: Build
        run: python scripts/build_app.py
      - name: Run the journeys
        run: python -m pytest tests/test_app.py
        env:
          TETRIS_AI_APP: dist/${{ matrix.archive }}
      # As an archive, since an artifact keeps neither links nor the right to run a file.
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.archive }}
          path: dist/${{ matrix.archive }}
          if-no-files-found: error
          compression-level: 0
