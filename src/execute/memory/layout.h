#pragma once

#include "smemlint/execute/oracle.h"

namespace smemlint::execute {

/// More than any GPU has. A dynamic array of unknown size is followed this far.
inline constexpr uint64_t kLargestShared = 256 * 1024;

inline bool fits(int64_t offset, uint64_t bytes, uint64_t limit) {
  return offset >= 0 && bytes <= limit && static_cast<uint64_t>(offset) <= limit - bytes;
}

/// Gives each object an address, and finds the object and the block that an address lies in.
class Layout {
public:
  Layout(const Program &program, std::optional<uint64_t> dynamicBytes, uint32_t ranks);

  [[nodiscard]] Space spaceOf(const Value &address) const {
    return address.object == 0 ? Space::Global : program_.objects[address.object - 1].space;
  }
  [[nodiscard]] Value addressOf(uint32_t object, uint64_t offset) const {
    return {bases_[object] + offset, 0, static_cast<uint16_t>(object + 1)};
  }
  [[nodiscard]] int64_t offsetOf(uint64_t address, uint32_t object) const;
  [[nodiscard]] uint64_t limitOf(uint32_t object) const {
    return program_.objects[object].dynamic ? dynamicBytes_ : program_.objects[object].bytes;
  }
  /// The block of the cluster that an address names, when a thread of block `own` uses it.
  [[nodiscard]] uint32_t rankIn(uint64_t address, uint32_t own) const;
  [[nodiscard]] static uint64_t inBlock(uint64_t address, uint32_t rank);

private:
  /// The part of a shared address that names a block, if it does; else 0.
  [[nodiscard]] uint32_t blockFieldOf(uint64_t address) const;

  const Program &program_;
  std::vector<uint64_t> bases_;
  uint64_t dynamicBytes_;
  uint32_t ranks_;
};

} // namespace smemlint::execute
