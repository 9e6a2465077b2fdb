#include "smemlint/prove/prover.h"

#include "prove/encoder.h"
#include "prove/loaded_indexes.h"

#include <algorithm>
#include <utility>

namespace smemlint::prove {

using Answer = Questions::Answer;

struct Prover::State {
  State(const Graph &graph, const Slice &slice, symbolic::Scenario given, Options chosen)
      : scenario(std::move(given)), options(std::move(chosen)), solver(pool, options.effort),
        symbols(pool, graph.program, scenario),
        model(Encoder(graph, slice, pool, symbols, solver, options.effort).encode()),
        facts(pool, model), terms{graph, pool, symbols, model, facts, footprints},
        questions(terms, solver, scenario, options.arguments) {}

  void stateObligations() {
    std::erase_if(model.accesses, [&](const Access &access) {
      return !options.exempt.empty() && options.exempt[access.instruction];
    });
    const symbolic::Launch &launch = *scenario.launch;
    if (launch.location.line != 0) {
      excess = exceedsCapacity(terms, launch, options.architecture);
      obligations.push_back({Claim::Capacity, 0, Pool::kTrue, {{excess}}});
    }
    // Without the barriers that the model lacks, races would be found everywhere.
    if (!model.abandoned) {
      addBounds(terms, obligations);
    }
    if (model.unsupported.empty()) {
      addMeetings(terms, obligations);
      addRaces(terms, obligations);
    }
  }

  symbolic::Scenario scenario;
  Options options;
  Pool pool;
  symbolic::Solver solver;
  Symbols symbols;
  Model model;
  Facts facts;
  Footprints footprints{pool, symbols};
  Terms terms;
  Questions questions;
  LoadedIndexes indexes{terms, questions};
  ExprId excess = Pool::kFalse;
  std::vector<Obligation> obligations;
  bool stated = false;
  size_t current = 0;
  size_t culprit = 0; ///< The case of the last doubt.
  std::set<Trust> trusted;

  [[nodiscard]] bool exhausted() const { return solver.spent() >= options.budget; }

  void advance() {
    // A launch that CUDA refuses shows nothing else, but one that it always refuses is still
    // checked.
    if (obligations[current++].claim == Claim::Capacity && excess != Pool::kTrue) {
      questions.give(pool.negate(excess));
    }
  }

  void trust(Trust::Kind kind) {
    std::vector<Obligation::Case> &cases = obligations[current].cases;
    const Access &access = *cases[culprit].first;
    uint32_t object = 0;
    while (!terms.graph.rootsOfObject(object).meets(access.roots)) {
      ++object;
    }
    trusted.insert({kind, access.instruction, object});
    cases.erase(cases.begin() + static_cast<ptrdiff_t>(culprit));
  }

  /// For a model of the current obligation. Nothing if the case was put down to data.
  std::optional<Doubt> examine() {
    const Obligation &obligation = obligations[current];
    const auto holds = [&](const Obligation::Case &one) {
      return solver.valueOf(one.formula) != 0;
    };
    culprit =
        std::min<size_t>(std::ranges::find_if(obligation.cases, holds) - obligation.cases.begin(),
                         obligation.cases.size() - 1);
    const auto [own, first, second] = obligation.cases[culprit];
    const ExprId formula = pool.both(obligation.common, own);
    Doubt doubt{obligation.claim,
                first != nullptr ? terms.graph.program.instructions[first->instruction].site
                                 : obligation.site,
                questions.example(formula)};
    if (obligation.claim == Claim::Race) {
      return examineRace(std::move(doubt), formula, *first, *second);
    }
    const bool onInput = obligation.claim == Claim::Bounds &&
                         (pool.marks(formula) & kOnInputData) != 0 &&
                         (pool.marks(first->address) & kOnComputed) == 0;
    return onInput ? examineOverrun(std::move(doubt), formula, *first) : doubt;
  }

  /// Asks again, for a narrower formula.
  Answer narrow(Doubt &doubt, ExprId formula) {
    const Answer answer = questions.ask(formula);
    doubt.counterexample =
        answer == Answer::Yes ? std::optional(questions.example(formula)) : std::nullopt;
    return answer;
  }

  std::optional<Doubt> examineRace(Doubt doubt, ExprId formula, const Access &first,
                                   const Access &second) {
    if (indexes.scatters(first) && indexes.scatters(second)) {
      trust(Trust::Kind::Distinct);
      return std::nullopt;
    }
    const ExprId inRows =
        pool.both(indexes.keepToRows(first), facts.forOther(indexes.keepToRows(second)));
    if (inRows != Pool::kTrue && narrow(doubt, pool.both(formula, inRows)) == Answer::No) {
      trust(Trust::Kind::OwnRow);
      return std::nullopt;
    }
    return doubt;
  }

  std::optional<Doubt> examineOverrun(Doubt doubt, ExprId formula, const Access &access) {
    const bool direct = indexes.restsOnInputAlone(access.address);
    formula = pool.both(formula, indexes.areNatural(access));
    const Answer answer = direct ? narrow(doubt, formula) : Answer::Yes;
    const bool unbounded = answer == Answer::Yes && indexes.areUnbounded(access, formula);
    if (direct && (answer == Answer::No || unbounded)) {
      trust(Trust::Kind::InBounds);
      return std::nullopt;
    }
    doubt.data = unbounded ? Doubt::Data::UnboundedSize
                 : direct  ? Doubt::Data::BoundedIndex
                           : Doubt::Data::Any;
    return doubt;
  }

  std::optional<Doubt> next() {
    if (!std::exchange(stated, true)) {
      stateObligations();
    }
    while (current < obligations.size()) {
      Obligation &obligation = obligations[current];
      ExprId any = Pool::kFalse;
      for (const Obligation::Case &one : obligation.cases) {
        any = pool.either(any, one.formula);
      }
      const Answer answer = any == Pool::kFalse ? Answer::No
                            : exhausted()       ? Answer::Unknown
                                                : questions.ask(pool.both(obligation.common, any));
      if (answer == Answer::No) {
        advance();
      } else if (answer == Answer::Yes) {
        if (std::optional<Doubt> doubt = examine()) {
          return doubt;
        }
      } else if (obligation.cases.size() > 1 && !exhausted()) {
        // Each half may be easy on its own.
        Obligation half = obligation;
        const auto middle = std::ssize(half.cases) / 2;
        obligation.cases.resize(middle);
        half.cases.erase(half.cases.begin(), half.cases.begin() + middle);
        obligations.insert(obligations.begin() + static_cast<ptrdiff_t>(current) + 1,
                           std::move(half));
      } else {
        return Doubt{obligation.claim, obligation.site};
      }
    }
    return std::nullopt;
  }

  std::optional<Example> exampleOf(ExprId formula, Answer *answer = nullptr) {
    formula = pool.both(formula, facts.about({&formula, 1}).facts);
    const Answer found = exhausted() ? Answer::Unknown : questions.ask(formula);
    if (answer != nullptr) {
      *answer = found;
    }
    return found == Answer::Yes ? std::optional(questions.example(formula)) : std::nullopt;
  }

  /// The store's thread fails one test on the inputs, where it would have written the cell first.
  ExprId skips(const Access &store, ExprId test) {
    ExprId skipped = pool.negate(test);
    for (const ExprId literal : store.literals) {
      skipped = pool.both(skipped, (pool.marks(literal) & kOnInputs) == 0 ? literal : Pool::kTrue);
    }
    for (const uint32_t loop : store.loops) {
      const Trip &trip = model.trips[loop];
      skipped =
          pool.both(skipped, pool.constantOf(trip.last) ? Pool::kTrue : pool.negate(trip.number));
    }
    constexpr unsigned kMostReads = 12;
    ExprId read = Pool::kFalse;
    unsigned reads = 0;
    for (const Access &load : std::span(model.accesses).subspan(&store - model.accesses.data())) {
      if ((!load.writes || load.atomic) && load.roots.meets(store.roots) &&
          (pool.marks(load.address) & (kOnInputData | kOnComputed)) == 0 && reads++ < kMostReads) {
        const ExprId there = facts.forOther(load.address);
        read = pool.either(
            read, pool.both(facts.forOther(load.reached),
                            pool.between(store.address, there,
                                         pool.plus(pool.add(store.address, store.bytes), -1))));
      }
    }
    return pool.both(skipped, read);
  }
};

Prover::Prover(const Graph &graph, const Slice &slice, const symbolic::Scenario &scenario,
               Options options)
    : state_(std::make_unique<State>(graph, slice, scenario, std::move(options))) {}

Prover::~Prover() = default;

const std::string &Prover::obstacle() const { return state_->model.unsupported; }

std::optional<Doubt> Prover::next() { return state_->next(); }

bool Prover::assume(const symbolic::Condition &condition) {
  const std::optional<ExprId> fact = state_->symbols.express(condition);
  if (fact) {
    state_->questions.give(*fact);
  }
  return fact.has_value();
}

void Prover::skip() { state_->advance(); }

void Prover::trustData() { state_->trust(Trust::Kind::InBounds); }

const std::set<Trust> &Prover::trusted() const { return state_->trusted; }

uint64_t Prover::spent() const { return state_->solver.spent(); }

std::optional<Example> Prover::example() { return state_->exampleOf(Pool::kTrue); }

Prover::Reach Prover::reach(uint32_t block) {
  if (state_->model.abandoned) {
    return {};
  }
  ExprId any = Pool::kFalse;
  for (const ExprId visit : state_->model.visits[block]) {
    any = state_->pool.either(any, visit);
  }
  Answer answer = Answer::Unknown;
  std::optional<Example> example = state_->exampleOf(any, &answer);
  return {std::move(example), answer == Answer::No};
}

std::vector<Example> Prover::findSkippedStores(size_t most) {
  Pool &pool = state_->pool;
  std::vector<Example> examples;
  std::set<std::pair<ExprId, uint64_t>> tried;
  for (const Access &store : state_->model.accesses) {
    for (const ExprId test :
         store.writes && !store.atomic ? std::span(store.literals) : std::span<const ExprId>()) {
      if ((pool.marks(test) & (kOnInputs | kOnInputData | kOnComputed)) != kOnInputs ||
          examples.size() == most || tried.size() == 3 * most ||
          !tried.emplace(test, store.roots.shared).second) {
        continue;
      }
      std::optional<Example> example = state_->exampleOf(state_->skips(store, test));
      if (example && std::ranges::none_of(examples, [&](const Example &other) {
            return other.values == example->values && other.blockIndex == example->blockIndex &&
                   other.given.arguments == example->given.arguments;
          })) {
        examples.push_back(std::move(*example));
      }
    }
  }
  return examples;
}

} // namespace smemlint::prove
