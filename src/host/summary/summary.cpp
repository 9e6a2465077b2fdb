#include "host/summary/summary.h"

#include "host/summary/facts.h"
#include "smemlint/program/arithmetic.h"
#include "smemlint/symbolic/expressions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::host {
namespace {

using program::Op;

constexpr size_t kMaxNameLength = 48;
constexpr unsigned kMaxOptInChoices = 8;
/// The range of a 64-bit size that the host compares with a bound beyond 32 bits.
constexpr int64_t kLargestSize = int64_t{1} << 40;

/// A comparison of an unknown with a constant.
struct Test {
  Op op;
  TermId unknown;
  int64_t bound;
  bool boundFirst;

  [[nodiscard]] bool holdsFor(int64_t value) const {
    return program::applyInteger(op, 64, boundFirst ? bound : value, boundFirst ? value : bound) !=
           0;
  }
  [[nodiscard]] bool isSettledWithin(int64_t min, int64_t max) const {
    return holdsFor(min) == holdsFor(max) && holdsFor(min) == holdsFor(std::clamp(bound, min, max));
  }
};

class Summary {
public:
  Summary(const Sighting &sighting, Terms &terms, HostCode &code)
      : sighting_(sighting), terms_(terms), code_(code), facts_(terms, sighting.guards) {}

  Launch build(TermId earlierOptIn) {
    describePlace();
    for (const Path::Guard &guard : facts_.guards()) {
      if (!holdsForAllSizes(guard.condition)) {
        guards_.push_back({guard.condition, guard.place, measure(terms_, guard.condition)});
      }
    }
    emitShape(sighting_.block, launch_.block);
    launch_.dynamicBytes = emitValue(sighting_.dynamicBytes);
    emitShape(sighting_.grid, launch_.grid);
    if (sighting_.cluster[0] != kNothing) {
      emitShape(sighting_.cluster, launch_.cluster);
    }
    const TermId optIn = settleOptIn(facts_.simplify(sighting_.optInBytes), earlierOptIn, 0);
    launch_.optInBytes = terms_.constantOf(optIn) == kNoOptIn ? kNoExpr : emitValue(optIn);
    emitScalars();
    emitGuards();
    return std::move(launch_);
  }

private:
  struct Guard {
    TermId condition;
    const clang::Stmt *place;
    Extent extent;
  };

  void describePlace() {
    LaunchSite site = code_.siteOf(sighting_.site);
    // A launch that a library makes stands at the user's call, where its text means nothing.
    std::span<const clang::Stmt *const> callers = sighting_.callers;
    const auto isLibrary = [&](const clang::Stmt *call) { return code_.isInSystemHeader(call); };
    if (const auto own = std::ranges::find_if_not(callers, isLibrary);
        isLibrary(sighting_.site) && own != callers.end()) {
      site = {code_.locationOf(*own)};
      callers = {own + 1, callers.end()};
    }
    launch_.location = std::move(site.location);
    launch_.blockSpelling = std::move(site.block);
    launch_.bytesSpelling = std::move(site.bytes);
    launch_.reached = sighting_.reached;
    if (site.expansion.line != 0) {
      launch_.callers.push_back(std::move(site.expansion));
    }
    for (const clang::Stmt *caller : callers) {
      launch_.callers.push_back(code_.locationOf(caller));
    }
    if (sighting_.outerCaller.line != 0) {
      launch_.callers.push_back(sighting_.outerCaller);
    }
  }

  std::optional<Test> testOf(TermId id) {
    const Term &term = terms_[id];
    if (term.kind != Term::Kind::Apply || !program::isIntegerComparison(term.op)) {
      return std::nullopt;
    }
    const bool boundFirst = terms_.constantOf(term.operands[0]).has_value();
    const TermId unknown = term.operands[boundFirst ? 1 : 0];
    const std::optional<int64_t> bound = terms_.constantOf(term.operands[boundFirst ? 0 : 1]);
    return bound && terms_.sourceOf(unknown) != nullptr
               ? std::optional(Test{term.op, unknown, *bound, boundFirst})
               : std::nullopt;
  }

  bool holdsForAllSizes(TermId guard) {
    const std::optional<Test> test = testOf(guard);
    const Source *source = test ? terms_.sourceOf(test->unknown) : nullptr;
    return source != nullptr && test->isSettledWithin(source->min, source->max) &&
           test->holdsFor(source->min);
  }

  /// An unknown is taken for a size, unless the host tests it for other values.
  void admitBothOutcomes(const Test &test) {
    const Type *type = terms_.sourceOf(test.unknown)->type;
    Unknown &unknown = launch_.unknowns[launch_.expressions[emit(test.unknown)].value];
    if (type == nullptr || type->max != INT32_MAX ||
        !test.isSettledWithin(unknown.min, unknown.max)) {
      return;
    }
    const bool wide = type->bytes == sizeof(int64_t);
    const bool isSigned = type->kind == Type::Kind::Signed;
    const int64_t below =
        test.holdsFor(test.bound) == test.holdsFor(0) ? test.bound - 1 : test.bound;
    const int64_t largest = wide ? kLargestSize : isSigned ? INT32_MAX : UINT32_MAX;
    if (test.bound > 0 && test.bound <= largest) {
      unknown.max = largest;
    } else if (test.bound <= 0 && test.bound > INT32_MIN &&
               (isSigned || (wide && test.op <= Op::Ne))) {
      unknown.min = std::min(unknown.min, below);
    }
  }

  /// Where state from earlier calls decides whether to opt in, one of those calls has done so.
  TermId settleOptIn(TermId bytes, TermId earlier, unsigned depth) {
    const auto isNone = [&](TermId choice) { return terms_.constantOf(choice) == kNoOptIn; };
    if (!terms_[bytes].is(Op::Select) || depth == kMaxOptInChoices) {
      return isNone(bytes) && earlier != kNothing ? earlier : bytes;
    }
    const auto [condition, first, second] = terms_[bytes].operands;
    const TermId a = settleOptIn(first, earlier, depth + 1);
    const TermId b = settleOptIn(second, earlier, depth + 1);
    const bool remembered = llvm::any_of(measure(terms_, condition).unknowns, [&](TermId unknown) {
      return terms_.sourceOf(unknown)->persistent && !emitted_.contains(unknown);
    });
    if (remembered && terms_.anyChoice(a, isNone) != terms_.anyChoice(b, isNone)) {
      return terms_.anyChoice(a, isNone) ? b : a;
    }
    return terms_.select(condition, a, b);
  }

  std::string nameOf(const Source &source) const {
    if (!source.name.empty() || source.expression == nullptr) {
      return source.name.empty() ? "value" : std::string(source.name);
    }
    const std::string text = code_.textOf(source.expression) + std::string(source.suffix);
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words);
    const std::string name = llvm::join(words, " ");
    return name.size() <= kMaxNameLength ? name : name.substr(0, name.find('(')) + "(...)";
  }

  void emitUnknown(TermId id, const Source &source) {
    const std::string name = nameOf(source);
    emitted_[id] = addUnknown(launch_, {name, source.min, source.max, source.origin});
    if (const auto [twin, added] = named_.try_emplace(name, id); !added && name != "value") {
      const ExprId older = emitted_[std::min(id, twin->second)];
      launch_.unknowns[launch_.expressions[older].value].name = "earlier " + name;
    }
    if (source.multipleOf != 1) {
      const TermId rest = terms_.apply(Op::URem, id, terms_.constant(source.multipleOf));
      launch_.guards.push_back(emit(terms_.apply(Op::Eq, rest, terms_.constant(0))));
    }
  }

  ExprId emit(TermId id) {
    if (const auto done = emitted_.find(id); done != emitted_.end()) {
      return done->second;
    }
    if (const Source *source = terms_.sourceOf(id)) {
      emitUnknown(id, *source);
      return emitted_[id];
    }
    Expr expr = terms_[id];
    if (expr.kind == Expr::Kind::Unknown) {
      return addUnknown(launch_, {.name = "value", .origin = Origin::Opaque});
    }
    const unsigned arity = expr.kind == Expr::Kind::Constant ? 0
                           : expr.op == Op::Select           ? 3
                           : expr.op >= Op::PopCount         ? 1
                                                             : 2;
    for (unsigned index = 0; index < expr.operands.size(); ++index) {
      expr.operands[index] = index < arity ? emit(expr.operands[index]) : kNoExpr;
    }
    if (const std::optional<Test> test = testOf(id)) {
      admitBothOutcomes(*test);
    }
    launch_.expressions.push_back(expr);
    return emitted_[id] = launch_.expressions.size() - 1;
  }

  /// Values that are too large become unknowns, but stay equal to themselves.
  TermId bounded(TermId id) {
    const TermId value = facts_.simplify(id);
    if (measure(terms_, value).terms <= kMaxTerms) {
      return value;
    }
    return standIns_
        .try_emplace(value, terms_.unknown({.max = terms_[value].boolean ? 1 : INT32_MAX}))
        .first->second;
  }

  ExprId emitValue(TermId id) { return emit(bounded(id)); }

  void emitShape(const std::array<TermId, 3> &extents, std::array<ExprId, 3> &shape) {
    std::ranges::transform(extents, shape.begin(), [&](TermId id) { return emitValue(id); });
  }

  /// Whether an unknown may be any size, and says nothing more by its name or origin.
  bool isAnySize(TermId id) {
    const Source *source = terms_.sourceOf(id);
    return source != nullptr && source->min == 0 && source->origin != Origin::Device &&
           !named_.contains(std::string(source->name)) &&
           (source->origin == Origin::Input ||
            (source->name.empty() && source->expression == nullptr));
  }

  /// Leaves out those that are tied to nothing else, as a kernel's unlisted scalars are unknown.
  void emitScalars() {
    llvm::DenseMap<TermId, unsigned> uses = usesInGuards();
    std::vector<std::pair<Scalar, Extent>> scalars;
    for (Scalar scalar : sighting_.scalars) {
      scalar.value = bounded(scalar.value);
      for (const TermId unknown :
           scalars.emplace_back(scalar, measure(terms_, scalar.value)).second.unknowns) {
        ++uses[unknown];
      }
    }
    const auto isPrivate = [&](TermId id) {
      return uses.lookup(id) == 1 && !emitted_.contains(id);
    };
    for (const auto &[scalar, extent] : scalars) {
      const bool pointer = scalar.type->kind == Type::Kind::Pointer;
      const bool free = (pointer || isAnySize(scalar.value)) && !extent.unknowns.empty() &&
                        llvm::all_of(extent.unknowns, isPrivate);
      const auto [variable, parameter, offset, bytes] = scalar.place();
      if (scalar.type == &kBoxType) {
        emitTensorMap(scalar);
      } else if (!free && variable != nullptr) {
        launch_.variables.push_back(
            {code_.symbolOf(*variable), offset, bytes, emit(scalar.value), pointer});
      } else if (!free) {
        launch_.arguments.push_back({parameter, offset, bytes, emit(scalar.value), pointer});
      }
    }
  }

  void emitTensorMap(const Scalar &scalar) {
    if (scalar.variable == nullptr && terms_.sourceOf(scalar.value) == nullptr &&
        terms_.constantOf(scalar.value) != 0) {
      launch_.tensorMaps.push_back({scalar.parameter, scalar.offset, emit(scalar.value)});
    }
  }

  [[nodiscard]] llvm::DenseMap<TermId, unsigned> usesInGuards() const {
    llvm::DenseMap<TermId, unsigned> uses;
    for (const Guard &guard : guards_) {
      for (const TermId unknown : guard.extent.unknowns) {
        ++uses[unknown];
      }
    }
    return uses;
  }

  /// Whether an input that occurs nowhere else can always make a guard hold.
  bool isVacuous(TermId guard, const llvm::DenseMap<TermId, unsigned> &uses) {
    const auto isFree = [&](TermId id) {
      return uses.lookup(id) == 1 && !emitted_.contains(id) &&
             terms_.sourceOf(id)->origin == Origin::Input;
    };
    const auto isFreeSize = [&](TermId id) {
      return isFree(id) && terms_.sourceOf(id)->max == INT32_MAX;
    };
    const Term &term = terms_[guard];
    const auto [a, b, unused] = term.operands;
    if (term.is(Op::Or) && term.boolean) {
      return isVacuous(a, uses) || isVacuous(b, uses);
    }
    if (term.kind != Term::Kind::Apply || !program::isIntegerComparison(term.op)) {
      return isFree(guard);
    }
    return isFreeSize(a) || isFreeSize(b) || (isFree(a) && terms_.constantOf(b));
  }

  /// Keeps the guards that share an unknown with the launch, directly or through other guards.
  void emitGuards() {
    const llvm::DenseMap<TermId, unsigned> uses = usesInGuards();
    std::erase_if(guards_, [&](const Guard &guard) { return isVacuous(guard.condition, uses); });
    const auto emitIfRelated = [&](const Guard &guard) {
      const std::vector<TermId> &unknowns = guard.extent.unknowns;
      if (!unknowns.empty() &&
          llvm::none_of(unknowns, [&](TermId unknown) { return emitted_.contains(unknown); })) {
        return false;
      }
      emitGuard(guard);
      return true;
    };
    while (std::erase_if(guards_, emitIfRelated) != 0) {
    }
  }

  void emitGuard(const Guard &guard) {
    if (terms_.constantOf(guard.condition)) {
      launch_.reached = false;
    } else if (guard.extent.terms > kMaxTerms) {
      // Without the guard, not every value of these may occur.
      for (const TermId unknown : guard.extent.unknowns) {
        if (const auto found = emitted_.find(unknown); found != emitted_.end()) {
          launch_.unknowns[launch_.expressions[found->second].value].origin = Origin::Opaque;
        }
      }
    } else if (const ExprId id = emit(guard.condition); !llvm::is_contained(launch_.guards, id)) {
      launch_.guards.push_back(id);
      if (guard.place != nullptr) {
        launch_.guardPlaces[id] = code_.locationOf(guard.place);
      }
    }
  }

  const Sighting &sighting_;
  Terms &terms_;
  HostCode &code_;
  Facts facts_;
  Launch launch_;
  std::vector<Guard> guards_;
  llvm::DenseMap<TermId, ExprId> emitted_;
  llvm::DenseMap<TermId, TermId> standIns_;
  std::map<std::string, TermId> named_;
};

} // namespace

Launch summarise(const Sighting &sighting, TermId earlierOptIn, Terms &terms, HostCode &code) {
  return Summary(sighting, terms, code).build(earlierOptIn);
}

} // namespace smemlint::host
