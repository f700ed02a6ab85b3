#!/usr/bin/env bash
# An independent validator accepts every example against `superstep schema`, and rejects mistakes.
set -euo pipefail

python3 - <(exec "$SUPERSTEP" schema) scenarios/*.toml tests/fixtures/v1/scenario.toml <<'END'
import json
import sys
import tomllib
from pathlib import Path

from jsonschema import Draft7Validator

schema = json.loads(Path(sys.argv[1]).read_text())
Draft7Validator.check_schema(schema)
validator = Draft7Validator(schema)
examples = sys.argv[2:]
failures = [
    f"{path}: {error.json_path}: {error.message}"
    for path in examples
    for error in validator.iter_errors(tomllib.loads(Path(path).read_text()))
]

# Each line is valid as it stands, and not with the replacement.
mistakes = [
    ("processors = 4", "processors", "procesors"),
    ('clock = "counted"', "counted", "countd"),
    ("", "psrs", "prss"),
    ("kernel.keys = 1000", "keys", "kyes"),
    ("kernel.keys = 1000", "keys", "frames"),
    ('cluster.bandwidth = "1 Gbps"', "bandwidth", "bandwith"),
    ('cluster.latency = "50 us"', '"50 us"', "50"),
    ('cluster.latency = "50 us"', " us", ""),
    ("advise.budget = 5000", "budget", "budjet"),
    ("advise.prices.node = 600", "node", "nodes"),
    ("advise.prices.cores = [{ to = 2, price = 120 }]", "price =", "cost ="),
]
for line, right, wrong in mistakes:
    text = f'kernel.name = "psrs"\n{line}'
    if not validator.is_valid(tomllib.loads(text)):
        failures.append(f"rejected: {text}")
    if validator.is_valid(tomllib.loads(text.replace(right, wrong))):
        failures.append(f"accepted: {text.replace(right, wrong)}")

if failures:
    sys.exit("\n".join(failures))
print(f"schema: {len(examples)} scenarios accepted, {len(mistakes)} mistakes rejected")
END
