# The part of .ci/run that needs nothing from outside the repository.
name: test

on:
  push:
    branches: ["**"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      SUPERSTEP: ${{ github.workspace }}/target/release/superstep
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: "1.95"
          components: clippy, rustfmt
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked
      - run: cargo build --locked --release
      - run: .ci/checks/labs.sh
      - run: .ci/checks/schema.sh
      - run: .ci/checks/install.sh
