# Copy this to .github/workflows/smemlint.yml.
name: smemlint
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  smemlint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          submodules: true
      # smemlint as a submodule at tools/smemlint; or name its repository: OWNER/smemlint@REF
      - uses: ./tools/smemlint
        with:
          paths: src
          diff: ${{ github.event.pull_request.base.sha }}
