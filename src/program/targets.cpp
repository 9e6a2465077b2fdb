#include "smemlint/program/targets.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <vector>

namespace smemlint::program {
namespace {

constexpr uint64_t kDynamicAlignment = 16;

uint64_t roundUp(uint64_t bytes, uint64_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

} // namespace

std::optional<uint64_t> mostSharedBytes(unsigned capability) {
  constexpr uint64_t kKiB = 1024;
  // From the technical specifications per compute capability in the CUDA programming guide.
  // The toolkit's cuda_occupancy.h has the same sizes, plus the 1 KiB that 8.0 and later reserve.
  constexpr std::array<std::pair<unsigned, uint64_t>, 15> kLimits{{{70, 96},
                                                                   {72, 96},
                                                                   {75, 64},
                                                                   {80, 163},
                                                                   {86, 99},
                                                                   {87, 163},
                                                                   {88, 99},
                                                                   {89, 99},
                                                                   {90, 227},
                                                                   {100, 227},
                                                                   {101, 227},
                                                                   {103, 227},
                                                                   {110, 227},
                                                                   {120, 99},
                                                                   {121, 99}}};
  for (const auto &[known, kibibytes] : kLimits) {
    if (known == capability) {
      return kibibytes * kKiB;
    }
  }
  return capability != 0 && capability < 70 ? std::optional(kDefaultSharedBytes) : std::nullopt;
}

std::optional<uint64_t> mostSharedBytes(std::string_view architecture) {
  architecture.remove_prefix(architecture.find('_') + 1);
  unsigned capability = 0;
  std::from_chars(architecture.begin(), architecture.end(), capability);
  return mostSharedBytes(capability);
}

StaticUse staticUse(const Program &program) {
  std::set<uint32_t> used;
  const auto add = [&](const Operand &operand) {
    if (operand.kind == Operand::Kind::Address) {
      used.insert(operand.index);
    }
  };
  for (const Instruction &instruction : program.instructions) {
    std::ranges::for_each(instruction.operands, add);
  }
  for (const Block &block : program.blocks) {
    for (const Phi &phi : block.phis) {
      std::ranges::for_each(phi.incoming, add, &Phi::Incoming::value);
    }
  }
  // ptxas lays them out as they are declared, and counts the padding up to the dynamic memory.
  std::vector<uint32_t> order(used.begin(), used.end());
  std::ranges::sort(order, {}, [&](const uint32_t &index) {
    return std::tie(program.objects[index].declaration, index);
  });
  StaticUse use;
  uint64_t dynamicAlignment = 1;
  for (const uint32_t index : order) {
    const Object &object = program.objects[index];
    // What has contents is reserved by the driver, and does not count.
    if (object.space != Space::Shared || !object.contents.empty()) {
      continue;
    }
    if (object.dynamic) {
      dynamicAlignment =
          std::max<uint64_t>({dynamicAlignment, kDynamicAlignment, object.alignment});
      continue;
    }
    use.bytes = roundUp(use.bytes, object.alignment) + object.bytes;
    if (use.largest == kNone || object.bytes > program.objects[use.largest].bytes) {
      use.largest = index;
    }
  }
  use.bytes = roundUp(use.bytes, dynamicAlignment);
  return use;
}

/// Only architecture-specific targets, such as sm_90a but not sm_100f, allow static arrays above
/// the default.
uint64_t mostStaticBytes(std::string_view architecture) {
  const bool specific = architecture.ends_with('a');
  return specific ? mostSharedBytes(architecture).value_or(UINT64_MAX) : kDefaultSharedBytes;
}

} // namespace smemlint::program
