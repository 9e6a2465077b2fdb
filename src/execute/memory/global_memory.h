#pragma once

#include "execute/part.h"

namespace smemlint::execute {

/// Global memory, whose contents are data: the same address gives the same unknown.
class GlobalMemory : Part {
public:
  GlobalMemory(const Part &run, Oracle &oracle) : Part(run), oracle_(oracle) {}

  Value load(const Value &address, unsigned bytes, uint16_t flags);
  void store(const Value &address, unsigned bytes, const Value &value);
  /// The loaded values that the run came to depend on.
  [[nodiscard]] std::vector<LoadedValue> settledValues();

private:
  struct Loaded {
    Value address;
    uint32_t leaf = 0;
  };

  Oracle &oracle_;
  std::unordered_map<uint64_t, Value> stores_;
  std::vector<Loaded> loaded_;
};

inline uint64_t keyOf(const Value &address, unsigned bytes) {
  return mix(mix(address.bits, address.term), bytes);
}

} // namespace smemlint::execute
