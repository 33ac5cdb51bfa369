name: checks

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          # A test upgrades from an earlier release.
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let the tests give agents and editors a network of their own
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: make dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  # Not yet run, so a failure here does not refuse a change.
  macos:
    name: macOS (not yet run)
    runs-on: macos-15
    continue-on-error: true
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install GNU sed, which the scenarios' commands assume
        run: |
          brew install gnu-sed
          echo "$(brew --prefix gnu-sed)/libexec/gnubin" >>"$GITHUB_PATH"
      - run: make .venv/dev
      - run: .venv/bin/pytest -n auto tests/platforms tests/scenarios
        env:
          # What needs Linux is skipped, and does not fail.
          CI: ""

  # Not yet run, so a failure here does not refuse a change.
  windows:
    name: Windows (not yet run)
    runs-on: windows-2025
    continue-on-error: true
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --prefer-binary .
      - run: python tests/platforms/windows_night.py $env:RUNNER_TEMP
