#include "confirm/toolchain.h"

#include "confirm/process.h"
#include "confirm/scratch_folder.h"
#include "confirm/text.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <stdexcept>

namespace smemlint::confirm {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kQueryLimit{120};
constexpr unsigned long kFirstWithSpecificFeatures = 90;

constexpr std::string_view kProbe = R"(#include <cuda_runtime.h>
#include <stdio.h>
int main() {
  cudaDeviceProp gpu;
  const cudaError_t error = cudaGetDeviceProperties(&gpu, 0);
  if (error != cudaSuccess) {
    printf("%s\n", cudaGetErrorString(error));
    return 1;
  }
  printf("gpu: %s\ncapability: %d%d\n", gpu.name, gpu.major, gpu.minor);
}
)";

bool isProgram(const fs::path &path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::vector<fs::path> toolFolders() {
  std::vector<fs::path> folders;
  const char *path = std::getenv("PATH");
  std::istringstream entries(path != nullptr ? path : "");
  for (std::string entry; std::getline(entries, entry, ':');) {
    folders.emplace_back(entry);
  }
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char *toolkit = std::getenv(variable)) {
      folders.push_back(fs::path(toolkit) / "bin");
    }
  }
  folders.emplace_back("/usr/local/cuda/bin");
  return folders;
}

std::string findTool(const std::string &name, const std::string &requested,
                     const std::string &option) {
  if (!requested.empty()) {
    if (!isProgram(requested)) {
      throw std::runtime_error(name + " was not found: " + requested + " is not a program");
    }
    return fs::absolute(requested);
  }
  for (const fs::path &folder : toolFolders()) {
    if (isProgram(folder / name)) {
      return fs::absolute(folder / name);
    }
  }
  throw std::runtime_error(name + " was not found: install the CUDA toolkit, or pass " + option);
}

/// The output of a command that must succeed.
std::string query(const std::vector<std::string> &command, const ScratchFolder &folder,
                  const std::string &failure) {
  ProcessResult result = runProcess(command, folder.path(), kQueryLimit);
  if (!result.succeeded()) {
    throw std::runtime_error(failure + ": " +
                             (result.timedOut ? "no answer" : std::string(trim(result.output))));
  }
  return std::move(result.output);
}

void findGpu(Toolchain &tools, const Options &options, const ScratchFolder &folder) {
  writeFile(folder.file("probe.cpp"), kProbe);
  std::vector<std::string> command{tools.nvcc, "probe.cpp", "-o", "probe"};
  command.insert(command.end(), options.nvccFlags.begin(), options.nvccFlags.end());
  query(command, folder, "nvcc cannot build a program");
  const std::string answer = query({folder.file("probe")}, folder, "no usable GPU");
  const unsigned long capability = leadingNumber(after(answer, "capability: "));
  tools.gpu = after(answer, "gpu: ");
  tools.architecture =
      "sm_" + std::to_string(capability) + (capability >= kFirstWithSpecificFeatures ? "a" : "");
}

void describeSanitizer(Toolchain &tools, const ScratchFolder &folder) {
  const std::string help =
      query({tools.sanitizer, "--help"}, folder, "compute-sanitizer does not run");
  const std::string_view version = after(help, "Version ");
  tools.sanitizerVersion = version.substr(0, version.find(' '));
  tools.checksSharedInitialization = contains(help, "--initcheck-address-space");
}

} // namespace

Toolchain findToolchain(const Options &options) {
  const ScratchFolder folder;
  Toolchain tools;
  tools.nvcc = findTool("nvcc", options.nvcc, "--nvcc");
  tools.nvccVersion = after(query({tools.nvcc, "--version"}, folder, "nvcc does not run"), ", V");
  if (!options.compileOnlyFor.empty()) {
    tools.architecture = options.compileOnlyFor;
    return tools;
  }
  findGpu(tools, options, folder);
  tools.sanitizer = findTool("compute-sanitizer", options.sanitizer, "--sanitizer");
  describeSanitizer(tools, folder);
  return tools;
}

} // namespace smemlint::confirm
