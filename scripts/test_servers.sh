#!/usr/bin/env bash
# Test the adapters against the real systems: all three, or those named here or in SYSTEMS.
# build_servers.sh says what they need. Anything missing is a failure, never a skip.
#
# The tests' fixtures start the servers with scripted models, and stop them, as
# scripts/servers/launch.py says. `make test-servers SYSTEMS=letta` tests one.
set -euo pipefail
cd "$(dirname "$0")/.."

read -r -a systems <<< "${*:-${SYSTEMS:-letta openviking amem}}"
scripts/build_servers.sh "${systems[@]}"

# Side by side, since each spends much of its time waiting. A pytest that is told to end stops
# its servers first.
trap 'kill $(jobs -p) 2> /dev/null || true; wait' EXIT
testers=()
for system in "${systems[@]}"; do
  echo "Testing $system, into out/servers/$system-tests.log"
  .venv/bin/python -m pytest --quiet -m servers "tests/servers/test_$system.py" \
    > "out/servers/$system-tests.log" 2>&1 &
  testers+=($!)
done

status=0
for at in "${!systems[@]}"; do
  wait "${testers[at]}" || status=1
  echo "${systems[at]}:"
  cat "out/servers/${systems[at]}-tests.log"
done
exit "$status"
