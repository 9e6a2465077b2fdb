#pragma once

#include "execute/memory/granular.h"
#include "smemlint/execute/terms.h"

#include <functional>

namespace smemlint::execute {

/// The values in one shared or local object.
class Contents {
public:
  struct Cell {
    /// A Reference stands for whatever lies at the address in `value`: a copy from global memory
    /// does not know in which pieces it will be read.
    enum class Kind : uint8_t { Unknown, Value, Reference };
    Value value;
    uint32_t start = 0; ///< Which byte of the value the cell starts at.
    uint8_t bytes = 0;  ///< Of the whole value.
    Kind kind = Kind::Unknown;

    [[nodiscard]] Cell at(unsigned byte) const { return {value, start + byte, bytes, kind}; }
  };
  using Dereference = std::function<Value(const Value &address, unsigned bytes)>;

  using Invent = std::function<Value(unsigned width)>;

  /// An unknown cell gets an invented value, and keeps it.
  Value load(Terms &terms, uint64_t offset, unsigned bytes, const Invent &invent,
             const Dereference &dereference);
  void store(uint64_t offset, unsigned bytes, const Value &value);
  void refer(uint64_t offset, uint64_t bytes, const Value &address);
  void forget(uint64_t offset, uint64_t bytes);
  void copy(uint64_t offset, Contents &source, uint64_t sourceOffset, uint64_t bytes);

  /// The cells of a range, byte by byte, to compare what two stores left there.
  std::vector<Cell> snapshot(uint64_t offset, uint64_t bytes);
  static bool provablyEqual(const Terms &terms, const Cell &a, const Cell &b);

private:
  void fill(uint64_t offset, uint64_t bytes, const Cell &first);

  Granular<Cell> cells_;
};

} // namespace smemlint::execute
