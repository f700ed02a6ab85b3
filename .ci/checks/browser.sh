#!/usr/bin/env bash
# Builds the playground, uses it in Chromium and Firefox, and holds its results against the native ones.
set -euo pipefail
web/build target/site
SITE=target/site node --test --test-reporter=spec --test-concurrency=2 tests/browser/*.spec.js
