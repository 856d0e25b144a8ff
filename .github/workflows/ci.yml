name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # The upgrade tests build earlier releases.
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache-dependency-path: |
            go.sum
            tools/lint.sum
      # npm fetches the pinned Claude Code that the end-to-end tests drive.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # micromamba fetches the ntfy server and the gh that some tests use.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # Ubuntu withholds the user namespaces that the sandbox's tests need.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # Apple's git and zsh, Seatbelt, and a file system that ignores letter case are what most users have.
      - name: Test
        env:
          LEOPOLD_TEST_SHELL: /bin/zsh
          CHROMIUM: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
          FIREFOX: /Applications/Firefox.app/Contents/MacOS/firefox
        run: |
          mkdir "$RUNNER_TEMP/apple"
          ln -s /usr/bin/git "$RUNNER_TEMP/apple/git"
          PATH="$RUNNER_TEMP/apple:$PATH" make test
