#pragma once

#include "execute/detect/shadow.h"
#include "execute/memory/contents.h"
#include "execute/values/numbers.h"

#include <map>
#include <unordered_map>

namespace smemlint::execute {

/// One shared allocation of one block.
struct Storage {
  Shadow shadow;
  Contents contents;
  uint64_t reach = 0;
  bool mayBeWritten = false; ///< Something that was not followed may have written any cell.
  /// By byte: the threads that all stored the value that it holds.
  std::unordered_map<uint64_t, std::vector<bool>> agreeingWriters;
  /// By offset: the step of the last exchange, or second store of a thread, that changed the value.
  std::unordered_map<uint64_t, uint32_t> exchanged;
  /// By byte: what the strong writes to it have published.
  std::unordered_map<uint64_t, Clocks::Meeting> published;
  /// By byte and thread: the moment and the step of the last poll.
  std::unordered_map<uint64_t, std::map<ThreadId, std::pair<Epoch, uint32_t>>> polls;
};

/// A resolved shared address.
struct Place {
  Storage *storage = nullptr;
  uint64_t offset = 0;
  uint32_t rank = 0;
  uint32_t signature = 0;
  uint16_t object = 0;
  uint16_t taint = 0;
  bool guessedStride = false; ///< A loaded size sets the threads apart, as an argument might.
};

/// Where the threads of a group access one shared object.
struct Places {
  Place common;
  Column addresses;
  uint64_t base = 0;

  Place operator[](ThreadId thread) const {
    Place place = common;
    place.offset = static_cast<uint32_t>(addresses[thread] - base);
    return place;
  }
};

} // namespace smemlint::execute
