#include "checks/races.h"
#include "checks/repairs/repairs.h"
#include "checks/repairs/statements.h"

#include <map>

namespace smemlint::checks::repairs {
namespace {

using Binding = FileOutline::Binding;
using Guard = FileOutline::Guard;
using Store = FileOutline::Store;
using program::Op;

/// The store whose value is read in one access of a race, and which makes the other.
const Store *storeRacingWithItself(const Kernel &kernel, const execute::Race &race) {
  const bool readIsFirst = race.earlier.kind == execute::Access::Kind::Read;
  const execute::Access &read = readIsFirst ? race.earlier : race.later;
  const execute::Access &write = readIsFirst ? race.later : race.earlier;
  const CodePlace place = codeAt(kernel, kernel.placeOf(read.instruction));
  const Store *store = place.in(&FileOutline::stores);
  const bool matches =
      store != nullptr && read.kind == execute::Access::Kind::Read &&
      store->value.range.contains(place.offset) &&
      store == codeAt(kernel, kernel.placeOf(write.instruction)).in(&FileOutline::stores);
  return matches ? store : nullptr;
}

/// The guard whose body is nothing but the store; null if there is none that can be repeated.
const Guard *guardOf(CodePlace place, const Store &store) {
  const Guard *guard = place.in(&FileOutline::guards);
  if (guard == nullptr || !staysTrue(*place.file, *guard)) {
    return nullptr;
  }
  const FileOutline::Block *block = place.in(&FileOutline::blocks);
  const bool bracesOnlyIt = block != nullptr && block->range == guard->body &&
                            block->statements.size() == 1 &&
                            block->statements[0].range == store.range;
  return guard->body == store.range || bracesOnlyIt ? guard : nullptr;
}

/// Reads a store's value ahead of a barrier. False if the store is part of something larger.
bool split(Fix &fix, CodePlace place, const std::string &name, const std::string &barrier,
           bool barrierAfter) {
  const FileOutline &file = *place.file;
  const Store &store = *place.in(&FileOutline::stores);
  const Guard *guard = guardOf(place, store);
  const TextRange whole = guard != nullptr ? guard->range : store.range;
  for (const StatementPlace &statement : statementsAround(place)) {
    if (statement.statement().range != whole) {
      continue;
    }
    const std::string value = file.text.textOf(store.value.range);
    const std::string read =
        guard != nullptr ? file.spell(guard->condition, Binding::Sum) + " ? " + value + " : 0"
                         : value;
    addEdit(fix, statement.insert({"const auto " + name + " = " + read + ";", barrier + ";"}));
    addEdit(fix, file.text.replace(store.value.range, name));
    if (barrierAfter) {
      addEdit(fix, statement.next().insert({barrier + ";"}));
    }
    return true;
  }
  return false;
}

/// Whether a block can be closed at an offset and opened again.
bool canCut(const FileOutline &file, TextRange block, uint32_t cut) {
  return llvm::none_of(file.ties, [&](uint32_t tie) { return block.contains(tie); }) &&
         llvm::none_of(file.uses, [&](const FileOutline::Use &use) {
           return block.contains(use.variable) && use.variable < cut && use.at > cut;
         });
}

/// Where a wait for a `cp.async` belongs: before the last barrier between the copy and the access,
/// or before the access if the thread that copies makes it.
std::optional<uint32_t> placeToWait(const Kernel &kernel, const execute::Race &race) {
  if (race.earlier.thread.index == race.later.thread.index) {
    return race.later.instruction;
  }
  for (uint32_t index = race.later.instruction; index > 0 && separates(kernel, index, race);
       --index) {
    if (kernel.program.instructions[index].op == Op::Barrier) {
      return index;
    }
  }
  return std::nullopt;
}

} // namespace

std::vector<Fix> splitStores(const Kernel &kernel, const Fault &fault, const std::string &barrier) {
  std::map<SourceLocation, CodePlace> stores;
  for (const verdict::Observation &observation : kernel.observations) {
    const auto *race = std::get_if<execute::Race>(&observation.event);
    const Store *store = race != nullptr && namesAccess(kernel, fault.finding, race->later)
                             ? storeRacingWithItself(kernel, *race)
                             : nullptr;
    if (store != nullptr) {
      const FileOutline *file = codeAt(kernel, kernel.placeOf(race->later.instruction)).file;
      stores.try_emplace(file->text.locate(store->range.begin),
                         CodePlace{file, store->range.begin});
    }
  }
  std::vector<Fix> fixes;
  for (const bool barrierAfter : {false, true}) {
    Fix fix{"read into a local variable, call " + barrier + ", and then store"};
    unsigned names = 0;
    if (!stores.empty() && llvm::all_of(llvm::make_second_range(stores), [&](CodePlace place) {
          return split(fix, place, place.file->text.freshName("loaded", names++), barrier,
                       barrierAfter);
        })) {
      fixes.push_back(std::move(fix));
    }
  }
  return fixes;
}

std::optional<Fix> liftBarrier(const Kernel &kernel, const Fault &fault) {
  const CodePlace place = codeAt(kernel, fault.finding.location);
  const std::vector<StatementPlace> around = statementsAround(place);
  const Guard *guard = place.in(&FileOutline::guards);
  if (around.size() < 2 || guard == nullptr || !around[0].statement().isBarrier ||
      around[0].block->range != guard->body || around[1].statement().range != guard->range ||
      !staysTrue(*place.file, *guard)) {
    return std::nullopt;
  }
  const SourceText &text = place.file->text;
  Fix fix{"move the barrier out of the branch"};
  for (const FileOutline::Statement &statement : around[0].block->statements) {
    if (!statement.isBarrier) {
      continue;
    }
    const std::optional<TextRange> semicolon =
        text.findWord({statement.range.end, guard->body.end}, ";");
    if (!semicolon || !canCut(*place.file, guard->body, statement.range.begin)) {
      return std::nullopt;
    }
    fix.edits.push_back(
        text.replaceStatement({statement.range.begin, semicolon->begin + 1},
                              {"}", text.textOf({statement.range.begin, semicolon->begin + 1}),
                               "if (" + text.textOf(guard->condition.range) + ") {"},
                              guard->range.begin));
  }
  return fix;
}

std::vector<Fix> waitForCopies(const Kernel &kernel, const execute::Race &race) {
  const auto &instructions = kernel.program.instructions;
  const std::optional<uint32_t> place = placeToWait(kernel, race);
  if (!place || *place < race.earlier.instruction ||
      instructions[race.earlier.instruction].op != Op::AsyncCopy ||
      std::any_of(
          &instructions[race.earlier.instruction], &instructions[*place],
          [](const program::Instruction &step) {
            return step.op == Op::WaitGroup || step.op == Op::AsyncArrive;
          })) {
    return {};
  }
  std::vector<Fix> fixes;
  for (const StatementPlace &statement : statementsAround(codeAt(kernel, kernel.placeOf(*place)))) {
    fixes.push_back(
        {"add __pipeline_wait_prior(0)", {statement.insert({"__pipeline_wait_prior(0);"})}});
  }
  return fixes;
}

} // namespace smemlint::checks::repairs
