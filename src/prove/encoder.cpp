#include "prove/encoder.h"

#include <algorithm>
#include <utility>

namespace smemlint::prove {
namespace {

constexpr int64_t kMostInstructions = 60'000;
constexpr size_t kNodesPerInstruction = 8;

/// Whether a trip multiplies a value that is not known, as a hash does, so that it soon wraps
/// around.
bool isMixedInto(Pool &pool, ExprId before, ExprId next) {
  constexpr Pool::Marks kFree = kOnStandIns | kOnComputed;
  const ExprId step = pool.subtract(next, before);
  if ((pool.marks(before) & kFree) == 0 || (pool.marks(step) & kFree) == 0) {
    return false;
  }
  const symbolic::Linear sum = pool.linear(next);
  return std::ranges::any_of(sum.terms,
                             [&](const auto &term) {
                               const bool scaled = std::abs(term.second) > 1 ||
                                                   pool.factorsOf(term.first).size() > 1;
                               return scaled &&
                                      std::ranges::count(pool.factorsOf(term.first), before) != 0;
                             }) ||
         ((pool.marks(step) & Pool::kWraps) != 0 && pool.range(next).high > INT32_MAX &&
          pool.range(before).high <= INT32_MAX);
}

} // namespace

Encoder::Encoder(const Graph &graph, const Slice &slice, Pool &pool, Symbols &symbols,
                 symbolic::Solver &solver, unsigned effort)
    : graph_(graph), program_(graph.program), slice_(slice), pool_(pool), symbols_(symbols),
      solver_(solver), paths_(pool), effects_(graph, slice, pool, symbols, paths_, model_),
      at_(effects_.at), incoming_(program_.blocks.size()), rejoining_(program_.blocks.size()),
      liveOut_(program_.loops.size()), work_(kMostInstructions * effort) {}

Model Encoder::encode() {
  findLiveOut();
  model_.visits.resize(program_.blocks.size());
  model_.privateUnknowns.assign(symbols_.thread.begin(), symbols_.thread.end());
  incoming_[0].push_back({.values = std::vector(slice_.blocks[0].phis.size(), kNoExpr)});
  walk(0, program_.blocks.size() - 1);
  if (work_ < 0) {
    model_.abandoned = true;
    model_.unsupported = "more code than the budget allows";
  }
  return std::move(model_);
}

void Encoder::findLiveOut() {
  for (uint32_t index = 0; index < program_.blocks.size(); ++index) {
    const auto use = [&](const Operand &operand, uint32_t block) {
      if (operand.kind != Operand::Kind::Register) {
        return;
      }
      for (uint32_t loop = program_.blocks[graph_.definition(operand.index).block].loop;
           loop != kNone && !graph_.inLoop(block, loop); loop = program_.loops[loop].parent) {
        liveOut_[loop].push_back(operand.index);
      }
    };
    for (const Phi *phi : slice_.blocks[index].phis) {
      for (const Phi::Incoming &incoming : phi->incoming) {
        use(incoming.value, incoming.block);
      }
    }
    for (const uint32_t id : slice_.blocks[index].instructions) {
      for (const Operand &operand : program_.instructions[id].operands) {
        use(operand, index);
      }
      for (const Subscript &subscript : program_.instructions[id].subscripts) {
        use(subscript.index, index);
      }
    }
    use(program_.blocks[index].condition, index);
  }
  for (std::vector<uint32_t> &registers : liveOut_) {
    std::ranges::sort(registers);
    registers.erase(std::ranges::unique(registers).begin(), registers.end());
  }
}

void Encoder::walk(uint32_t first, uint32_t last) {
  for (uint32_t index = first; index <= last; ++index) {
    const uint32_t loop = program_.blocks[index].loop;
    if (incoming_[index].empty() || work_ < 0) {
      incoming_[index].clear();
      rejoining_[index].clear();
    } else if (loop != round_.loop && program_.loops[loop].header == index) {
      runLoop(loop);
      index = program_.loops[loop].latch;
    } else {
      runBlock(index);
    }
  }
}

Edge Encoder::arrive(uint32_t index) {
  PathId ancestor = incoming_[index].front().path;
  for (const Edge &edge : incoming_[index]) {
    ancestor = paths_.commonAncestor(ancestor, edge.path);
  }
  Edge edge = paths_.merge(std::exchange(incoming_[index], {}));
  for (const PathId whole : std::exchange(rejoining_[index], {})) {
    if (paths_.commonAncestor(whole, ancestor) == whole) {
      edge.path = paths_.commonAncestor(edge.path, whole);
    }
  }
  return edge;
}

void Encoder::runBlock(uint32_t index) {
  Edge edge = arrive(index);
  const Slice::BlockPart &part = slice_.blocks[index];
  for (size_t at = 0; at < part.phis.size(); ++at) {
    effects_.registers[part.phis[at]->result] = edge.values[at];
  }
  at_.path = edge.path;
  at_.state = std::move(edge.state);
  if (!at_.probing) {
    model_.visits[index].push_back(paths_.conditionOf(at_.path));
  }
  const size_t nodes = pool_.size();
  for (const uint32_t id : part.instructions) {
    effects_.apply(id);
  }
  work_ -= static_cast<int64_t>(
      1 + std::max(part.instructions.size(), (pool_.size() - nodes) / kNodesPerInstruction));

  const Block &block = program_.blocks[index];
  if (block.exit == Block::Exit::Jump) {
    send(index, block.target, at_.path);
  } else if (block.exit == Block::Exit::Trap && !at_.probing) {
    model_.assertions.push_back(pool_.negate(paths_.conditionOf(at_.path)));
  } else if (block.exit == Block::Exit::Branch && part.branchMatters) {
    branch(index);
  } else if (block.exit == Block::Exit::Branch) {
    if (!at_.probing && (graph_.side(index, true).returns || graph_.side(index, false).returns)) {
      model_.returns.emplace_back(paths_.conditionOf(at_.path), at_.state.counters[kPhase]);
    }
    if (block.join != kNone) {
      send(index, block.join, at_.path);
    }
  }
}

void Encoder::branch(uint32_t index) {
  const Block &block = program_.blocks[index];
  ExprId condition = pool_.truth(effects_.read(block.condition, 1));
  const PathId path = at_.path;
  // An input that fails an assertion is no input of the kernel's.
  if (const bool traps = graph_.side(index, true).onlyTraps;
      traps != graph_.side(index, false).onlyTraps) {
    const ExprId holds = traps ? pool_.negate(condition) : condition;
    if (!at_.probing) {
      model_.assertions.push_back(pool_.implies(paths_.conditionOf(path), holds));
    }
    condition = traps ? Pool::kFalse : Pool::kTrue;
  } else if (pool_.is(condition, Op::SLe)) {
    const Range range = pool_.rangeWhere(paths_.conditionOf(path), pool_[condition].operands[0]);
    const int64_t bound = *pool_.constantOf(pool_[condition].operands[1]);
    condition = range.high <= bound ? Pool::kTrue : range.low > bound ? Pool::kFalse : condition;
  }
  if (block.join != kNone && block.join > index &&
      (block.loop == kNone || graph_.inLoop(block.join, block.loop))) {
    rejoining_[block.join].push_back(path);
  }
  for (const auto &[literal, target] :
       {std::pair(condition, block.target), std::pair(pool_.negate(condition), block.otherwise)}) {
    if (pool_.both(paths_.conditionOf(path), literal) != Pool::kFalse) {
      send(index, target, paths_.extend(path, literal));
    }
  }
}

void Encoder::send(uint32_t from, uint32_t target, PathId path) {
  Edge edge{path, target, {}, at_.state};
  for (const Phi *phi : slice_.blocks[target].phis) {
    const auto found = std::ranges::find(phi->incoming, from, &Phi::Incoming::block);
    const bool defined =
        found != phi->incoming.end() && found->value.kind != Operand::Kind::Undefined;
    const ExprId value = defined ? effects_.read(found->value, phi->width) : Pool::kFalse;
    const bool hashes =
        target <= from && isMixedInto(pool_, effects_.registers[phi->result], value);
    edge.values.push_back(hashes ? symbolic::wrapTo(pool_, value, phi->width) : value);
  }
  route(std::move(edge));
}

void Encoder::route(Edge edge) {
  if (round_.loop == kNone || (graph_.inLoop(edge.target, round_.loop) &&
                               edge.target != program_.loops[round_.loop].header)) {
    incoming_[edge.target].push_back(std::move(edge));
  } else if (graph_.inLoop(edge.target, round_.loop)) {
    round_.repeat = round_.repeat ? paths_.merge({std::move(*round_.repeat), std::move(edge)})
                                  : std::move(edge);
  } else {
    Exit &exit = round_.exits.emplace_back(Exit{std::move(edge)});
    for (const uint32_t reg : liveOut_[round_.loop]) {
      exit.liveOut.push_back(effects_.registers[reg]);
    }
  }
}

Encoder::Round Encoder::runTrip(uint32_t loop, Edge entry) {
  Round outer = std::exchange(round_, {loop});
  for (const uint32_t reg : liveOut_[loop]) {
    effects_.registers[reg] = kNoExpr;
  }
  const Loop &blocks = program_.loops[loop];
  incoming_[blocks.header].push_back(std::move(entry));
  walk(blocks.header, blocks.latch);
  return std::exchange(round_, std::move(outer));
}

} // namespace smemlint::prove
