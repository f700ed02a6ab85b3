#!/usr/bin/env bash
# Checks the page's scripts, and drives report.html in headless Chromium and Firefox.
set -euo pipefail

tools=tests/browser/node_modules
scripts=(src/report/page/script/*.js tests/browser/*.js web/*.js web/src/*.js)
"$tools/.bin/prettier" --print-width 100 --log-level warn --check "${scripts[@]}"
"$tools/.bin/tsc" --project tests/browser
"$tools/.bin/eslint" --config tests/browser/eslint.config.js "${scripts[@]}"
node --test --test-reporter=spec tests/browser/*.test.js
