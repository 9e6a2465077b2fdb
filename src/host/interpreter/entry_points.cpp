#include "host/interpreter/interpreter.h"

#include <llvm/Support/SaveAndRestore.h>

namespace smemlint::host {

bool Interpreter::run(const EntryPoint &entry, uint64_t steps) {
  const llvm::SaveAndRestore current(entry_, &entry);
  limit_ = entryLimit_ = steps_ + steps;
  path_ = {.live = true};
  memory_.clearInitial();
  deviceVariables_.clear();
  callEntryPoint(entry);
  // A later call finds what the earlier ones left in static locals.
  const bool repeats = entry.mode == Mode::Faithful && entry.function.launches &&
                       !entry.function.isMain() && entry.function.variable == nullptr;
  Changes changes;
  while (repeats && path_.live && keepOnlyStatics()) {
    const Heap before = path_.heap;
    callEntryPoint(entry);
    if (!widenStatics(before, changes)) {
      break;
    }
  }
  return steps_ <= entryLimit_;
}

void Interpreter::callEntryPoint(const EntryPoint &entry) {
  Values arguments;
  for (const Parameter &parameter : code_.parametersOf(entry.function)) {
    arguments.push_back(entryArgument(entry, parameter, arguments.size()));
  }
  const bool takesOptions = entry.function.isMain() && arguments.size() > 1;
  argumentCount_ = takesOptions ? arguments[0] : kNothing;
  commandLine_ = takesOptions ? arguments[1] : kNothing;
  enter(entry.function, nullptr, terms_.object(), arguments, kVoidType);
}

TermId Interpreter::entryArgument(const EntryPoint &entry, const Parameter &parameter,
                                  uint32_t index) {
  const Type &type = *parameter.type;
  const auto unknownObject = [&] {
    const TermId object = terms_.object(entry.origin);
    memory_.forget(path_.heap, object, kVoidType);
    return object;
  };
  const TermId argument =
      parameter.byAddress ? unknownObject()
                          : numbers_.fresh(type, {.name = parameter.name, .origin = entry.origin});
  if (entry.call == nullptr) {
    return argument;
  }
  for (const ExternalCall::Value &given : entry.call->values) {
    if (given.parameter != index) {
      continue;
    }
    const TermId value = terms_.constant(given.value);
    const auto leaf = std::ranges::find(type.leaves, given.offset, &Type::Leaf::offset);
    if (!parameter.byAddress) {
      return type.kind == Type::Kind::Pointer && given.value != 0 ? unknownObject() : value;
    }
    store(terms_.add(argument, given.offset), leaf != type.leaves.end() ? *leaf->type : type,
          value);
  }
  return argument;
}

/// Keeps the static locals and the kernels' attributes. Returns whether a static local was written.
bool Interpreter::keepOnlyStatics() {
  bool any = false;
  std::erase_if(path_.heap, [&](const Heap::value_type &entry) {
    const Global *global = terms_.globalOf(entry.first);
    const bool isStatic = global != nullptr && global->staticLocal;
    any = any || isStatic;
    return !isStatic && terms_.functionOf(entry.first) == nullptr;
  });
  return any;
}

/// Makes unknown the static locals that go on changing. Flags only select among earlier calls.
bool Interpreter::widenStatics(const Heap &before, Changes &changes) {
  const size_t known = changes.size();
  const Heap after = path_.heap;
  for (const auto &[object, contents] : after) {
    const Global *global = terms_.globalOf(object);
    if (global == nullptr || !global->staticLocal || !global->reassigned) {
      continue;
    }
    for (const Cell &cell : contents->cells) {
      const TermId address = terms_.add(object, cell.offset);
      if (!terms_[cell.value].boolean && cell.value != memory_.load(before, address, *cell.type) &&
          changes.try_emplace({object, cell.offset}).second) {
        store(address, *cell.type, numbers_.fresh(*cell.type, {.persistent = true}));
      }
    }
  }
  return changes.size() != known;
}

} // namespace smemlint::host
