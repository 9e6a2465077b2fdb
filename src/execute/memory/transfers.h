#pragma once

#include "execute/memory/global_memory.h"
#include "execute/memory/locator.h"
#include "execute/sync/fences.h"

namespace smemlint::execute {

/// The instructions that move values to and from memory.
class Transfers : Part {
public:
  Transfers(const Part &run, const Layout &layout, Evaluator &values, Detector &detector,
            Locator &locator, Fences &fences, GlobalMemory &global)
      : Part(run), layout_(layout), values_(values), detector_(detector), locator_(locator),
        fences_(fences), global_(global), locals_(program_.objects.size()) {}

  void load(const Instruction &instruction);
  void store(const Instruction &instruction);
  void copy(const Instruction &instruction);
  /// `elsewhere` replaces the instruction's destination.
  void copyLane(const Instruction &instruction, ThreadId thread, uint64_t bytes, uint16_t flags,
                uint32_t operation, const Value *elsewhere = nullptr);
  void fill(const Instruction &instruction);
  void atomic(const Instruction &instruction);
  void accessTile(const Instruction &instruction);
  void callUnknown(const Instruction &instruction);

private:
  void loadLane(const Instruction &instruction, const Lanes &addresses, ThreadId thread,
                std::span<Value> values, const std::optional<Places> &places = {});
  [[nodiscard]] unsigned loadFlags(const Instruction &instruction) const;
  Value loadShared(const Place &place, unsigned bytes, uint16_t unwritten);
  Value loadElsewhere(const Value &address, ThreadId thread, unsigned bytes, uint16_t flags);
  void storeElsewhere(const Value &address, ThreadId thread, unsigned bytes, const Value &value);
  [[nodiscard]] bool isUpdate(const Value &address, ThreadId thread) const;
  Value combineAtomic(const Instruction &instruction, ThreadId thread, const Value &old);
  /// Whether a copy or a fill of this size is to be made.
  bool isWorthMoving(uint64_t bytes);
  Contents &localOf(const Value &address, ThreadId thread);

  const Layout &layout_;
  Evaluator &values_;
  Detector &detector_;
  Locator &locator_;
  Fences &fences_;
  GlobalMemory &global_;
  std::vector<std::vector<Contents>> locals_; ///< By object and thread.
};

} // namespace smemlint::execute
