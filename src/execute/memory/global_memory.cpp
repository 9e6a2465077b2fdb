#include "execute/memory/global_memory.h"

namespace smemlint::execute {

Value GlobalMemory::load(const Value &address, unsigned bytes, uint16_t flags) {
  const Value folded = terms_.fold(address);
  const uint64_t key = keyOf(folded, bytes);
  if ((flags & (kVolatile | kAtomic)) != 0) {
    return terms_.dataLeaf(mix(mix(key, current_), scheduler_.visits[group_.block]), bytes * 8);
  }
  if (const auto stored = stores_.find(key); stored != stores_.end()) {
    // Another block, or a store through another pointer, may have come in between.
    return stored->second.tainted(kOrder);
  }
  if (slice_.hashes[current_]) {
    return Terms::hashed(key);
  }
  const size_t before = terms_.size();
  const Value leaf = terms_.dataLeaf(key, bytes * 8);
  if (terms_.size() != before) {
    loaded_.push_back({folded, leaf.term});
    const std::optional<uint64_t> place = terms_.evaluate(folded);
    if (const std::optional<uint64_t> given = place ? oracle_.contents(*place) : std::nullopt) {
      terms_.tryValue(leaf.term, *given);
      terms_.keepValue(leaf.term);
    }
  }
  return leaf;
}

void GlobalMemory::store(const Value &address, unsigned bytes, const Value &value) {
  stores_[keyOf(terms_.fold(address), bytes)] = value;
}

std::vector<LoadedValue> GlobalMemory::settledValues() {
  constexpr size_t kMostValues = 1U << 14U;
  constexpr uint64_t kSlotsPerParameter = baseOf({1, 0}) / baseOf({}) - 1;
  std::vector<LoadedValue> values;
  for (const auto &[address, leaf] : loaded_) {
    const std::optional<uint64_t> place =
        terms_[leaf].known ? terms_.evaluate(address) : std::nullopt;
    if (!place || values.size() == kMostValues) {
      continue;
    }
    LoadedValue value{address.object - 1U, kNone, 0, terms_[leaf].width / 8U, terms_[leaf].value};
    if (address.object != 0) {
      value.offset = static_cast<int64_t>(*place - baseOfObject(value.object));
    } else {
      const uint64_t nearest = (*place + baseOf({}) / 2) / baseOf({}) - 1;
      if (nearest / kSlotsPerParameter >= program_.parameterCount) {
        continue; // It lies behind a pointer that was itself loaded.
      }
      value.object = nearest / kSlotsPerParameter;
      value.slot = nearest % kSlotsPerParameter * 8;
      value.offset = static_cast<int64_t>(*place - baseOf({value.object, value.slot}));
    }
    values.push_back(value);
  }
  return values;
}

} // namespace smemlint::execute
