#!/usr/bin/env bash
# Checks the page's scripts, and drives report.html in headless Chromium.
set -euo pipefail

if ! command -v chromium > /dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core > /dev/null
fi
tools=tests/browser/node_modules
if [ ! "$tools/.package-lock.json" -nt tests/browser/package-lock.json ]; then
  npm ci --prefix tests/browser --no-audit --no-fund --loglevel=error
fi

scripts=(src/report/page/script/*.js tests/browser/*.js)
"$tools/.bin/prettier" --print-width 100 --log-level warn --check "${scripts[@]}"
"$tools/.bin/tsc" --project tests/browser
"$tools/.bin/eslint" --config tests/browser/eslint.config.js "${scripts[@]}"
node --test --test-reporter=spec tests/browser/*.test.js
