#!/usr/bin/env bash
# Give each named system (letta, openviking, amem) an environment under out/servers/, which is
# built again when its pins change.
#
# It needs Linux, Python 3.11 (`PYTHON=python3.11`), about 4 GB of disk and, for Letta,
# `micromamba`, which fetches PostgreSQL and pgvector from conda-forge. pip installs A-Mem's torch:
# point `PIP_FIND_LINKS` or `PIP_EXTRA_INDEX_URL` at a CPU build, or it takes a CUDA build of
# several GB.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  echo "error: $1" >&2
  exit 2
}

install_postgres() {
  command -v micromamba > /dev/null ||
    fail "Letta needs PostgreSQL with pgvector; install micromamba, which fetches both"
  micromamba create --quiet --yes --prefix "$PWD/$1" --override-channels --channel conda-forge \
    --file "$2"
}

install_python() {
  local python="${PYTHON:-python3}"
  "$python" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 11))' ||
    fail "the pins are for Python 3.11; name one, as in: make test-servers PYTHON=python3.11"
  "$python" -m venv "$1"
  sed '/^torch==/d' "$2" | out/servers/uv/bin/uv pip install --quiet --python "$1/bin/python" \
    --cache-dir out/servers/cache --no-deps --requirement -
  # Through pip, whose settings can name a CPU build. What else torch needs depends on its build.
  if torch="$(grep '^torch==' "$2")"; then
    "$1/bin/python" -m pip install --quiet --no-compile --constraint "$2" "$torch"
  fi
}

# It installs hundreds of pins in a fraction of pip's time.
install_uv() {
  .venv/bin/python -m pip install --quiet --target "$1" --requirement "$2"
}

build() {
  local folder="out/servers/$1" pins="scripts/servers/$1.txt"
  cmp --silent "$pins" "$folder/pins.txt" && return
  echo "Building $folder"
  rm -rf "$folder"
  "install_$2" "$folder" "$pins"
  cp "$pins" "$folder/pins.txt"
}

for system in "$@"; do
  [ -f "tests/servers/test_$system.py" ] ||
    fail "no system is called $system; choose from letta, openviking, amem"
done

build uv uv
for system in "$@"; do
  if [ "$system" = letta ]; then build postgres postgres; fi
  build "$system" python
done
