#!/usr/bin/env bash
# Sets smemlint up in the runner's tool cache, unless it is there, and prints the program's path.
# With --describe it only prints the folder and a key for caching it, as a step's outputs.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The folder holds all that the program loads, but for the C library.
sources=$(find CMakeLists.txt checks cmake include scripts src -type f -print0 | LC_ALL=C sort -z |
  xargs -0 sha256sum | sha256sum)
key=smemlint-$(uname -m)-$(getconf GNU_LIBC_VERSION | tr -d ' ')-${sources:0:16}
folder=${RUNNER_TOOL_CACHE:-$RUNNER_TEMP}/$key

if [[ ${1:-} == --describe ]]; then
  printf 'key=%s\npath=%s\n' "$key" "$folder"
  exit
fi
[[ -d $folder ]] || scripts/archive "$folder" >&2
echo "$folder/bin/smemlint"
