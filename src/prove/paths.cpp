#include "prove/paths.h"

namespace smemlint::prove {

PathId Paths::extend(PathId path, ExprId literal) {
  if (literal == Pool::kTrue) {
    return path;
  }
  nodes_.push_back(
      {path, nodes_[path].depth + 1, literal, pool_.both(nodes_[path].condition, literal)});
  return nodes_.size() - 1;
}

ExprId Paths::beyond(PathId ancestor, PathId path) {
  ExprId all = Pool::kTrue;
  for (; path != ancestor && path != kRoot; path = nodes_[path].parent) {
    all = pool_.both(all, nodes_[path].literal);
  }
  return all;
}

std::vector<ExprId> Paths::literalsOf(PathId path) const {
  std::vector<ExprId> literals;
  for (; path != kRoot; path = nodes_[path].parent) {
    literals.push_back(nodes_[path].literal);
  }
  return literals;
}

PathId Paths::commonAncestor(PathId a, PathId b) const {
  while (a != b) {
    PathId &deeper = nodes_[a].depth >= nodes_[b].depth ? a : b;
    deeper = nodes_[deeper].parent;
  }
  return a;
}

void Paths::mergeInto(Edge &into, const Edge &other) {
  const PathId ancestor = commonAncestor(into.path, other.path);
  const ExprId first = beyond(ancestor, into.path);
  const ExprId second = beyond(ancestor, other.path);
  const auto choose = [&](ExprId &a, ExprId b) {
    a = a == kNoExpr ? b : b == kNoExpr ? a : pool_.select(first, a, b);
  };
  for (size_t index = 0; index < into.values.size(); ++index) {
    choose(into.values[index], other.values[index]);
  }
  for (size_t index = 0; index < kCounters; ++index) {
    choose(into.state.counters[index], other.state.counters[index]);
  }
  std::erase_if(into.state.locals, [&](const auto &entry) {
    const auto same = other.state.locals.find(entry.first);
    return same == other.state.locals.end() || same->second.second != entry.second.second;
  });
  for (auto &[place, cell] : into.state.locals) {
    choose(cell.first, other.state.locals.at(place).first);
  }
  into.path = extend(ancestor, pool_.either(first, second));
}

/// The paths that parted last meet first, so that their conditions cancel.
Edge Paths::merge(std::vector<Edge> edges) {
  constexpr size_t kMostCompared = 12;
  while (edges.size() > 1) {
    std::pair<size_t, size_t> best{edges.size() - 2, edges.size() - 1};
    const auto depthOf = [&](size_t a, size_t b) {
      return nodes_[commonAncestor(edges[a].path, edges[b].path)].depth;
    };
    for (size_t b = 1; b < edges.size() && edges.size() <= kMostCompared; ++b) {
      for (size_t a = 0; a < b; ++a) {
        best = depthOf(a, b) > depthOf(best.first, best.second) ? std::pair(a, b) : best;
      }
    }
    mergeInto(edges[best.first], edges[best.second]);
    edges.erase(edges.begin() + static_cast<ptrdiff_t>(best.second));
  }
  return std::move(edges.front());
}

} // namespace smemlint::prove
