#!/usr/bin/env bash
# Install as a user would, from a wheel and from a git URL, and run the demo outside the checkout.
set -euo pipefail
root="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"${PYTHON:-python3}" -m venv venv
venv/bin/pip wheel --quiet --no-deps --wheel-dir wheels "$root"
for source in wheels/oraclemem-*.whl "git+file://$root"; do
  venv/bin/pip install --quiet --constraint "$root/constraints.txt" "$source"
  venv/bin/oraclemem demo --out-dir demo > /dev/null
  test -s demo/report.html
  echo "The demo runs when installed from $source"
  venv/bin/pip uninstall --quiet --yes oraclemem
  rm -r demo
done
