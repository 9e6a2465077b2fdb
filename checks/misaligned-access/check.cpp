#include "checks/check.h"
#include "checks/pictures/pictures.h"
#include "checks/spelling.h"

namespace smemlint::checks::misaligned_access {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *event = std::get_if<execute::Misaligned>(&observation.event);
  if (event == nullptr) {
    return std::nullopt;
  }
  const execute::Access &access = event->access;
  const program::Object &array = kernel.object(access.object);
  const std::string need = "needs " + std::to_string(event->alignment) + "-byte alignment";
  if (event->ofSize) {
    return faultAt(kernel, observation, access,
                   spellAccess(kernel, access) + " with a bulk copy of " +
                       std::to_string(access.bytes) + " bytes, which is no multiple of " +
                       std::to_string(event->alignment));
  }
  if (event->baseOnly) {
    Fault fault = faultAt(kernel, observation, access,
                          "this access " + need + ", but the declaration of '" + array.name +
                              "' promises only " + std::to_string(array.alignment));
    fault.finding.severity = Severity::Note;
    fault.dependsOnLaunch = false;
    return fault;
  }
  Fault fault = faultAt(kernel, observation, access,
                        spellAccess(kernel, access) + " with an access that " + need +
                            ", at an offset of " + std::to_string(access.offset) + " bytes");
  fault.noteDeclaration(kernel);
  return fault;
}

void advise(const Kernel &kernel, Fault &fault) {
  const auto &event = *fault.event<execute::Misaligned>();
  const std::string alignment = std::to_string(event.alignment);
  if (event.ofSize) {
    fault.help({}, "copy a multiple of " + alignment + " bytes, and the rest with plain accesses");
    return;
  }
  drawLayout(kernel, fault);
  if (event.baseOnly) {
    fault.help(kernel.object(fault.object).declaration,
               "declare it with __align__(" + alignment + ")");
  } else {
    fault.help({}, "round each part's offset and each row's length up to a multiple of " +
                       alignment + " bytes");
  }
}

} // namespace

Check define() { return {.observe = observe, .advise = advise}; }

} // namespace smemlint::checks::misaligned_access
