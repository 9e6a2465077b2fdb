#include "host/interpreter/memory.h"

#include "host/interpreter/device_facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::host {
namespace {

using program::Op;

constexpr size_t kMaxCells = 384;
constexpr size_t kMaxTableEntries = 48;
/// How many nested choices between pointers an access looks through.
constexpr unsigned kMaxChoiceDepth = 6;
constexpr int64_t kWholeObject = -1;

bool sameRepresentation(const Type &a, const Type &b) {
  return a.bytes == b.bytes && (a.kind == Type::Kind::Float) == (b.kind == Type::Kind::Float);
}

template <typename Cells> auto firstEndingAfter(Cells &cells, int64_t offset) {
  return llvm::partition_point(
      cells, [&](const Cell &cell) { return cell.offset + cell.type->bytes <= offset; });
}

/// Erases the cells that overlap a range, and returns where they were.
Cell *erase(Contents &contents, int64_t offset, int64_t bytes) {
  Cell *first = firstEndingAfter(contents.cells, offset);
  Cell *last = std::find_if(first, contents.cells.end(),
                            [&](const Cell &cell) { return cell.offset >= offset + bytes; });
  return contents.cells.erase(first, last);
}

template <typename Objects> auto position(Objects &heap, TermId object) {
  return llvm::partition_point(heap, [&](const auto &entry) { return entry.first < object; });
}

} // namespace

Contents *Memory::find(const Heap &heap, TermId object) {
  const auto entry = position(heap, object);
  return entry != heap.end() && entry->first == object ? entry->second.get() : nullptr;
}

const Contents &Memory::contentsOf(const Heap &heap, TermId object) const {
  static const Contents kUnknown;
  if (const Contents *written = find(heap, object)) {
    return *written;
  }
  const auto initial = initial_.find(object);
  return initial != initial_.end() ? initial->second : kUnknown;
}

Contents &Memory::writable(Heap &heap, TermId object) {
  auto entry = position(heap, object);
  if (entry == heap.end() || entry->first != object) {
    entry = heap.emplace(entry, object, std::make_shared<Contents>(contentsOf(heap, object)));
  } else if (entry->second.use_count() > 1) {
    entry->second = std::make_shared<Contents>(*entry->second);
  }
  return *entry->second;
}

void Memory::release(Heap &heap, TermId object) {
  if (const auto entry = position(heap, object); entry != heap.end() && entry->first == object) {
    heap.erase(entry);
  }
}

TermId Memory::unknownAt(TermId place, uint32_t generation, const Type &type, Source source) {
  if (type.kind == Type::Kind::Float) {
    return kNothing;
  }
  TermId &known = unknowns_[{place, generation, type.bytes}];
  if (known == kNothing) {
    const std::string_view name = source.suffix.empty() ? source.name : source.suffix;
    source.name = {};
    known = unknownByName(numbers_, terms_, name, type, source);
  } else if (Source *first = terms_.sourceOf(known); first != nullptr && first->origin == nullptr) {
    first->origin = source.origin;
    first->suffix = source.suffix;
  }
  return known;
}

TermId Memory::read(TermId object, const Contents &contents, int64_t offset, const Type &type,
                    const Source &source) {
  const Cell *cell = firstEndingAfter(contents.cells, offset);
  if (cell != contents.cells.end() && cell->offset < offset + type.bytes) {
    const bool exact = cell->offset == offset && sameRepresentation(*cell->type, type);
    return exact ? cell->value : numbers_.fresh(type, {source.origin});
  }
  return contents.zeroed ? numbers_.zero(type)
                         : unknownAt(terms_.add(object, offset), contents.generation, type, source);
}

TermId Memory::load(const Heap &heap, TermId address, const Type &type, const Source &source) {
  const auto [base, offset] = terms_.split(address);
  if (type.kind == Type::Kind::Void || type.kind == Type::Kind::Aggregate) {
    return type.kind == Type::Kind::Void ? kNothing : address;
  }
  if (terms_[base].is(Op::Select) && choiceDepth_ < kMaxChoiceDepth) {
    const llvm::SaveAndRestore deeper(choiceDepth_, choiceDepth_ + 1);
    const auto [condition, a, b] = terms_[base].operands;
    const TermId first = load(heap, terms_.add(a, offset), type, source);
    return terms_.select(condition, first, load(heap, terms_.add(b, offset), type, source));
  }
  if (base == kNothing) {
    return numbers_.fresh(type, {source.origin});
  }
  return terms_.root(base) == base ? read(base, contentsOf(heap, base), offset, type, source)
                                   : readElement(heap, address, type, source);
}

/// A read at an unknown index chooses among the entries of a small table.
TermId Memory::readElement(const Heap &heap, TermId address, const Type &type,
                           const Source &source) {
  const TermId object = terms_.root(address);
  const Contents &contents = contentsOf(heap, object);
  if (contents.cells.empty()) {
    return contents.zeroed ? numbers_.zero(type)
                           : unknownAt(address, contents.generation, type, source);
  }
  const auto [base, offset] = terms_.split(address);
  const Term &sum = terms_[base];
  const Term &scaled = terms_[sum.operands[1]];
  const int64_t stride = scaled.is(Op::Mul) ? terms_.constantOf(scaled.operands[1]).value_or(0) : 0;
  llvm::SmallVector<Cell> entries;
  for (const Cell &cell : contents.cells) {
    if (stride > 0 && (cell.offset - offset) % stride == 0 &&
        sameRepresentation(*cell.type, type)) {
      entries.push_back(cell);
    }
  }
  const bool complete = contents.generation == 0 && !contents.zeroed && terms_.isAddress(object);
  if (!complete || !sum.is(Op::Add) || sum.operands[0] != object || entries.empty() ||
      entries.size() > kMaxTableEntries) {
    return numbers_.fresh(type, {source.origin});
  }
  TermId value = entries.pop_back_val().value;
  for (const Cell &cell : llvm::reverse(entries)) {
    const TermId index = terms_.constant((cell.offset - offset) / stride);
    value = terms_.select(terms_.apply(Op::Eq, scaled.operands[0], index), cell.value, value);
  }
  return value;
}

void Memory::store(Heap &heap, TermId address, const Type &type, TermId value) {
  const auto [base, offset] = terms_.split(address);
  if (terms_[base].is(Op::Select) && choiceDepth_ < kMaxChoiceDepth) {
    const llvm::SaveAndRestore deeper(choiceDepth_, choiceDepth_ + 1);
    const auto [condition, a, b] = terms_[base].operands;
    for (const auto &[side, taken] : {std::pair(a, condition), {b, terms_.negate(condition)}}) {
      const TermId place = terms_.add(side, offset);
      store(heap, place, type, terms_.select(taken, value, load(heap, place, type)));
    }
    return;
  }
  if (terms_.root(base) != base || type.bytes == 0 ||
      contentsOf(heap, base).cells.size() >= kMaxCells) {
    forget(heap, address, kVoidType);
    return;
  }
  Contents &contents = writable(heap, base);
  contents.cells.insert(erase(contents, offset, type.bytes), {offset, &type, value});
}

void Memory::copy(Heap &heap, TermId destination, TermId from, const Type &type,
                  const clang::Stmt *origin) {
  llvm::SmallVector<Cell> cells;
  const auto [base, offset] = terms_.split(from);
  for (const Cell &cell : contentsOf(heap, base).cells) {
    if (type.partial && cell.offset >= offset && cell.offset < offset + type.bytes) {
      cells.push_back({cell.offset - offset, cell.type, cell.value});
    }
  }
  for (const Type::Leaf &leaf : type.leaves) {
    const Source source{.origin = origin, .suffix = leaf.path};
    cells.push_back(
        {leaf.offset, leaf.type, load(heap, terms_.add(from, leaf.offset), *leaf.type, source)});
  }
  if (type.partial || type.kind != Type::Kind::Aggregate) {
    forget(heap, destination, type);
  }
  for (const Cell &cell : cells) {
    store(heap, terms_.add(destination, cell.offset), *cell.type, cell.value);
  }
}

void Memory::zero(Heap &heap, TermId address, const Type &type) {
  if (type.partial) {
    forget(heap, address, type);
    if (terms_.root(address) == address) {
      writable(heap, address).zeroed = true;
    }
  }
  for (const Type::Leaf &leaf : type.leaves) {
    store(heap, terms_.add(address, leaf.offset), *leaf.type, numbers_.zero(*leaf.type));
  }
}

void Memory::forget(Heap &heap, TermId address, const Type &type) {
  const TermId object = terms_.root(address);
  if (terms_[object].is(Op::Select) && choiceDepth_ < kMaxChoiceDepth) {
    const llvm::SaveAndRestore deeper(choiceDepth_, choiceDepth_ + 1);
    forget(heap, terms_[object].operands[1], kVoidType);
    forget(heap, terms_[object].operands[2], kVoidType);
    return;
  }
  const auto [base, offset] = terms_.split(address);
  Contents &contents = writable(heap, object);
  if (base == object && type.kind != Type::Kind::Void) {
    erase(contents, offset, type.bytes);
  } else {
    contents.cells.clear();
  }
  contents.generation = ++generations_;
  contents.zeroed = false;
}

void Memory::forgetReachable(Heap &heap, TermId address) {
  llvm::SmallVector<TermId> pending{address};
  llvm::SmallDenseSet<TermId> seen;
  while (!pending.empty()) {
    const TermId object = terms_.root(pending.pop_back_val());
    if (!seen.insert(object).second || terms_.functionOf(object) != nullptr) {
      continue;
    }
    if (terms_[object].is(Op::Select)) {
      pending.append({terms_[object].operands[1], terms_[object].operands[2]});
      continue;
    }
    const Contents &contents = contentsOf(heap, object);
    for (const Cell &cell : contents.cells) {
      if (cell.type->kind == Type::Kind::Pointer) {
        pending.push_back(cell.value);
      }
    }
    if (terms_.isAddress(object)) {
      forget(heap, object, kVoidType);
    } else if (!contents.cells.empty()) {
      // What was unknown behind a caller's pointer stays the same unknown: sizes seldom change, and
      // scenarios are more plausible while they stay related.
      writable(heap, object).cells.clear();
    }
  }
}

Contents Memory::merge(TermId condition, TermId object, const Contents &a, const Contents &b) {
  Contents merged{.generation = a.generation, .zeroed = a.zeroed && b.zeroed};
  if (a.generation != b.generation || a.zeroed != b.zeroed) {
    merged.generation = ++generations_;
  }
  llvm::SmallVector<Cell> cells;
  std::ranges::merge(a.cells, b.cells, std::back_inserter(cells), {}, &Cell::offset, &Cell::offset);
  int64_t end = INT64_MIN;
  for (Cell cell : cells) {
    if (cell.offset >= end) {
      const TermId first = read(object, a, cell.offset, *cell.type, {});
      cell.value = terms_.select(condition, first, read(object, b, cell.offset, *cell.type, {}));
      merged.cells.push_back(cell);
      end = cell.offset + cell.type->bytes;
    }
  }
  return merged;
}

Heap Memory::merge(TermId condition, const Heap &whenTrue, const Heap &whenFalse) {
  Heap merged;
  merged.reserve(std::max(whenTrue.size(), whenFalse.size()));
  auto a = whenTrue.begin();
  auto b = whenFalse.begin();
  while (a != whenTrue.end() || b != whenFalse.end()) {
    const bool inTrue = a != whenTrue.end() && (b == whenFalse.end() || a->first <= b->first);
    const bool inFalse = b != whenFalse.end() && (a == whenTrue.end() || b->first <= a->first);
    const auto &[object, contents] = inTrue ? *a : *b;
    // An object that only one side has written, and that is no global, was made on that side.
    if (inTrue && inFalse ? a->second == b->second : terms_[object].kind == Term::Kind::Object) {
      merged.emplace_back(object, contents);
    } else {
      merged.emplace_back(
          object, std::make_shared<Contents>(merge(condition, object, contentsOf(whenTrue, object),
                                                   contentsOf(whenFalse, object))));
    }
    a += inTrue ? 1 : 0;
    b += inFalse ? 1 : 0;
  }
  return merged;
}

bool Memory::widen(Heap &heap, const Heap &other, TermId newest, ChangedPlaces &changed) {
  const size_t known = changed.size();
  for (const auto &[object, theirs] : other) {
    if ((object >= newest && terms_.globalOf(object) == nullptr) ||
        find(heap, object) == theirs.get()) {
      continue;
    }
    if (contentsOf(heap, object).generation != theirs->generation &&
        changed.insert({object, kWholeObject}).second) {
      forget(heap, object, kVoidType);
    }
    for (const Cell &cell : theirs->cells) {
      const TermId ours = read(object, contentsOf(heap, object), cell.offset, *cell.type, {});
      if (ours == cell.value || !changed.insert({object, cell.offset}).second) {
        continue;
      }
      store(heap, terms_.add(object, cell.offset), *cell.type, numbers_.fresh(*cell.type));
      if (cell.type->kind == Type::Kind::Pointer && terms_.isAddress(ours) &&
          terms_.root(ours) == terms_.root(cell.value)) {
        // A pointer that walks an object may be used to write any part of it.
        forget(heap, ours, kVoidType);
      }
    }
  }
  return changed.size() != known;
}

} // namespace smemlint::host
