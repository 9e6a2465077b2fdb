#pragma once

#include "prove/model.h"

namespace smemlint::prove {

using PathId = uint32_t;

/// What a thread carries along a path, besides its registers.
struct State {
  Counters counters{};
  /// By object and offset: the values in local memory that are known, with their sizes.
  std::map<std::pair<uint32_t, int64_t>, std::pair<ExprId, unsigned>> locals;
};

/// Threads on their way to a block.
struct Edge {
  PathId path = 0;
  uint32_t target = 0;
  std::vector<ExprId> values; ///< For the target's phis.
  State state;
};

/// Path conditions, as a tree of literals. Where two paths meet, only what tells them apart
/// chooses between their values.
class Paths {
public:
  explicit Paths(Pool &pool) : pool_(pool), nodes_(1) {}

  static constexpr PathId kRoot = 0;
  PathId extend(PathId path, ExprId literal);
  [[nodiscard]] ExprId conditionOf(PathId path) const { return nodes_[path].condition; }
  /// What a path adds to one of its ancestors.
  ExprId beyond(PathId ancestor, PathId path);
  [[nodiscard]] std::vector<ExprId> literalsOf(PathId path) const;
  [[nodiscard]] PathId commonAncestor(PathId a, PathId b) const;
  /// Of edges that no thread takes two of.
  Edge merge(std::vector<Edge> edges);

private:
  struct Node {
    PathId parent = kRoot;
    uint32_t depth = 0;
    ExprId literal = Pool::kTrue;
    ExprId condition = Pool::kTrue;
  };

  void mergeInto(Edge &into, const Edge &other);

  Pool &pool_;
  std::vector<Node> nodes_;
};

} // namespace smemlint::prove
