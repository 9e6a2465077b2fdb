# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing and builds. Writes only to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps
cmake_options=()

# Relative paths let every checkout share one compiler cache.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

# What each purpose needs, as Debian and as conda-forge name it.
declare -A debian_packages=(
  [build]="clang-22 lld-22 llvm-22-dev libclang-22-dev libclang-cpp22-dev libz3-dev
           nlohmann-json3-dev libgtest-dev llvm-22-tools python3 cmake ninja-build ccache"
  [test]="git neovim meson bear dpkg-dev file patchelf chromium chromium-driver"
  [archive]="patchelf"
  [sanitize]="libclang-rt-22-dev"
  [lint]="clang-format-22 clang-tidy-22 shellcheck flake8 mypy"
  [bench]="clang-tidy-22 time"
)
declare -A conda_packages=(
  [build]="clangxx=22 lld=22 llvmdev=22 clangdev=22 libz3 nlohmann_json gtest llvm-tools=22 lit=22
           zlib zstd libxml2-devel python cmake ninja ccache"
  [test]="git patchelf"
  [archive]="patchelf"
  [sanitize]="compiler-rt=22"
  [lint]="clang-tools=22 shellcheck flake8 mypy"
  [bench]="clang-tools=22 time"
)
cuda_packages="cuda-version=13.0 cuda-cudart-dev cuda-crt-dev_linux-64 cuda-cccl libcurand-dev"
[[ $(uname -m) == x86_64 ]] || cuda_packages=${cuda_packages/linux-64/linux-aarch64}

say() { echo "${0##*/}: $*" >&2; }

die() {
  say "$@"
  exit 2
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

update_apt_once() {
  [[ -n ${apt_updated:-} ]] || as_root apt-get update -qq >&2 || say "using old package lists"
  apt_updated=1
}

# Prints the program that installs from conda-forge, or fails. A shell that was not set up for
# conda may know it only by a variable.
conda_tool() {
  local tool
  for tool in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" "${CONDA:+$CONDA/bin/conda}"; do
    [[ -n $tool ]] && type -P "$tool" && return
  done
  return 1
}

# sudo may ask for a password only where there is no other way.
can_be_root() {
  ((EUID != 0)) || return 0
  command -v sudo >/dev/null || return 1
  sudo -n true 2>/dev/null || ! conda_tool >/dev/null
}

# debian_has_llvm ["PACKAGE..."]: whether these, by default the build's, can come from Debian.
# SMEMLINT_USE_CONDA=1 leaves the system alone in any case.
debian_has_llvm() {
  [[ -z ${SMEMLINT_USE_CONDA:-} && ! -d $deps/toolchain ]] || return 1
  command -v apt-get >/dev/null || return 1
  [[ -n $(missing_from_debian "${1:-${debian_packages[build]}}") ]] || return 0
  can_be_root || return 1
  is_installed libclang-cpp22-dev && return
  update_apt_once
  apt-cache show libclang-cpp22-dev >/dev/null 2>&1
}

missing_from_debian() {
  local package
  for package in $1; do
    is_installed "$package" || echo "$package"
  done
}

# install_from_debian "PACKAGE..."
install_from_debian() {
  local missing
  mapfile -t missing < <(missing_from_debian "$1")
  ((${#missing[@]} > 0)) || return 0
  say "installing with apt-get: ${missing[*]}"
  update_apt_once
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 || die "apt-get failed"
}

# install_from_conda NAME "PACKAGE...": into .deps/NAME.
install_from_conda() {
  local prefix=$deps/$1 action=create tool package missing=()
  for package in $2; do
    grep -sqxF "$package" "$prefix/requested" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  tool=$(conda_tool) ||
    die "install micromamba, mamba or conda, to get these from conda-forge: ${missing[*]}"
  say "installing from conda-forge into $prefix: ${missing[*]}"
  [[ ! -d $prefix/conda-meta ]] || action=install
  "$tool" "$action" -y -q -p "$prefix" --override-channels -c conda-forge "${missing[@]}" >&2 ||
    die "${tool##*/} failed"
  printf '%s\n' "${missing[@]}" >>"$prefix/requested"
}

# Looks where smemlint does. Sets `cuda`.
find_cuda() {
  local nvcc=''
  command -v nvcc >/dev/null && nvcc=$(realpath "$(command -v nvcc)")
  for cuda in "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${CUDAToolkit_ROOT:-}" "${nvcc%/bin/nvcc}" \
    "${CONDA_PREFIX:-}" /usr/local/cuda /opt/cuda /usr; do
    [[ -n $cuda ]] || continue
    [[ -f $cuda/include/crt/host_config.h ]] && return
    compgen -G "$cuda/targets/*/include/crt/host_config.h" >/dev/null && return
  done
  return 1
}

# set_up [test|archive|sanitize|lint|bench]...: installs what the build and these purposes need.
set_up() {
  local purpose packages=''
  for purpose in build "$@"; do packages+=" ${debian_packages[$purpose]}"; done
  if debian_has_llvm "$packages"; then
    install_from_debian "$packages"
    cmake_options+=(-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld-22)
  else
    packages=''
    for purpose in build "$@"; do packages+=" ${conda_packages[$purpose]}"; done
    install_from_conda toolchain "$packages"
    PATH=$deps/toolchain/bin:$PATH
    cmake_options+=(-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld "-DCMAKE_PREFIX_PATH=$deps/toolchain")
  fi
  if ! find_cuda; then
    install_from_conda cuda "$cuda_packages"
    cuda=$deps/cuda
    cmake_options+=("-DSMEMLINT_DEFAULT_CUDA_PATH=$cuda")
  fi
}

# llvm_tool NAME: the command for version 22 of that tool.
llvm_tool() {
  if command -v "$1-22" >/dev/null; then echo "$1-22"; else echo "$1"; fi
}

# configure FOLDER [CMAKE OPTION]...: leaves a folder that is already configured as it is.
configure() {
  local folder=$root/$1 log
  shift
  [[ ! -f $folder/build.ninja && ! -f $folder/Makefile ]] || return 0
  say "configuring $folder"
  log=$(cmake -S "$root" -B "$folder" -G Ninja "-DCMAKE_C_COMPILER=$(llvm_tool clang)" \
    "-DCMAKE_CXX_COMPILER=$(llvm_tool clang++)" "${cmake_options[@]}" "$@" 2>&1) || die "$log"
}

# build FOLDER [TARGET]...
build() {
  local folder=$root/$1
  shift
  cmake --build "$folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}" >&2 ||
    die "the build failed"
}
