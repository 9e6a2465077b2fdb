#pragma once

#include <cstdint>
#include <string_view>

namespace smemlint::host {

/// What a function of the CUDA runtime or driver does, where it matters to a launch.
enum class Api : uint8_t {
  None,
  Other,
  Allocate,
  AllocatePitched,
  Copy,
  CopyToSymbol,
  Alias, ///< Gives a handle or a device address for its second argument.
  EntryPoint,
  DeviceProperties,
  DeviceAttribute,
  FunctionAttributes,
  BestBlock,
  DriverBestBlock,
  ActiveBlocks,
  EncodeTiled,
  EncodeIm2col,
  // From here on, they launch a kernel or set its attributes.
  SetAttribute,
  SetKernelAttribute, ///< Takes the kernel last.
  Launch,
  DriverLaunch,
  ConfiguredLaunch,
  TypedLaunch, ///< Takes a configuration, and the arguments themselves.
  KernelNode,
  GraphNode,
};

/// For the name of a library's function that returns a status.
Api apiOf(std::string_view name);

inline bool configuresLaunch(Api api) { return api >= Api::SetAttribute; }

/// Whether a library's function, or a method of that class, reads what the program is given.
bool readsInput(std::string_view name, std::string_view owner);

} // namespace smemlint::host
