name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  archives:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: grep -Fx "__version__ = \"${GITHUB_REF_NAME#v}\"" src/tfshim/__init__.py
      - name: Install what the bare roots need
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap busybox-static musl qemu-user-static
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Build the archives and their checksums, and test them
        run: make test-dist
      - name: Publish them
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md dist/*
