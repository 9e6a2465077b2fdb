#include "host/interpreter/memory.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::host {
namespace {

using program::Op;

constexpr size_t kMaxCells = 1024;
constexpr size_t kMaxTableEntries = 128;
/// A part of an object with up to this many scalars is forgotten without disturbing the rest.
constexpr size_t kMaxForgottenLeaves = 32;
/// How many nested choices between pointers an access looks through.
constexpr unsigned kMaxChoiceDepth = 6;
constexpr int64_t kWholeObject = INT64_MIN;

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

TermId Memory::allocate(Heap &heap, Contents contents) {
  const TermId object = terms_.object();
  writable(heap, object) = std::move(contents);
  return object;
}

Origin Memory::originOf(TermId object, const Contents &contents) {
  if (const Source *source = terms_.sourceOf(object); source != nullptr && !contents.given) {
    return source->origin;
  }
  // A library's variables, such as `optarg` and `std::cin`, deliver input.
  const Global *global = terms_.globalOf(object);
  if (contents.given || (global != nullptr && global->library)) {
    return Origin::Input;
  }
  const Term &term = terms_[object];
  return term.role == Term::Role::Object ? static_cast<Origin>(term.value) : Origin::Opaque;
}

Origin Memory::originOf(const Heap &heap, TermId address) {
  const TermId object = terms_.root(address);
  return originOf(object, contentsOf(heap, object));
}

TermId Memory::unknownAt(TermId place, const Contents &contents, const Type &type, Source source) {
  if (type.kind == Type::Kind::Float) {
    return kNothing;
  }
  const uint32_t representation = type.kind == Type::Kind::Pointer ? 0 : type.bytes;
  TermId &known = unknowns_[{place, contents.generation, representation}];
  if (known == kNothing) {
    const TermId object = terms_.root(place);
    source.name = {};
    source.origin = originOf(object, contents);
    source.persistent = terms_.globalOf(object) != nullptr;
    known = numbers_.fresh(type, source);
  } else if (Source *first = terms_.sourceOf(known);
             first != nullptr && first->expression == nullptr) {
    first->expression = source.expression;
    first->suffix = source.suffix;
  }
  return known;
}

TermId Memory::read(TermId object, const Contents &contents, int64_t offset, const Type &type,
                    const Source &source) {
  const Cell *cell = firstEndingAfter(contents.cells, offset);
  if (cell != contents.cells.end() && cell->offset < offset + type.bytes) {
    const bool exact = cell->offset == offset && sameRepresentation(*cell->type, type);
    return exact ? cell->value : numbers_.fresh(type, {source.expression});
  }
  return contents.zeroed ? numbers_.zero(type)
                         : unknownAt(terms_.add(object, offset), contents, type, source);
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
  if (base == kNothing || terms_[terms_.root(base)].is(Op::Select)) {
    return numbers_.fresh(type, {source.expression});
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
    return contents.zeroed ? numbers_.zero(type) : unknownAt(address, contents, type, source);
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
    return numbers_.fresh(type, {source.expression});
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
  if (terms_.root(base) != base || terms_[base].is(Op::Select) || type.bytes == 0 ||
      contentsOf(heap, base).cells.size() >= kMaxCells) {
    forget(heap, address, kVoidType);
    return;
  }
  Contents &contents = writable(heap, base);
  contents.cells.insert(erase(contents, offset, type.bytes), {offset, &type, value});
}

llvm::SmallVector<Cell> Memory::scalarsOf(const Heap &heap, TermId address, const Type &type,
                                          const Source &source) {
  llvm::SmallVector<Cell> cells;
  for (const Type::Leaf &leaf : type.leaves) {
    Source named = source;
    named.suffix = leaf.path;
    cells.push_back(
        {leaf.offset, leaf.type, load(heap, terms_.add(address, leaf.offset), *leaf.type, named)});
  }
  if (!type.partial) {
    return cells;
  }
  const auto [base, offset] = terms_.split(address);
  for (const Cell &cell : contentsOf(heap, base).cells) {
    const int64_t at = cell.offset - offset;
    if (at >= 0 && at + cell.type->bytes <= type.bytes &&
        llvm::none_of(type.leaves, [&](const Type::Leaf &leaf) { return leaf.offset == at; })) {
      cells.push_back({at, cell.type, cell.value});
    }
  }
  return cells;
}

void Memory::copy(Heap &heap, TermId destination, TermId from, const Type &type,
                  const clang::Stmt *origin) {
  const llvm::SmallVector<Cell> cells = scalarsOf(heap, from, type, {origin});
  if (type.partial || type.kind != Type::Kind::Aggregate) {
    forget(heap, destination, type, originOf(heap, from));
  }
  for (const Cell &cell : cells) {
    store(heap, terms_.add(destination, cell.offset), *cell.type, cell.value);
  }
}

void Memory::zero(Heap &heap, TermId address, const Type &type) {
  if (type.partial) {
    forget(heap, address, type);
    if (terms_[address].role >= Term::Role::Object) {
      writable(heap, address).zeroed = true;
    }
  }
  for (const Type::Leaf &leaf : type.leaves) {
    store(heap, terms_.add(address, leaf.offset), *leaf.type, numbers_.zero(*leaf.type));
  }
}

llvm::SmallVector<TermId> Memory::objectsOf(TermId address) {
  llvm::SmallVector<TermId> objects;
  llvm::SmallVector<TermId> pending{address};
  llvm::SmallDenseSet<TermId> seen;
  while (!pending.empty()) {
    const TermId object = terms_.root(pending.pop_back_val());
    const Term &term = terms_[object];
    if (!seen.insert(object).second) {
      continue;
    }
    if (term.is(Op::Select)) {
      pending.append({term.operands[1], term.operands[2]});
    } else if (term.role != Term::Role::None) {
      objects.push_back(object);
    }
  }
  return objects;
}

void Memory::forget(Heap &heap, TermId address, const Type &type, Origin origin) {
  const auto [base, offset] = terms_.split(address);
  for (const TermId object : objectsOf(address)) {
    if (terms_.functionOf(object) != nullptr) {
      continue;
    }
    const bool part = object == base && type.kind != Type::Kind::Void;
    const bool inUse = terms_[object].role != Term::Role::Object || find(heap, object) != nullptr;
    Contents &contents = writable(heap, object);
    contents.given = origin == Origin::Input || (part && contents.given);
    if (part && inUse && !type.partial && type.leaves.size() <= kMaxForgottenLeaves) {
      const Source source{.origin = originOf(object, {.given = origin == Origin::Input})};
      if (type.kind != Type::Kind::Aggregate) {
        store(heap, address, type, numbers_.fresh(type, source));
      }
      for (const Type::Leaf &leaf : type.leaves) {
        store(heap, terms_.add(address, leaf.offset), *leaf.type,
              numbers_.fresh(*leaf.type, source));
      }
      continue;
    }
    if (part) {
      erase(contents, offset, type.bytes);
    } else {
      contents.cells.clear();
    }
    contents.generation = ++generations_;
    contents.zeroed = false;
  }
}

llvm::SmallVector<TermId> Memory::reachable(const Heap &heap, TermId address, const Type &type) {
  llvm::SmallVector<TermId> found;
  llvm::SmallDenseSet<TermId> seen;
  const auto follow = [&](TermId object, int64_t begin, int64_t end) {
    for (const Cell &cell : contentsOf(heap, object).cells) {
      if (cell.type->kind == Type::Kind::Pointer && cell.offset >= begin && cell.offset < end) {
        llvm::copy_if(objectsOf(cell.value), std::back_inserter(found),
                      [&](TermId target) { return seen.insert(target).second; });
      }
    }
  };
  const auto [base, offset] = terms_.split(address);
  for (const TermId object : objectsOf(address)) {
    const bool part = object == base && type.kind != Type::Kind::Void;
    follow(object, part ? offset : INT64_MIN, part ? offset + type.bytes : INT64_MAX);
  }
  for (size_t index = 0; index < found.size(); ++index) {
    follow(found[index], INT64_MIN, INT64_MAX);
  }
  return found;
}

void Memory::forgetReachable(Heap &heap, TermId address, const Type &type, Origin origin) {
  for (const TermId object : reachable(heap, address, type)) {
    forget(heap, object, kVoidType, origin);
  }
  forget(heap, address, type, origin);
}

Contents Memory::merge(TermId condition, TermId object, const Contents &a, const Contents &b) {
  Contents merged{
      .generation = a.generation, .zeroed = a.zeroed && b.zeroed, .given = a.given || b.given};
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
    if (inTrue && inFalse ? a->second == b->second
                          : terms_[object].role == Term::Role::Object && !hasInitial(object)) {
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

void Memory::widen(Heap &heap, TermId object, const Cell &changed, Change &change) {
  const TermId address = terms_.add(object, changed.offset);
  const Type &type = *changed.type;
  // As in a loop over options, which may store any number that it is given.
  const auto [older, newer] = std::minmax(change.before, changed.value);
  const bool given =
      type.isInteger() && llvm::any_of(objectsOf(newer), [&](TermId choice) {
        const Source *source = terms_.sourceOf(choice);
        return source != nullptr && source->origin == Origin::Input && choice > older;
      });
  change.unknown = numbers_.fresh(type, {.origin = given ? Origin::Input : Origin::Opaque});
  if (Source *source = terms_.sourceOf(change.unknown); type.kind == Type::Kind::Signed) {
    source->min = std::min(source->min, terms_.constantOf(change.before).value_or(0));
  }
  store(heap, address, type, change.unknown);
  if (type.kind == Type::Kind::Pointer) {
    // Stores through the unknown would miss what it points to.
    for (const TermId pointer : {change.before, changed.value}) {
      forget(heap, pointer, kVoidType, originOf(heap, pointer));
    }
  }
}

bool Memory::widen(Heap &heap, const Heap &other, TermId newest, Changes &changes) {
  const size_t known = changes.size();
  for (const auto &[object, theirs] : other) {
    const bool lasts = object < newest || terms_[object].role > Term::Role::Object;
    if (!lasts || find(heap, object) == theirs.get()) {
      continue;
    }
    if (contentsOf(heap, object).generation != theirs->generation &&
        changes.try_emplace({object, kWholeObject}).second) {
      forget(heap, object, kVoidType, originOf(object, *theirs));
    }
    for (const Cell &cell : theirs->cells) {
      const TermId ours = read(object, contentsOf(heap, object), cell.offset, *cell.type, {});
      if (ours == cell.value) {
        continue;
      }
      if (const auto [entry, added] = changes.try_emplace({object, cell.offset}, cell.type, ours);
          added) {
        widen(heap, object, cell, entry->second);
      }
    }
  }
  return changes.size() != known;
}

} // namespace smemlint::host
