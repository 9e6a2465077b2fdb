#include "execute/memory/contents.h"

#include <algorithm>

namespace smemlint::execute {

using program::Op;
using Kind = Contents::Cell::Kind;

namespace {

uint8_t widthOf(unsigned bytes) { return static_cast<uint8_t>(bytes * 8); }

/// How many of the cells, from the first on, are consecutive parts of one thing.
size_t runLength(std::span<const Contents::Cell> cells, unsigned granule) {
  const Contents::Cell &first = cells.front();
  size_t count = 1;
  while (count < cells.size() && cells[count].kind == first.kind &&
         (first.kind == Kind::Unknown || (cells[count].value.sameAs(first.value) &&
                                          cells[count].start == first.start + count * granule))) {
    ++count;
  }
  return count;
}

Value extract(Terms &terms, const Contents::Cell &cell, unsigned bytes) {
  if (bytes == cell.bytes) {
    return cell.value;
  }
  const uint8_t width = widthOf(cell.bytes);
  const Value shifted = terms.apply({Op::LShr, width}, cell.value, {cell.start * 8});
  return terms.apply({Op::Trunc, widthOf(bytes), width}, shifted);
}

} // namespace

Value Contents::load(Terms &terms, uint64_t offset, unsigned bytes, const Invent &invent,
                     const Dereference &dereference) {
  const std::span<Cell> cells = cells_.cover(offset, bytes);
  const unsigned granule = cells_.granule();
  Value whole;
  for (size_t index = 0; index < cells.size();) {
    const size_t count = runLength(cells.subspan(index), granule);
    const auto partBytes = static_cast<unsigned>(count * granule);
    if (cells[index].kind == Kind::Unknown) {
      const Cell fresh{invent(widthOf(partBytes)), 0, static_cast<uint8_t>(partBytes), Kind::Value};
      for (size_t part = 0; part < count; ++part) {
        cells[index + part] = fresh.at(part * granule);
      }
    }
    const Cell &cell = cells[index];
    const Value part = cell.kind == Kind::Reference
                           ? dereference(cell.value.plus(cell.start), partBytes)
                           : extract(terms, cell, partBytes);
    if (partBytes == bytes) {
      return part;
    }
    const uint8_t width = widthOf(bytes);
    const Value widened = terms.apply({Op::ZExt, width, widthOf(partBytes)}, part);
    whole = terms.apply({Op::Or, width}, whole,
                        terms.apply({Op::Shl, width}, widened, {index * granule * 8}));
    index += count;
  }
  return whole;
}

void Contents::fill(uint64_t offset, uint64_t bytes, const Cell &first) {
  unsigned byte = 0;
  for (Cell &cell : cells_.cover(offset, bytes)) {
    cell = first.at(byte);
    byte += cells_.granule();
  }
}

void Contents::store(uint64_t offset, unsigned bytes, const Value &value) {
  fill(offset, bytes, {value, 0, static_cast<uint8_t>(bytes), Kind::Value});
}

void Contents::refer(uint64_t offset, uint64_t bytes, const Value &address) {
  fill(offset, bytes, {address, 0, 0, Kind::Reference});
}

void Contents::forget(uint64_t offset, uint64_t bytes) { fill(offset, bytes, {}); }

void Contents::copy(uint64_t offset, Contents &source, uint64_t sourceOffset, uint64_t bytes) {
  source.cells_.cover(sourceOffset, bytes);
  cells_.refine(std::countr_zero(source.cells_.granule()));
  cells_.cover(offset, bytes);
  source.cells_.refine(std::countr_zero(cells_.granule()));
  const std::span<Cell> from = source.cells_.cover(sourceOffset, bytes);
  const std::vector<Cell> copied(from.begin(), from.end());
  std::ranges::copy(copied, cells_.cover(offset, bytes).begin());
}

std::vector<Contents::Cell> Contents::snapshot(uint64_t offset, uint64_t bytes) {
  std::vector<Cell> result;
  for (const Cell &cell : cells_.cover(offset, bytes)) {
    for (unsigned byte = 0; byte < cells_.granule(); ++byte) {
      result.push_back(cell.at(byte));
    }
  }
  return result;
}

bool Contents::provablyEqual(const Terms &terms, const Cell &a, const Cell &b) {
  if (a.kind != b.kind || a.kind == Kind::Unknown) {
    return false;
  }
  const Value first = terms.fold(a.value);
  const Value second = terms.fold(b.value);
  if (a.kind == Kind::Reference) {
    return first.plus(a.start).sameAs(second.plus(b.start));
  }
  if (first.term == 0 && second.term == 0) {
    return static_cast<uint8_t>(first.bits >> (a.start * 8)) ==
           static_cast<uint8_t>(second.bits >> (b.start * 8));
  }
  return first.sameAs(second) && a.start == b.start;
}

} // namespace smemlint::execute
