# Builds the conda package, the archive and the wheel. For a tag, attaches them to a draft release.
name: release
on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  conda:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: '"$CONDA/bin/conda" create -y -q -p "$RUNNER_TEMP/tools" --override-channels -c conda-forge rattler-build'
      # This also runs the recipe's tests, in an environment of their own.
      - run: '"$RUNNER_TEMP/tools/bin/rattler-build" build --recipe recipe.yaml -c conda-forge --output-dir build-conda'
      - uses: actions/upload-artifact@v4
        with:
          name: conda
          path: build-conda/linux-64/smemlint-*.conda
          if-no-files-found: error

  archive:
    # The archive needs a C library as new as this one.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v5
      - run: scripts/archive
      - name: Find a fault with it, and with nothing else
        run: |
          mkdir unpacked
          tar -C unpacked --strip-components=1 -xzf build-archive/smemlint-*.tar.gz
          rm -rf .deps
          unpacked/bin/smemlint --fail-on=never checks/shared-race/bad.cu | grep -F '[shared-race]'
      - uses: actions/upload-artifact@v4
        with:
          name: archive
          path: build-archive/smemlint-*.tar.gz
          if-no-files-found: error

  wheel:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: python3 -m pip wheel --no-deps --wheel-dir build-wheel ./integrations/python
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: build-wheel/*.whl
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [conda, archive, wheel]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
