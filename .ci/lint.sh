#!/usr/bin/env bash
# Lints everything but the Rust. The programs from .ci/install.sh must be on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

git ls-files -z '*.sh' '*.sbatch' | xargs -0 shellcheck --external-sources .ci/run
for released in tests/promises/*/matchfarm.v1.binpb; do
  buf breaking proto --against "$released"
done
ruff check --quiet
examples/python/generate.sh target/python
git ls-files -z 'examples/*.py' 'worker/*.py' 'client/*.py' | MYPYPATH=target/python xargs -0 -r mypy --strict
npm --prefix tests/browser run --silent lint
