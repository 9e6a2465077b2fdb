#pragma once

#include "host/interpreter/numbers.h"

#include <llvm/ADT/SmallVector.h>

#include <map>
#include <memory>

namespace smemlint::host {

struct Cell {
  int64_t offset = 0;
  const Type *type = nullptr;
  TermId value = kNothing;

  bool operator==(const Cell &) const = default;
};

/// What one object holds. Outside its cells it holds zeros, or unknowns that keep their identity
/// for as long as its generation stays the same.
struct Contents {
  llvm::SmallVector<Cell, 3> cells; ///< By offset.
  uint32_t generation = 0;
  bool zeroed = false;
  bool given = false; ///< The program's input was read into it.
};

/// The objects that a path has written, by address. Paths share contents until they write.
using Heap = std::vector<std::pair<TermId, std::shared_ptr<Contents>>>;

/// A scalar that a loop changes, and the unknown that stands for it.
struct Change {
  const Type *type = nullptr;
  TermId before = kNothing;
  TermId unknown = kNothing;
};

/// By object and offset. An object that changes as a whole has an entry without a type.
using Changes = std::map<std::pair<TermId, int64_t>, Change>;

/// Reads and writes Heaps. Two unknown pointers are taken not to alias.
class Memory {
public:
  Memory(Terms &terms, Numbers &numbers) : terms_(terms), numbers_(numbers) {}

  TermId load(const Heap &heap, TermId address, const Type &type, const Source &source = {});
  void store(Heap &heap, TermId address, const Type &type, TermId value);
  void copy(Heap &heap, TermId destination, TermId from, const Type &type,
            const clang::Stmt *origin);
  void zero(Heap &heap, TermId address, const Type &type);
  /// Makes an object of that type unknown; for the void type, all of the object around it.
  void forget(Heap &heap, TermId address, const Type &type, Origin origin = Origin::Opaque);
  /// Forgets that object, and all that unknown code can reach from it.
  void forgetReachable(Heap &heap, TermId address, const Type &type, Origin origin);
  /// The objects that an address may point into.
  llvm::SmallVector<TermId> objectsOf(TermId address);
  /// The objects and functions that the pointers in that object lead to, directly or not.
  llvm::SmallVector<TermId> reachable(const Heap &heap, TermId address, const Type &type);
  /// A new object, which holds `contents`.
  TermId allocate(Heap &heap, Contents contents);
  static void release(Heap &heap, TermId object);

  /// Sets what an object holds on paths that have not written it.
  void setInitial(TermId object, Contents contents) { initial_[object] = std::move(contents); }
  void clearInitial() { initial_.clear(); }
  [[nodiscard]] bool hasInitial(TermId object) const { return initial_.contains(object); }
  [[nodiscard]] const Contents &contentsOf(const Heap &heap, TermId object) const;
  /// The scalars of an object, with offsets from its start: its leaves, and all that was stored.
  llvm::SmallVector<Cell> scalarsOf(const Heap &heap, TermId address, const Type &type,
                                    const Source &source);
  /// Where the unknowns come from that lie at an address.
  Origin originOf(const Heap &heap, TermId address);

  Heap merge(TermId condition, const Heap &whenTrue, const Heap &whenFalse);
  /// Makes unknown in `heap` what differs in `other`, among the objects older than `newest`.
  /// Returns whether any such place was not yet among `changes`.
  bool widen(Heap &heap, const Heap &other, TermId newest, Changes &changes);

private:
  static Contents *find(const Heap &heap, TermId object);
  Contents &writable(Heap &heap, TermId object);
  TermId read(TermId object, const Contents &contents, int64_t offset, const Type &type,
              const Source &source);
  TermId readElement(const Heap &heap, TermId address, const Type &type, const Source &source);
  Origin originOf(TermId object, const Contents &contents);
  TermId unknownAt(TermId place, const Contents &contents, const Type &type, Source source);
  void widen(Heap &heap, TermId object, const Cell &changed, Change &change);
  Contents merge(TermId condition, TermId object, const Contents &a, const Contents &b);

  Terms &terms_;
  Numbers &numbers_;
  llvm::DenseMap<TermId, Contents> initial_;
  llvm::DenseMap<std::tuple<TermId, uint32_t, uint32_t>, TermId> unknowns_;
  uint32_t generations_ = 0;
  unsigned choiceDepth_ = 0;
};

} // namespace smemlint::host
