#include "frontend/toolkit.h"

#include "frontend/paths.h"
#include "smemlint/frontend/inputs.h"

#include <clang/Basic/Version.h>
#include <clang/Options/OptionUtils.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <dlfcn.h>

namespace smemlint::frontend {
namespace {

namespace fs = llvm::sys::fs;

std::string realPath(const std::string &path) {
  llvm::SmallString<256> real;
  return fs::real_path(path, real) ? path : std::string(real);
}

std::vector<std::string> usualPlaces() {
  std::vector<std::string> places;
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) {
    places.push_back(llvm::sys::Process::GetEnv(variable).value_or(""));
  }
  if (const auto nvcc = llvm::sys::findProgramByName("nvcc")) {
    places.push_back(parentPath(parentPath(realPath(*nvcc))));
  }
  places.push_back(llvm::sys::Process::GetEnv("CONDA_PREFIX").value_or(""));
  // A conda package has the toolkit in its own prefix.
  places.push_back(parentPath(parentPath(fs::getMainExecutable(nullptr, nullptr))));
  places.insert(places.end(), {"/usr/local/cuda", "/opt/cuda", SMEMLINT_DEFAULT_CUDA_PATH, "/usr"});
  return places;
}

} // namespace

std::vector<std::string> toolkitIncludeFolders(const std::string &toolkit) {
  for (const char *layout :
       {"/include", "/targets/x86_64-linux/include", "/targets/sbsa-linux/include"}) {
    const std::string folder = toolkit + layout;
    if (!fs::exists(folder + "/cuda_runtime.h") || !fs::exists(folder + "/crt/host_config.h")) {
      continue;
    }
    if (fs::is_directory(folder + "/cccl")) {
      return {folder, folder + "/cccl"};
    }
    return {folder};
  }
  return {};
}

std::string clangResourceFolder() {
  // The headers must be those of the library that was loaded, which need not be the one built with.
  std::vector<std::string> places;
  if (Dl_info library; dladdr(reinterpret_cast<void *>(&clang::getClangFullVersion), &library)) {
    for (const std::string &path : {std::string(library.dli_fname), realPath(library.dli_fname)}) {
      places.push_back(clang::GetResourcesPath(path));
    }
  }
  places.insert(places.end(),
                {SMEMLINT_CLANG_RESOURCES, "/usr/lib/clang/" CLANG_VERSION_MAJOR_STRING});
  for (const std::string &place : places) {
    if (fs::exists(place + "/include/__clang_cuda_runtime_wrapper.h")) {
      return realPath(place);
    }
  }
  return "";
}

llvm::Expected<std::string> findToolkit(const std::string &requested) {
  if (clangResourceFolder().empty()) {
    return llvm::createStringError("Clang's own headers are missing: install "
                                   "libclang-common-" CLANG_VERSION_MAJOR_STRING
                                   "-dev, or clang-" CLANG_VERSION_MAJOR_STRING
                                   " from conda-forge");
  }
  for (const std::string &place : requested.empty() ? usualPlaces() : std::vector{requested}) {
    if (!place.empty() && !toolkitIncludeFolders(place).empty()) {
      return absolutePath(place);
    }
  }
  return llvm::createStringError(
      (requested.empty() ? "no CUDA headers found" : "no CUDA headers in '" + requested + "'") +
      ": install NVIDIA's CUDA toolkit 12 or 13, or conda-forge's cuda-cudart-dev, "
      "cuda-crt-dev_linux-64, cuda-cccl and libcurand-dev, and name the folder with --cuda-path");
}

} // namespace smemlint::frontend
