# The conda package: rattler-build build --recipe recipe.yaml -c conda-forge
context:
  version: 0.1.0
  llvm: "22"

package:
  name: smemlint
  version: ${{ version }}

source:
  path: .

build:
  number: 0
  skip: not linux
  script:
    # With no build type, the project chooses each library's optimisation itself.
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE= -DSMEMLINT_TESTS=OFF
    - cmake --build build -j "$CPU_COUNT"
    - cmake --install build --strip

requirements:
  build:
    - gxx_${{ target_platform }} 14.*
    - sysroot_${{ target_platform }} 2.34.*
    - cmake >=3.25
    - ninja
  host:
    - clangdev ${{ llvm }}.*
    - llvmdev ${{ llvm }}.*
    - libz3
    - nlohmann_json
    # LLVM's CMake package looks for these.
    - libxml2-devel
    - zlib
    - zstd
  run:
    # For Clang's own headers.
    - clang-${{ llvm }}
    - ${{ pin_compatible("libz3", upper_bound="x.x") }}
    - cuda-version >=12,<14
    - cuda-cudart-dev
    - cuda-crt-dev_${{ target_platform }}
    - cuda-cccl
    - libcurand-dev
  ignore_run_exports:
    from_package: [libxml2-devel, zlib, zstd]

tests:
  - script:
      - smemlint --no-cache "$PREFIX/share/smemlint/checks/shared-race/good.cu"
      - smemlint --no-cache --fail-on=never "$PREFIX/share/smemlint/checks/shared-race/bad.cu" | grep -F '[shared-race]'
      - smemlint-confirm --version

about:
  summary: Finds races, overruns and wrong launch sizes in CUDA shared memory from source
