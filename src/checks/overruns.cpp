#include "checks/overruns.h"

#include "checks/spelling.h"

namespace smemlint::checks {
namespace {

using execute::OutOfBounds;

/// The name of the struct's array that a pointer has left; null for any other overrun.
const std::string *overrunMember(const Kernel &kernel, const OutOfBounds &overrun) {
  for (const program::Subscript &subscript :
       kernel.program.instructions[overrun.access.instruction].subscripts) {
    if (subscript.member != kNone && overrun.subscript &&
        overrun.subscript->extent == subscript.extent) {
      return &kernel.program.texts[subscript.member];
    }
  }
  return nullptr;
}

Blame blameFor(const Kernel &kernel, const OutOfBounds &overrun,
               const symbolic::Scenario &scenario) {
  const execute::Access &access = overrun.access;
  if (kernel.object(access.object).dynamic && access.offset >= 0 &&
      (!overrun.subscript || scenario.dynamicBytes == 0U)) {
    return Blame::Launch;
  }
  const bool handedOver = kernel.program.instructions[access.instruction].argumentCall != kNone;
  const bool leaves =
      kernel.leavesObject(access, scenario) || overrunMember(kernel, overrun) != nullptr;
  return handedOver && leaves ? Blame::Call : Blame::Access;
}

/// Whether the offset names the element that was meant: the index at fault is the first one.
bool offsetShowsIndex(const Kernel &kernel, const OutOfBounds &overrun) {
  const uint32_t index = kernel.object(overrun.access.object).type;
  if (!overrun.subscript) {
    return true;
  }
  if (index == kNone || kernel.program.types[index].kind != program::Type::Kind::Array ||
      kernel.program.types[index].element == kNone) {
    return false;
  }
  const program::Type &array = kernel.program.types[index];
  const auto stride = static_cast<int64_t>(kernel.program.types[array.element].bytes);
  const int64_t rest = overrun.access.offset - overrun.subscript->index * stride;
  return overrun.subscript->extent * stride == array.bytes && rest >= 0 && rest < stride;
}

/// Whether the access can land on another cell of its own array.
bool straysWithinObject(const Kernel &kernel, const Fault &fault) {
  const OutOfBounds &overrun = *fault.event<OutOfBounds>();
  return overrun.subscript &&
         (kernel.program.instructions[fault.instruction].subscripts.size() > 1 ||
          !kernel.leavesObject(overrun.access, fault.scenario()));
}

} // namespace

const OutOfBounds *overrunBlamedOn(Blame blame, const Kernel &kernel,
                                   const verdict::Observation &observation) {
  const auto *overrun = std::get_if<OutOfBounds>(&observation.event);
  return overrun != nullptr && blameFor(kernel, *overrun, observation.scenario) == blame ? overrun
                                                                                         : nullptr;
}

std::string describeOverrun(const Kernel &kernel, const OutOfBounds &overrun) {
  const execute::Access &access = overrun.access;
  const std::string declaration = "'" + spellDeclaration(kernel, access.object) + "'";
  if (const std::string *member = overrunMember(kernel, overrun)) {
    return spell(kernel, access.thread) + " " + verbOf(access) + " element " +
           std::to_string(overrun.subscript->index) + " of the member '" + *member +
           "', which has " + counted(overrun.subscript->extent, "element") + ", in " + declaration;
  }
  if (!offsetShowsIndex(kernel, overrun)) {
    return spell(kernel, access.thread) + " " + verbOf(access) + " " + declaration +
           " with index " +
           std::to_string(sourceSubscript(kernel, access.object, overrun.subscript->index,
                                          overrun.subscript->extent)) +
           " in a dimension of " + counted(overrun.subscript->extent, "element");
  }
  std::string where = access.offset < 0 ? ", before the start of " : ", past the end of ";
  if (access.offset >= 0 && access.offset < std::ptrdiff_t(kernel.object(access.object).bytes)) {
    where = " as " + counted(access.bytes, "byte") + ", which reach past the end of ";
  }
  return spellAccess(kernel, access) + where + declaration;
}

bool followsFromOverrun(const Kernel &kernel, const Fault &cause, const Fault &effect) {
  if (!sameLaunch(cause, effect) || effect.object == kNone) {
    return false;
  }
  const bool bothDynamic =
      kernel.object(cause.object).dynamic && kernel.object(effect.object).dynamic;
  if (cause.object != effect.object && !bothDynamic) {
    return false;
  }
  if (const auto *overrun = effect.event<OutOfBounds>()) {
    const std::string *member = overrunMember(kernel, *overrun);
    return kernel.leavesObject(overrun->access, effect.scenario()) ||
           (member != nullptr && member == overrunMember(kernel, *cause.event<OutOfBounds>()));
  }
  if (const auto *race = effect.event<execute::Race>()) {
    const bool takesPart = cause.instruction == race->earlier.instruction ||
                           cause.instruction == race->later.instruction;
    execute::Access byte = race->later;
    byte.bytes = 1;
    return kernel.leavesObject(byte, effect.scenario()) ||
           (takesPart && straysWithinObject(kernel, cause));
  }
  // A store that goes astray leaves its cell unwritten.
  return effect.event<execute::UninitializedRead>() != nullptr &&
         (cause.event<OutOfBounds>()->access.kind == execute::Access::Kind::Write ||
          kernel.onSameLine(cause.instruction, effect.instruction));
}

} // namespace smemlint::checks
