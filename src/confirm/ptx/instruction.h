#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::confirm::ptx {

/// A load, store, atomic or copy that may touch the block's own shared memory.
struct Access {
  /// As Access in monitor.cuh. A strong access is atomic or volatile.
  enum class Kind : uint8_t { Read, Write, StrongWrite, StrongRead, BulkCopy };
  Kind kind = Kind::Read;
  bool loads = false;
  bool generic = false; ///< Its address may lie in any space.
  unsigned bytes = 0;
  std::string base; ///< A register, a variable or a number.
  std::string offset;
};

/// A view of an instruction's text.
class Instruction {
public:
  explicit Instruction(std::string_view text);

  /// Such as `@!%p1`; empty if there is none.
  [[nodiscard]] std::string_view guard() const { return guard_; }
  /// Whether the opcode, without its modifiers, is this one.
  [[nodiscard]] bool is(std::string_view name) const { return parts_.front() == name; }
  /// Where a branch goes.
  [[nodiscard]] std::string_view target() const;

  [[nodiscard]] std::optional<Access> access() const;
  /// Whether it waits for every thread of the block.
  [[nodiscard]] bool isBlockBarrier() const;
  /// Whether it may order the thread's earlier accesses before those of another thread.
  [[nodiscard]] bool mayRelease() const;
  [[nodiscard]] bool waitsOnMBarrier() const;
  /// Whether it is a compare-and-swap or an exchange outside global memory, as takes a lock.
  [[nodiscard]] bool swaps() const;
  /// Whether it orders the thread's own accesses, with no barrier.
  [[nodiscard]] bool fences() const;

private:
  [[nodiscard]] bool has(std::string_view modifier) const;
  [[nodiscard]] std::optional<Access> directAccess() const;

  std::string_view guard_;
  std::vector<std::string_view> parts_; ///< Of the opcode; never empty.
  std::string_view operands_;
};

/// The size of a type such as `u32` or `f16x2`; 0 for any other word.
unsigned bytesOfType(std::string_view type);

} // namespace smemlint::confirm::ptx
