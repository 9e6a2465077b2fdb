#include "smemlint/program/targets.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

namespace smemlint::program {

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
  StaticUse use;
  for (const uint32_t index : used) {
    const Object &object = program.objects[index];
    // What has contents is reserved by the driver, and does not count.
    if (object.space == Space::Shared && !object.dynamic && object.contents.empty()) {
      use.bytes += object.bytes;
      if (use.largest == kNone || object.bytes > program.objects[use.largest].bytes) {
        use.largest = index;
      }
    }
  }
  return use;
}

/// Only architecture-specific targets, such as sm_90a, allow static arrays above the default.
uint64_t mostStaticBytes(std::string_view architecture) {
  const bool specific = architecture.ends_with('a');
  return specific ? mostSharedBytes(architecture).value_or(UINT64_MAX) : kDefaultSharedBytes;
}

} // namespace smemlint::program
