#include "checks/assumptions.h"

#include "checks/spelling.h"
#include "smemlint/program/arithmetic.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace smemlint::checks {
namespace {

using Scalar = Witness::Scalar;
constexpr size_t kMaxAssumedValues = 3;

/// The items of "a block of 64 threads, max(a, b) = 96".
std::vector<std::string> splitAssumption(const std::string &text) {
  std::vector<std::string> items;
  for (const llvm::StringRef piece : llvm::split(text, ", ")) {
    if (!items.empty() &&
        std::ranges::count(items.back(), '(') > std::ranges::count(items.back(), ')')) {
      items.back() += ", " + piece.str();
    } else if (!piece.empty()) {
      items.push_back(piece.str());
    }
  }
  return items;
}

/// "n = 96, rows = 3": what the scenario assumes, and then the integer arguments that the engine
/// chose because the launch does not. The witness has them all.
std::string spellAssumedValues(const symbolic::Scenario &scenario, const Witness &witness) {
  std::vector<std::string> items = splitAssumption(scenario.assumption);
  for (const Scalar &scalar : witness.arguments) {
    const bool given = std::ranges::any_of(scenario.launch->arguments, [&](const auto &argument) {
      return argument.parameter == scalar.parameter && argument.offset == scalar.offset;
    });
    if (!given && scalar.bits && scalar.kind == Scalar::Kind::Integer && !scalar.name.empty()) {
      items.push_back(scalar.name + " = " +
                      std::to_string(program::signExtend(*scalar.bits, 8 * scalar.bytes)));
    }
  }
  std::set<std::string> names;
  std::vector<std::string> shown;
  for (const std::string &item : items) {
    if (!names.insert(item.substr(0, item.rfind(" = "))).second) {
      continue;
    }
    if (shown.size() == kMaxAssumedValues) {
      shown.emplace_back("...");
      break;
    }
    shown.push_back(item);
  }
  return llvm::join(shown, ", ");
}

} // namespace

void noteLaunch(Fault &fault) {
  const symbolic::Scenario &scenario = fault.scenario();
  const symbolic::Launch &launch = *scenario.launch;
  if (!fault.dependsOnLaunch) {
    return;
  }
  if (launch.location != fault.finding.location) {
    std::string message = "launched here";
    if (!scenario.blockInferred) {
      message += " with " + spellBlock(scenario.block);
    }
    if (!fault.observation->assumed && !scenario.assumption.empty()) {
      message += ", for example with " + scenario.assumption;
    }
    fault.note(launch.location, message, Role::Launch);
  }
  for (const SourceLocation &caller : launch.callers) {
    fault.note(caller, "the launch is reached through this call", Role::Launch);
  }
}

std::string spellAssumption(const Fault &fault, const Witness &witness) {
  if (!fault.dependsOnLaunch) {
    return {};
  }
  const symbolic::Scenario &scenario = fault.scenario();
  if (!fault.observation->assumed && !fault.dataIndexed) {
    const bool atLaunch = scenario.launch->location == fault.finding.location;
    return atLaunch && !scenario.assumption.empty()
               ? " (for example with " + scenario.assumption + ")"
               : "";
  }
  const std::string text = spellAssumedValues(scenario, witness);
  if (text.empty()) {
    return fault.dataIndexed ? " (the index depends on the data)" : " (for some inputs)";
  }
  return (fault.dataIndexed ? " (the index depends on the data; assuming " : " (assuming ") + text +
         ")";
}

} // namespace smemlint::checks
