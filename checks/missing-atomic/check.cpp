#include "checks/check.h"
#include "checks/races.h"
#include "checks/source_text.h"
#include "checks/spelling.h"

#include <algorithm>
#include <array>

namespace smemlint::checks::missing_atomic {
namespace {

/// How far before an update its read is looked for, in instructions.
constexpr uint32_t kMaxUpdateLength = 256;

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *race = std::get_if<execute::Race>(&observation.event);
  if (race == nullptr || !losesUpdate(*race)) {
    return std::nullopt;
  }
  Fault fault = raceFault(kernel, observation, *race, "barrier");
  const std::string cell =
      race->later.dataIndexed
          ? "may update the same cell of '" + kernel.object(fault.object).name + "'"
          : "both update " + spellCell(kernel, race->later);
  fault.finding.message = spell(race->later.thread) + " and " + spell(race->earlier.thread) + " " +
                          cell + " with a plain read and write, so an update can be lost";
  fault.weight = race->sameWarp ? 0 : 1;
  return fault;
}

/// Whether the value that `store` writes is computed from what `load` read.
bool feeds(const program::Program &program, uint32_t load, uint32_t store) {
  if (load >= store || store - load > kMaxUpdateLength) {
    return false;
  }
  std::vector<uint32_t> derived = program.instructions[load].results;
  const auto isDerived = [&](const program::Operand &operand) {
    return operand.kind == program::Operand::Kind::Register &&
           std::ranges::find(derived, operand.index) != derived.end();
  };
  auto block = std::ranges::upper_bound(program.blocks, load, {}, &program::Block::end);
  for (; block != program.blocks.end() && block->begin <= store; ++block) {
    for (const program::Phi &phi : block->phis) {
      if (std::ranges::any_of(phi.incoming, isDerived, &program::Phi::Incoming::value)) {
        derived.push_back(phi.result);
      }
    }
    for (uint32_t index = block->begin; index < std::min(block->end, store); ++index) {
      const program::Instruction &step = program.instructions[index];
      if (std::ranges::any_of(step.operands, isDerived)) {
        derived.insert(derived.end(), step.results.begin(), step.results.end());
      }
    }
  }
  return std::ranges::any_of(program.instructions[store].operands, isDerived);
}

/// The read half of an update races with the other threads' updates too.
bool explains(const Kernel &kernel, const Fault &cause, const Fault &effect) {
  const execute::Race &race = *cause.event<execute::Race>();
  const auto *other = effect.event<execute::Race>();
  if (other == nullptr || effect.object != cause.object) {
    return false;
  }
  const auto isPartOfUpdate = [&](const execute::Access &access) {
    return std::ranges::any_of(std::array{race.earlier.instruction, race.later.instruction},
                               [&](uint32_t update) {
                                 return kernel.onSameLine(access.instruction, update) ||
                                        feeds(kernel.program, access.instruction, update);
                               });
  };
  return isPartOfUpdate(other->earlier) && isPartOfUpdate(other->later);
}

/// A statement `target OP= amount;`, however it is written.
struct Update {
  size_t first = 0;
  size_t last = 0;
  std::string target;
  char operation = '+';
  std::string amount;
};

/// The first assignment or increment of a statement, outside brackets.
size_t findOperator(const SourceText &source, size_t first, size_t end) {
  size_t found = end;
  for (const char *spelling : {"=", "+=", "-=", "|=", "&=", "^=", "++", "--"}) {
    found = std::min(found, source.findAhead(first, spelling).value_or(end));
  }
  return found;
}

/// The update whose target or operator lies at a token.
std::optional<Update> updateAt(const SourceText &source, size_t place) {
  const size_t first = source.expressionStart(place);
  const std::optional<size_t> semicolon = source.findAhead(first, ";");
  if (!semicolon || source.spelling(first - 1) == "(") {
    return std::nullopt;
  }
  const size_t token = findOperator(source, first, *semicolon);
  const auto holds = [&](size_t end, std::string_view wanted) {
    return source.findAhead(first, wanted).value_or(end) < end;
  };
  // In `x = cell++` and after `return`, more happens than the update.
  const bool isPrefix = token == first && findOperator(source, first + 1, *semicolon) == *semicolon;
  if ((place > token && !isPrefix) || holds(*semicolon, ",") || holds(token, "?") ||
      holds(token, "return") || holds(token, ":")) {
    return std::nullopt;
  }
  const size_t last = *semicolon - 1;
  const std::string_view op = source.spelling(token);
  const std::string left = source.between(first, token - 1);
  if ((op == "++" || op == "--") && (isPrefix || (token == last && !left.starts_with('*')))) {
    return Update{first, last, token == last ? left : source.between(token + 1, last), op[0], "1"};
  }
  if (op.size() == 2 && op[1] == '=') {
    return Update{first, last, left, op[0], source.between(token + 1, last)};
  }
  // In `x = x + a`, the rest must be a sum for the regrouping to keep its meaning.
  const size_t plus = 2 * token - first + 1;
  if (op == "=" && source.spelling(plus) == "+" && source.between(token + 1, plus - 1) == left &&
      source.between(plus + 1, last).find_first_of("<>?|&^=") == std::string::npos) {
    return Update{first, last, left, '+', source.between(plus + 1, last)};
  }
  return std::nullopt;
}

/// The call that makes the update atomically; empty if CUDA has none for the type.
std::string atomicCall(const Update &update, const program::Instruction &store) {
  const bool isFloat = store.has(program::kFloat);
  const auto call = [&](const std::string &function, const std::string &amount) {
    const bool dereferences = update.target.starts_with('*');
    return function + "(" + (dereferences ? update.target.substr(1) : "&" + update.target) + ", " +
           amount + ")";
  };
  if (store.width < 32 && !isFloat) {
    return {};
  }
  switch (update.operation) {
  case '+':
    return call("atomicAdd", update.amount);
  case '-':
    return isFloat ? call("atomicAdd", "-" + parenthesized(update.amount))
                   : call("atomicSub", update.amount);
  case '|':
    return call("atomicOr", update.amount);
  case '&':
    return call("atomicAnd", update.amount);
  case '^':
    return call("atomicXor", update.amount);
  default:
    return {};
  }
}

void advise(const Kernel &kernel, Fault &fault) {
  const execute::Race &race = *fault.event<execute::Race>();
  if (race.loop != kNone || race.earlier.instruction != race.later.instruction) {
    fault.help({}, "if the threads are meant to take turns, put a barrier between the updates");
  }
  const SourceText &source = kernel.source(fault.finding.location.file);
  const std::optional<size_t> token = source.tokenAt(fault.finding.location);
  const std::optional<Update> update = token ? updateAt(source, *token) : std::nullopt;
  const std::string call =
      update ? atomicCall(*update, kernel.program.instructions[fault.instruction]) : "";
  if (call.empty()) {
    fault.help({}, "use an atomic operation, or let each thread update a cell of its own");
    return;
  }
  fault.help({}, "use " + call);
  fault.finding.fixes.push_back(
      {"use " + call, {{source.beginOf(update->first), source.endOf(update->last), call}}});
}

} // namespace

Check define() { return {.observe = observe, .explains = explains, .advise = advise}; }

} // namespace smemlint::checks::missing_atomic
