#pragma once

#include "execute/detect/detector.h"
#include "execute/values/evaluator.h"

namespace smemlint::execute {

/// Turns addresses into places in memory, and reports those that are outside or misaligned.
class Locator : Part {
public:
  Locator(const Part &run, const Layout &layout, Evaluator &values, Detector &detector)
      : Part(run), layout_(layout), values_(values), detector_(detector) {}

  /// Nothing if the access leaves its object.
  std::optional<Place> locate(const Instruction &instruction, const Lanes &addresses,
                              ThreadId thread, uint64_t bytes, uint64_t displacement = 0);
  /// The same for the whole group at once, if all its addresses are plain numbers and sound.
  std::optional<Places> locateAll(const Instruction &instruction, const Lanes &addresses,
                                  uint64_t bytes);
  /// The offset into a local, a parameter or a global variable, if the access stays inside it.
  std::optional<uint64_t> locatePrivate(const Value &address, uint64_t bytes);
  void testSpace(const Instruction &instruction);
  void noteWarpAccesses(const Instruction &instruction, uint64_t bytes);

private:
  uint64_t chooseIndex(const Instruction &instruction, const Lanes &addresses, ThreadId thread,
                       uint64_t bytes);
  [[nodiscard]] bool subscriptsFit(const Instruction &instruction, ThreadId thread) const;
  void noteResolved(const Place &place, uint64_t end);
  [[nodiscard]] uint32_t circumstancesOf(const Place &place) const;
  bool checkBounds(const Instruction &instruction, ThreadId thread, const Place &place,
                   uint64_t bytes, bool bounded);
  void checkAlignment(const Instruction &instruction, ThreadId thread, const Place &place,
                      uint64_t bytes);

  const Layout &layout_;
  Evaluator &values_;
  Detector &detector_;
  bool touchedDynamic_ = false;
};

} // namespace smemlint::execute
