#pragma once

#include "execute/detect/shadow.h"

#include <map>

namespace smemlint::execute {

/// The proxy fences of a run. An asynchronous read sees a plain store only if some thread's fence
/// comes after the store and before the read.
class ProxyFences {
public:
  void add(const Clocks::View &view, uint32_t step) {
    fences_[view.own.agent].push_back({view, step});
  }
  bool separate(const Clocks &clocks, const Record &store, const Record &read);

private:
  struct Fence {
    Clocks::View view;
    uint32_t step = 0;
  };

  [[nodiscard]] bool separate(const Clocks &clocks, const Record &store, const Record &read,
                              uint32_t thread) const;

  std::map<uint32_t, std::vector<Fence>> fences_; ///< By thread.
  uint32_t lastHelpful_ = 0;
};

} // namespace smemlint::execute
