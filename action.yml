name: smemlint
description: Find misuse of CUDA shared memory, with no GPU
branding:
  icon: cpu
  color: green

inputs:
  paths:
    description: Files and folders to check, one a line. Empty for all of the compilation database.
    default: ''
  build-directory:
    description: The folder that holds compile_commands.json.
    default: ''
  baseline:
    description: A file from --write-baseline. Only findings that it lacks are reported.
    default: ''
  diff:
    description: A git revision. Only findings that came after it are reported.
    default: ''
  fail-on:
    description: error, warning or never.
    default: warning
  arguments:
    description: More arguments for smemlint, one a line.
    default: ''
  upload-sarif:
    description: Whether to upload the findings to code scanning, which needs security-events write permission.
    default: 'true'
  category:
    description: The code scanning category. Give each job of a matrix its own.
    default: smemlint
  executable:
    description: An installed smemlint to use. If empty, the action builds its own, once, and caches it.
    default: ''

outputs:
  sarif-file:
    description: The path of the SARIF report, if one was written.
    value: ${{ steps.lint.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: tool
      if: inputs.executable == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/install.sh" --describe >> "$GITHUB_OUTPUT"'
    - id: cache
      if: inputs.executable == ''
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.tool.outputs.key }}
        path: ${{ steps.tool.outputs.path }}
    - if: inputs.executable == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/install.sh"'
    # Saved before the check, since a job that fails on a finding would save nothing afterwards.
    - if: inputs.executable == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.tool.outputs.key }}
        path: ${{ steps.tool.outputs.path }}
    - id: lint
      shell: bash
      run: '"$GITHUB_ACTION_PATH/integrations/github/lint.sh"'
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BUILD_DIRECTORY: ${{ inputs.build-directory }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_DIFF: ${{ inputs.diff }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_EXECUTABLE: ${{ inputs.executable }}
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.lint.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.lint.outputs.sarif-file }}
        category: ${{ inputs.category }}
