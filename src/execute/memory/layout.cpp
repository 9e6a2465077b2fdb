#include "execute/memory/layout.h"
#include "smemlint/program/graph.h"

namespace smemlint::execute {

namespace {

/// In a cluster, a shared address names its block from this bit on. As on the hardware, clearing
/// that bit gives the even block of the same pair.
constexpr unsigned kRankShift = 24;
constexpr uint32_t kEvenOfOwnPair = 0x20;
constexpr uint32_t kOwnBlock = kEvenOfOwnPair + 1;
constexpr uint32_t kFirstRank = 0x40;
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
    } else if (ranks > 1) {
      bases_[index] += kOwnBlock << kRankShift;
    }
  }
}

uint32_t Layout::blockFieldOf(uint64_t address) const {
  const uint32_t field = rankFieldOf(address);
  const bool names = field == kEvenOfOwnPair || field == kOwnBlock || field - kFirstRank < ranks_;
  return names ? field : 0;
}

int64_t Layout::offsetOf(uint64_t address, uint32_t object) const {
  if (ranks_ > 1 && program_.objects[object].space == Space::Shared) {
    address += static_cast<uint32_t>((kOwnBlock - blockFieldOf(address)) << kRankShift);
  }
  return signExtend(address - bases_[object], kLowBits);
}

uint32_t Layout::rankIn(uint64_t address, uint32_t own) const {
  const uint32_t field = blockFieldOf(address);
  return field >= kFirstRank ? field - kFirstRank : field == kEvenOfOwnPair ? own & ~1U : own;
}

uint64_t Layout::inBlock(uint64_t address, uint32_t rank) {
  return address - (uint64_t{rankFieldOf(address)} << kRankShift) +
         (uint64_t{kFirstRank + rank} << kRankShift);
}

} // namespace smemlint::execute
