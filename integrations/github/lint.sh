#!/usr/bin/env bash
# The step that action.yml runs. Its inputs arrive as INPUT_* variables, and are never evaluated.
set -euo pipefail

smemlint=${INPUT_EXECUTABLE:-$("$(dirname "$0")/install.sh")}

arguments=("--fail-on=${INPUT_FAIL_ON:-warning}")
[[ -z ${INPUT_BUILD_DIRECTORY:-} ]] || arguments+=(-p "$INPUT_BUILD_DIRECTORY")
[[ -z ${INPUT_BASELINE:-} ]] || arguments+=("--baseline=$INPUT_BASELINE")
[[ -z ${INPUT_DIFF:-} ]] || arguments+=("--diff=$INPUT_DIFF")
while IFS= read -r line; do
  [[ -z $line ]] || arguments+=("$line")
done <<<"${INPUT_PATHS:-}"$'\n'"${INPUT_ARGUMENTS:-}"

sarif=$(mktemp -d "$RUNNER_TEMP/smemlint.XXXXXX")/smemlint.sarif
status=0
"$smemlint" --format=sarif -o "$sarif" "${arguments[@]}" || status=$?
if [[ -f $sarif ]]; then
  echo "sarif-file=$sarif" >>"$GITHUB_OUTPUT"
  # The annotations come from the results that the first run cached.
  "$smemlint" --format=github "${arguments[@]}" || status=$?
fi
exit "$status"
