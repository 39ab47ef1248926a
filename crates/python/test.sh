#!/bin/sh
# Builds the Python package in a virtual environment under target/, and checks it.
# Arguments go to pytest.
set -eu
cd "$(dirname "$0")/../.."
export VIRTUAL_ENV="$PWD/target/python"
[ -x "$VIRTUAL_ENV/bin/pip" ] || "${PYTHON:-python3}" -m venv "$VIRTUAL_ENV"
export PATH="$VIRTUAL_ENV/bin:$PATH"

pip install --quiet --disable-pip-version-check maturin
(cd crates/python && PIP_QUIET=1 maturin develop --quiet --extras test)

ruff check .
ruff format --check .
cd crates/python
mypy python examples benchmark.py
pytest -q "$@"
