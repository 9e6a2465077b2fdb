#include "execute/memory/layout.h"
#include "smemlint/program/graph.h"

namespace smemlint::execute {

namespace {

/// An address in another block of the cluster holds that block's rank, plus one, from this bit on.
constexpr unsigned kRankShift = 24;
constexpr unsigned kLowBits = 32;

uint32_t rankFieldOf(uint64_t address) {
  return (static_cast<uint32_t>(address) + (1U << (kRankShift - 1))) >> kRankShift;
}

} // namespace

Layout::Layout(const Program &program, std::optional<uint64_t> dynamicBytes, uint32_t ranks)
    : program_(program), bases_(sharedBases(program)),
      dynamicBytes_(dynamicBytes.value_or(kLargestShared)), ranks_(ranks) {
  for (uint32_t index = 0; index < bases_.size(); ++index) {
    if (program.objects[index].space != Space::Shared) {
      bases_[index] = baseOfObject(index);
    }
  }
}

int64_t Layout::offsetOf(uint64_t address, uint32_t object) const {
  const uint32_t field = rankFieldOf(address);
  if (field <= ranks_ && program_.objects[object].space == Space::Shared) {
    address -= uint64_t{field} << kRankShift;
  }
  return signExtend(address - bases_[object], kLowBits);
}

std::optional<uint32_t> Layout::rankIn(uint64_t address) const {
  const uint32_t field = rankFieldOf(address);
  return field != 0 && field <= ranks_ ? std::optional(field - 1) : std::nullopt;
}

uint64_t Layout::inBlock(uint64_t address, uint32_t rank) {
  return address - (uint64_t{rankFieldOf(address)} << kRankShift) +
         (uint64_t{rank + 1} << kRankShift);
}

} // namespace smemlint::execute
