#!/bin/sh
# Times demoshape beside its peers, and prints the tables in Markdown.
#
#     benches/peers.sh [--only TABLE] [CSV]...
#
# Each CSV file adds lookups in real data: columns s0, s1, ... and action.
# The Python peers, and our own package, are installed in target/peers/venv.
set -eu

benches=$(cd "$(dirname "$0")" && pwd)
venv=$benches/../target/peers/venv

[ -x "$venv/bin/pip" ] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$benches/requirements.txt" \
    "$benches/../crates/python"
# Every contender gets one thread.
OMP_NUM_THREADS=1 exec "$venv/bin/python" "$benches/peers.py" "$@"
