#include "checks/races.h"
#include "checks/repairs/repairs.h"
#include "checks/repairs/statements.h"

#include <array>
#include <set>

namespace smemlint::checks::repairs {
namespace {

using Binding = FileOutline::Binding;
using Number = FileOutline::Number;
using Update = FileOutline::Update;
using Operation = Update::Operation;

/// By Operation.
constexpr std::array kFunctions{"atomicAdd", "atomicSub", "atomicAnd", "atomicOr",
                                "atomicXor", "atomicMin", "atomicMax"};

bool isExtremum(const Update &update) {
  return update.operation == Operation::Min || update.operation == Operation::Max;
}

/// Whether CUDA has an atomic function that computes what the update does. In a template, `store`
/// shows one instance; the others fail to compile if they differ.
bool hasAtomic(const Update &update, const program::Instruction &store) {
  const Number target = update.target.number;
  const bool isFloat =
      target == Number::Float || (target == Number::Dependent && store.has(program::kFloat));
  // The amount would be truncated before the sum, not after it.
  if (target == Number::None || (!isFloat && update.amount.number == Number::Float)) {
    return false;
  }
  if (isExtremum(update)) {
    return !isFloat && update.sameTypes && store.width >= 32;
  }
  if (target == Number::Dependent) {
    return store.width >= 32 && (!isFloat || update.operation == Operation::Add);
  }
  return target != Number::OtherInteger;
}

std::string addressOf(const FileOutline &file, const Update &update) {
  const std::string address = update.pointer.empty()
                                  ? "&" + file.spell(update.target, Binding::Operand)
                                  : file.text.textOf(update.pointer);
  return update.isVolatile ? "const_cast<" + update.type + " *>(" + address + ")" : address;
}

/// The amount takes the target's type first: the negative of an unsigned value is not negative.
std::string negatedAmount(const FileOutline &file, const Update &update) {
  if (update.amount.range.empty()) {
    return "-1";
  }
  const bool keepsMeaning = update.sameTypes || update.amount.number == Number::Float;
  return keepsMeaning
             ? "-" + file.spell(update.amount, Binding::Operand)
             : "-static_cast<" + update.type + ">(" + file.text.textOf(update.amount.range) + ")";
}

/// The comments between the parts that the call keeps as they are written.
std::string looseComments(const FileOutline &file, const Update &update) {
  std::vector<TextRange> kept{update.pointer.empty() ? update.target.range : update.pointer};
  if (!update.amount.range.empty()) {
    kept.push_back(update.amount.range);
  }
  kept.push_back({update.range.end, update.range.end});
  std::ranges::sort(kept, {}, &TextRange::begin);
  std::string comments;
  uint32_t begin = update.range.begin;
  for (const TextRange part : kept) {
    comments += file.text.commentsIn({begin, part.begin});
    begin = part.end;
  }
  return comments;
}

std::string callFor(const FileOutline &file, const Update &update, const std::string &comments) {
  const bool addsNegative =
      update.operation == Operation::Subtract &&
      (update.target.number == Number::Float || update.target.number == Number::Unsigned64);
  const std::string function =
      kFunctions.at(static_cast<size_t>(addsNegative ? Operation::Add : update.operation));
  std::string amount = update.amount.range.empty() ? "1" : file.text.textOf(update.amount.range);
  if (addsNegative) {
    amount = negatedAmount(file, update);
  }
  return function + "(" + addressOf(file, update) + ", " + comments + amount + ")";
}

/// The fault's own store first, then the others that lose updates of its array.
std::vector<uint32_t> racingStores(const Kernel &kernel, const Fault &fault) {
  std::vector<uint32_t> stores{fault.instruction};
  for (const verdict::Observation &observation : kernel.observations) {
    const auto *race = std::get_if<execute::Race>(&observation.event);
    if (race != nullptr && losesUpdate(*race) &&
        (race->later.object == fault.object || namesAccess(kernel, fault.finding, race->later))) {
      stores.insert(stores.end(), {race->earlier.instruction, race->later.instruction});
    }
  }
  return stores;
}

} // namespace

std::optional<Fix> makeAtomic(const Kernel &kernel, const Fault &fault) {
  Fix fix;
  std::set<const Update *> done;
  for (const uint32_t store : racingStores(kernel, fault)) {
    const CodePlace place = codeAt(kernel, kernel.placeOf(store));
    const Update *update = place.in(&FileOutline::updates);
    if (update == nullptr || !hasAtomic(*update, kernel.program.instructions[store])) {
      return std::nullopt;
    }
    if (!done.insert(update).second) {
      continue;
    }
    const FileOutline &file = *place.file;
    const bool endsBlock =
        isExtremum(*update) && llvm::any_of(file.blocks, [&](const FileOutline::Block &block) {
          return block.range.end == update->range.end;
        });
    fix.title = fix.title.empty() ? "use " + callFor(file, *update, "") : fix.title;
    fix.edits.push_back(
        file.text.replace(update->range, callFor(file, *update, looseComments(file, *update)) +
                                             (endsBlock ? ";" : "")));
  }
  return fix;
}

bool racesWithinExtremum(const Kernel &kernel, const execute::Race &race) {
  const auto updateAt = [&](const execute::Access &access) {
    return codeAt(kernel, kernel.placeOf(access.instruction)).in(&FileOutline::updates);
  };
  const Update *update = updateAt(race.later);
  return update != nullptr && isExtremum(*update) && update == updateAt(race.earlier);
}

} // namespace smemlint::checks::repairs
