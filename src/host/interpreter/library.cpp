#include "host/interpreter/library.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace smemlint::host {

Api apiOf(std::string_view name) {
  llvm::StringRef rest = name;
  const bool runtime = rest.consume_front("cuda");
  if ((!runtime && !rest.consume_front("cu")) || rest.empty() || !llvm::isUpper(rest.front())) {
    return Api::None;
  }
  // The headers add suffixes for versions and for the default stream.
  rest = rest.split('_').first;
  return llvm::StringSwitch<Api>(rest)
      .Cases({"MallocPitch", "MemAllocPitch"}, Api::AllocatePitched)
      .StartsWith("Malloc3D", Api::Other)
      .StartsWith("Malloc", Api::Allocate)
      .Case("HostAlloc", Api::Allocate)
      .Cases({"Memcpy", "MemcpyAsync"}, Api::Copy)
      .Cases({"MemcpyToSymbol", "MemcpyToSymbolAsync"}, Api::CopyToSymbol)
      .Cases({"GetFuncBySymbol", "GetKernel", "KernelGetFunction", "GetSymbolAddress"}, Api::Alias)
      .StartsWith("GetDriverEntryPoint", Api::EntryPoint)
      .Case("GetProcAddress", Api::EntryPoint)
      .Case("GetDeviceProperties", Api::DeviceProperties)
      .Case("DeviceGetAttribute", Api::DeviceAttribute)
      .Case("FuncGetAttributes", Api::FunctionAttributes)
      .StartsWith("OccupancyMaxPotentialBlockSize", runtime ? Api::BestBlock : Api::DriverBestBlock)
      .StartsWith("OccupancyMaxActiveBlocksPerMultiprocessor", Api::ActiveBlocks)
      .Case("TensorMapEncodeTiled", Api::EncodeTiled)
      .StartsWith("TensorMapEncodeIm2col", Api::EncodeIm2col)
      .Cases({"FuncSetAttribute", "KernelSetAttributeForDevice"}, Api::SetAttribute)
      .Case("KernelSetAttribute", Api::SetKernelAttribute)
      .Cases({"LaunchKernel", "LaunchCooperativeKernel"}, runtime ? Api::Launch : Api::DriverLaunch)
      .Case("LaunchKernelExC", Api::ConfiguredLaunch)
      .Case("LaunchKernelEx", runtime ? Api::TypedLaunch : Api::ConfiguredLaunch)
      .Cases({"GraphAddKernelNode", "GraphKernelNodeSetParams", "GraphExecKernelNodeSetParams"},
             Api::KernelNode)
      .Cases({"GraphAddNode", "GraphNodeSetParams", "GraphExecNodeSetParams"}, Api::GraphNode)
      .Default(Api::Other);
}

bool readsInput(std::string_view name, std::string_view owner) {
  static constexpr std::array<std::string_view, 10> kReaders{
      "scanf", "fscanf", "fread",  "fgets",       "fopen",
      "read",  "getenv", "getopt", "getopt_long", "rand"};
  return owner.empty() ? llvm::is_contained(kReaders, name)
                       : owner == "basic_ifstream" || owner == "basic_istream";
}

} // namespace smemlint::host
