#!/usr/bin/env bash
# Serve SmolLM3-3B as llamacpp/smollm3-3b-q4, until Ctrl-C. Arguments go to llama-server.
#
# The first start downloads 6 GB, and leaves the model in 4 bits under out/servers/. It uses the
# llama.cpp on your PATH. Debian 12 and 13 have none, so there it unpacks the one of Debian unstable
# under out/servers/, which needs no root. conda-forge's build 9222 for x86 leaves out AVX2, and
# writes about ten times slower.
set -euo pipefail
cd "$(dirname "$0")/../.."
debian="$PWD/out/servers/llama.cpp"
model=out/servers/smollm3-3b-q4.gguf

unpack_from_debian() {
  local apt="$debian.partial" mirror options
  mirror="$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$')"
  rm -rf "$apt"
  mkdir -p "$apt"/{lists/partial,archives/partial,parts,root}
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" > "$apt/list"
  touch "$apt/status"
  options=(-qq -o Dir::Etc::SourceList="$apt/list" -o Dir::Etc::SourceParts="$apt/parts"
    -o Dir::State="$apt" -o Dir::State::Status="$apt/status" -o Dir::Cache="$apt")
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install --download-only --no-install-recommends llama.cpp-tools{,-extra}
  for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$apt/root"; done
  # It looks for the code of each kind of processor beside the program, which is the loader here.
  (cd "$apt"/root/usr/lib/*-linux-gnu && ln -s ggml/backends*/* .)
  mv "$apt/root" "$debian"
  rm -rf "$apt"
}

if command -v llama-server > /dev/null; then
  loader=(env) llama=llama-
elif grep -qsx ID=debian /etc/os-release; then
  [ -d "$debian" ] || unpack_from_debian
  # It needs a newer C library than the system's, so it runs on the one that came with it.
  libraries="$(echo "$debian"/usr/lib/*-linux-gnu)"
  loader=("$libraries"/ld-linux-*.so.* --library-path "$libraries:$libraries/llama")
  llama="$debian/usr/bin/llama-"
else
  echo "error: llama-server is not on the PATH; install llama.cpp, as with brew or apt" >&2
  exit 2
fi

if [ ! -f "$model" ]; then
  mkdir -p out/servers
  .venv/bin/python scripts/install.py gguf
  .venv/bin/python scripts/small_model/convert.py "$model.full"
  "${loader[@]}" "${llama}quantize" "$model.full" "$model.partial" Q4_0
  mv "$model.partial" "$model"
  rm "$model.full"
fi

# One call at a time, so that each system's long instructions are read once and stay cached.
# On a processor, flash attention writes more slowly after a long prompt.
exec "${loader[@]}" "${llama}server" --model "$model" --alias smollm3-3b-q4 \
  --host 127.0.0.1 --port 8080 --parallel 1 --ctx-size 32768 --flash-attn off --jinja \
  --temp 0.6 --top-p 0.95 --seed 0 "$@"
