# shellcheck shell=bash
# Sourced by the other scripts: installs what CUDA Fortran, Python and Julia need.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# These take gigabytes, so every checkout on a machine shares them.
environments=${XDG_CACHE_HOME:-$HOME/.cache}/smemlint-dev

install_flang() {
  [[ -z ${SMEMLINT_FLANG:-} ]] || return 0
  if debian_has_llvm; then
    install_from_debian flang-22
  else
    deps=$environments install_from_conda flang flang=22
    export SMEMLINT_FLANG=$environments/flang/bin/flang
  fi
}

# mentions_fortran ARGUMENT...: whether one is a Fortran file, or a folder with CUDA Fortran in it.
mentions_fortran() {
  local argument
  for argument; do
    case ${argument,,} in *.cuf | *.f90 | *.f95 | *.f03 | *.f08) return 0 ;; esac
    [[ -d $argument && -n $(find "$argument/" -iname '*.cuf' -print -quit) ]] && return 0
  done
  return 1
}

# Neither these nor their tests need a driver, which the solver is told is there.
install_python_frameworks() {
  CONDA_OVERRIDE_CUDA=12.9 deps=$environments install_from_conda python \
    "python=3.13 cuda-version=12.9 numba-cuda=0.5 numba=0.68 cuda-nvcc-impl cuda-nvrtc triton=3.6
     cupy-core=13 pytest ruff mypy pip setuptools"
}

install_julia() { deps=$environments install_from_conda julia julia=1.12; }
