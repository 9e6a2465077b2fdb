#include "host/interpreter/sightings.h"

#include "smemlint/program/arithmetic.h"
#include "smemlint/symbolic/expressions.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::host {

using namespace symbolic;
namespace {

using program::Op;

constexpr size_t kMaxSightings = 24;
constexpr size_t kMaxAlike = 4;
constexpr size_t kMaxCallsOfOneFunction = 8;
/// A value or a guard with more terms than this says little, and would slow every scenario.
constexpr size_t kMaxTerms = 1200;
constexpr size_t kMaxGuardTerms = 300;
constexpr size_t kMaxNameLength = 48;

bool sameArguments(const std::vector<Argument> &a, const std::vector<Argument> &b) {
  return std::ranges::equal(a, b, [](const Argument &x, const Argument &y) {
    return std::tie(x.parameter, x.offset, x.value) == std::tie(y.parameter, y.offset, y.value);
  });
}

bool sameFacts(const Launch &a, const Launch &b) {
  const auto sameExpr = [](const Expr &x, const Expr &y) {
    return std::tie(x.kind, x.op, x.value, x.operands) ==
           std::tie(y.kind, y.op, y.value, y.operands);
  };
  const bool samePlace = a.location == b.location || (!a.callers.empty() && a.callers == b.callers);
  return samePlace && sameArguments(a.arguments, b.arguments) &&
         std::tie(a.grid, a.block, a.cluster, a.dynamicBytes, a.optInBytes, a.guards) ==
             std::tie(b.grid, b.block, b.cluster, b.dynamicBytes, b.optInBytes, b.guards) &&
         std::ranges::equal(a.expressions, b.expressions, sameExpr);
}

/// Turns one Sighting into a Launch.
class Summary {
public:
  Summary(Terms &terms, const HostCode &code) : terms_(terms), code_(code) {}

  Launch build(const Sighting &sighting, bool optedIn) {
    describePlace(sighting);
    for (const TermId guard : sighting.guards) {
      assume(guard);
    }
    for (unsigned axis = 0; axis < 3; ++axis) {
      launch_.block[axis] = emitValue(sighting.block[axis]);
    }
    launch_.dynamicBytes = emitValue(sighting.dynamicBytes);
    for (unsigned axis = 0; axis < 3; ++axis) {
      launch_.grid[axis] = emitValue(sighting.grid[axis]);
      if (sighting.cluster[axis] != kNothing) {
        launch_.cluster[axis] = emitValue(sighting.cluster[axis]);
      }
    }
    if (optedIn) {
      const TermId limit = withoutZeros(simplify(sighting.optInBytes));
      launch_.optInBytes = emitValue(terms_.constantOf(limit) == 0 ? kNothing : limit);
    }
    emitArguments(sighting.arguments);
    emitGuards();
    return std::move(launch_);
  }

private:
  struct Extent {
    size_t terms = 0;
    std::vector<TermId> unknowns;
  };

  void describePlace(const Sighting &sighting) {
    LaunchSite site = code_.siteOf(sighting.site);
    launch_.location = std::move(site.location);
    launch_.blockSpelling = std::move(site.block);
    launch_.bytesSpelling = std::move(site.bytes);
    launch_.reached = sighting.reached;
    if (site.expansion.line != 0) {
      launch_.callers.push_back(std::move(site.expansion));
    }
    for (const clang::Stmt *caller : sighting.callers) {
      launch_.callers.push_back(code_.locationOf(caller));
    }
  }

  /// Notes a guard, and what it fixes: in `case 256:` the value is a constant.
  void assume(TermId guard) {
    const Term &term = terms_[guard];
    if (term.is(Op::And)) {
      assume(term.operands[0]);
      assume(term.operands[1]);
      return;
    }
    if (term.kind == Term::Kind::Constant ||
        !facts_.try_emplace(guard, terms_.constant(1)).second) {
      return;
    }
    facts_.try_emplace(terms_.negate(guard), terms_.constant(0));
    if (term.is(Op::Eq) && terms_.constantOf(term.operands[1])) {
      facts_.try_emplace(term.operands[0], term.operands[1]);
    } else if (term.is(Op::Eq)) {
      const auto [older, newer] = std::minmax(term.operands[0], term.operands[1]);
      if (!define(newer, older)) {
        define(older, newer);
      }
    }
    guards_.push_back(guard);
  }

  /// Replaces an unknown by what it equals, so that scenarios need not search for a match.
  bool define(TermId unknown, TermId value) {
    if (!isPlainUnknown(unknown) || facts_.contains(unknown)) {
      return false;
    }
    const TermId simple = simplify(value);
    const Extent extent = measure(simple);
    simplified_.clear();
    return extent.terms <= kMaxGuardTerms && !llvm::is_contained(extent.unknowns, unknown) &&
           facts_.try_emplace(unknown, simple).second;
  }

  bool isPlainUnknown(TermId id) {
    const Source *source = terms_.sourceOf(id);
    return source != nullptr && source->max == INT32_MAX;
  }

  /// Whether an unknown that occurs nowhere else can always make a guard hold.
  bool isVacuous(TermId guard, llvm::function_ref<bool(TermId)> isPrivate) {
    const Term &term = terms_[guard];
    const auto [a, b, unused] = term.operands;
    if (term.is(Op::Or) && term.boolean) {
      return isVacuous(a, isPrivate) || isVacuous(b, isPrivate);
    }
    if (term.kind != Term::Kind::Apply || !program::isIntegerComparison(term.op)) {
      return isPrivate(guard);
    }
    return (isPrivate(a) && (isPlainUnknown(a) || terms_.constantOf(b))) ||
           (isPrivate(b) && isPlainUnknown(b));
  }

  TermId simplify(TermId id) {
    if (const TermId fact = facts_.lookup(id)) {
      return simplify(fact);
    }
    return simplifyOperands(id);
  }

  TermId simplifyOperands(TermId id) {
    const Term &term = terms_[id];
    if (term.kind != Term::Kind::Apply) {
      return terms_.isAddress(id) ? terms_.constant(1) : id;
    }
    if (const TermId done = simplified_.lookup(id)) {
      return done;
    }
    const TermId a = simplify(term.operands[0]);
    TermId result = kNothing;
    if (term.op != Op::Select) {
      result = terms_.apply(term.op, a, simplify(term.operands[1]));
    } else if (const std::optional<int64_t> taken = terms_.constantOf(a)) {
      result = simplify(term.operands[*taken != 0 ? 1 : 2]);
    } else {
      const TermId b = simplify(term.operands[1]);
      result = terms_.select(a, b, simplify(term.operands[2]));
    }
    return simplified_[id] = result;
  }

  /// A guard that fixes a compound value still constrains the unknowns in it.
  TermId simplifyGuard(TermId guard) {
    const Term &term = terms_[guard];
    if (term.is(Op::Eq) && terms_[term.operands[0]].kind == Term::Kind::Apply) {
      const TermId left = simplifyOperands(term.operands[0]);
      return terms_.apply(Op::Eq, left, simplify(term.operands[1]));
    }
    return term.kind == Term::Kind::Apply ? simplifyOperands(guard) : terms_.constant(1);
  }

  /// A limit that is raised on some paths only is taken to be raised on those that need it.
  TermId withoutZeros(TermId limit) {
    while (terms_[limit].is(Op::Select)) {
      const auto [condition, a, b] = terms_[limit].operands;
      if (terms_.constantOf(a) != 0 && terms_.constantOf(b) != 0) {
        break;
      }
      limit = terms_.constantOf(a) == 0 ? b : a;
    }
    return limit;
  }

  Extent measure(TermId root) const {
    Extent extent;
    llvm::SmallDenseSet<TermId, 32> seen;
    llvm::SmallVector<TermId> pending{root};
    while (!pending.empty() && extent.terms <= kMaxTerms) {
      const TermId id = pending.pop_back_val();
      if (!seen.insert(id).second) {
        continue;
      }
      ++extent.terms;
      if (terms_[id].kind == Term::Kind::Unknown) {
        extent.unknowns.push_back(id);
      }
      llvm::append_range(pending, terms_[id].operands);
    }
    return extent;
  }

  std::string nameOf(const Source &source) const {
    if (!source.name.empty() || source.origin == nullptr) {
      return source.name.empty() ? "value" : std::string(source.name);
    }
    const std::string text = code_.textOf(source.origin) + std::string(source.suffix);
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words);
    const std::string name = llvm::join(words, " ");
    return name.size() <= kMaxNameLength ? name : name.substr(0, name.find('(')) + "(...)";
  }

  ExprId emit(TermId id) {
    if (const auto done = emitted_.find(id); done != emitted_.end()) {
      return done->second;
    }
    const Term &term = terms_[id];
    if (term.kind == Term::Kind::Constant) {
      return emitted_[id] = addConstant(launch_, term.value);
    }
    if (const Source *source = terms_.sourceOf(id)) {
      return emitted_[id] = addUnknown(launch_, {nameOf(*source), source->min, source->max});
    }
    if (term.kind != Term::Kind::Apply) {
      return addUnknown(launch_, {"value"});
    }
    Expr expr{Expr::Kind::Apply, term.op};
    const unsigned count = term.op == Op::Select ? 3 : term.op >= Op::PopCount ? 1 : 2;
    for (unsigned index = 0; index < count; ++index) {
      expr.operands[index] = emit(term.operands[index]);
    }
    launch_.expressions.push_back(expr);
    return emitted_[id] = launch_.expressions.size() - 1;
  }

  ExprId emitValue(TermId id) {
    const TermId value = simplify(id);
    return emit(measure(value).terms <= kMaxTerms ? value : kNothing);
  }

  /// Leaves out the unknowns that nothing else refers to: the engine chooses those better.
  void emitArguments(std::vector<Argument> arguments) {
    llvm::DenseMap<TermId, unsigned> uses;
    for (const TermId guard : guards_) {
      for (const TermId unknown : measure(simplifyGuard(guard)).unknowns) {
        ++uses[unknown];
      }
    }
    for (Argument &argument : arguments) {
      argument.value = simplify(argument.value);
      const Extent extent = measure(argument.value);
      argument.value = extent.terms <= kMaxTerms ? argument.value : kNothing;
      for (const TermId unknown : extent.unknowns) {
        ++uses[unknown];
      }
    }
    const auto isPrivate = [&](TermId id) {
      return uses.lookup(id) == 1 && !emitted_.contains(id);
    };
    for (Argument argument : arguments) {
      const std::vector<TermId> unknowns = measure(argument.value).unknowns;
      const bool free = (argument.pointer || terms_.sourceOf(argument.value) != nullptr) &&
                        !unknowns.empty() && llvm::all_of(unknowns, isPrivate) &&
                        (argument.pointer || terms_.sourceOf(unknowns[0])->min == 0);
      if (argument.value != kNothing && !free) {
        argument.value = emit(argument.value);
        launch_.arguments.push_back(argument);
      }
    }
  }

  /// Keeps the guards that share an unknown with the launch, directly or through other guards.
  void emitGuards() {
    std::vector<std::pair<TermId, Extent>> waiting;
    for (const TermId guard : guards_) {
      const TermId simple = simplifyGuard(guard);
      if (Extent extent = measure(simple);
          extent.terms <= kMaxGuardTerms && terms_.constantOf(simple) != 1 &&
          !llvm::is_contained(llvm::make_first_range(waiting), simple)) {
        waiting.emplace_back(simple, std::move(extent));
      }
    }
    llvm::DenseMap<TermId, unsigned> uses;
    for (const auto &[guard, extent] : waiting) {
      for (const TermId unknown : extent.unknowns) {
        ++uses[unknown];
      }
    }
    std::erase_if(waiting, [&](const std::pair<TermId, Extent> &guard) {
      return isVacuous(guard.first,
                       [&](TermId id) { return uses.lookup(id) == 1 && !emitted_.contains(id); });
    });
    const auto emitIfRelated = [&](const std::pair<TermId, Extent> &guard) {
      const std::vector<TermId> &unknowns = guard.second.unknowns;
      if (!unknowns.empty() &&
          llvm::none_of(unknowns, [&](TermId unknown) { return emitted_.contains(unknown); })) {
        return false;
      }
      if (const ExprId id = emit(guard.first); !llvm::is_contained(launch_.guards, id)) {
        launch_.guards.push_back(id);
      }
      return true;
    };
    while (std::erase_if(waiting, emitIfRelated) != 0) {
    }
  }

  Terms &terms_;
  const HostCode &code_;
  Launch launch_;
  std::vector<TermId> guards_;
  llvm::DenseMap<TermId, TermId> facts_;
  llvm::DenseMap<TermId, TermId> simplified_;
  llvm::DenseMap<TermId, ExprId> emitted_;
};

bool isImpossible(const Launch &launch) {
  return llvm::any_of(launch.guards, [&](ExprId guard) {
    return launch.expressions[guard].kind == Expr::Kind::Constant;
  });
}

} // namespace

void Sightings::add(Function &kernel, Sighting sighting) {
  std::vector<Sighting> &known = launches[&kernel];
  size_t alike = 0;
  for (Sighting &other : known) {
    if (other.site != sighting.site || other.block != sighting.block ||
        other.dynamicBytes != sighting.dynamicBytes) {
      continue;
    }
    if (other.grid == sighting.grid && other.guards == sighting.guards &&
        sameArguments(other.arguments, sighting.arguments)) {
      return;
    }
    if (++alike == kMaxAlike) {
      other = std::move(sighting); // The last of a series stands for the rest.
      return;
    }
  }
  if (known.size() < kMaxSightings) {
    known.push_back(std::move(sighting));
  }
}

void Sightings::add(ExternalCall call) {
  const auto sameValue = [](const ExternalCall::Value &a, const ExternalCall::Value &b) {
    return std::tie(a.parameter, a.offset, a.value) == std::tie(b.parameter, b.offset, b.value);
  };
  size_t count = 0;
  for (const ExternalCall &other : externalCalls) {
    if (other.symbol == call.symbol && (std::ranges::equal(other.values, call.values, sameValue) ||
                                        ++count == kMaxCallsOfOneFunction)) {
      return;
    }
  }
  externalCalls.push_back(std::move(call));
}

std::vector<Launch> summarise(const std::vector<Sighting> &sightings, bool optedIn, Terms &terms,
                              const HostCode &code) {
  std::vector<Launch> launches;
  for (const Sighting &sighting : sightings) {
    Launch launch = Summary(terms, code).build(sighting, optedIn);
    if (sighting.outerCaller.line != 0) {
      launch.callers.push_back(sighting.outerCaller);
    }
    if (llvm::none_of(launches, [&](const Launch &other) { return sameFacts(other, launch); })) {
      launches.push_back(std::move(launch));
    }
  }
  if (!llvm::all_of(launches, isImpossible)) {
    std::erase_if(launches, isImpossible);
  }
  return launches;
}

} // namespace smemlint::host
