#include "checks/check.h"
#include "checks/pictures/pictures.h"
#include "checks/spelling.h"

namespace smemlint::checks::extern_alias {
namespace {

std::optional<Fault> observe(const Kernel &kernel, const verdict::Observation &observation) {
  const auto *event = std::get_if<execute::ExternAlias>(&observation.event);
  if (event == nullptr) {
    return std::nullopt;
  }
  const bool readIsSecond = kernel.object(event->overwrite.object).declaration <
                            kernel.object(event->read.object).declaration;
  const execute::Access &access = readIsSecond ? event->read : event->overwrite;
  const program::Object &second = kernel.object(access.object);
  const program::Object &first =
      kernel.object(readIsSecond ? event->overwrite.object : event->read.object);
  Fault fault = faultAbout(observation, access, second.declaration,
                           "'" + second.name + "' and '" + first.name +
                               "' are used as separate arrays, but all extern __shared__ arrays "
                               "start at the same address");
  fault.threads = {event->read.thread.index, event->overwrite.thread.index};
  fault.note(first.declaration, "'" + first.name + "' is declared here");
  fault.noteAccess(kernel, event->overwrite,
                   spellAccess(kernel, event->overwrite) + " here, which replaces " +
                       spellCell(kernel, event->read));
  fault.noteAccess(kernel, event->read, spellAccess(kernel, event->read) + " here");
  return fault;
}

bool explains(const Kernel &kernel, const Fault & /*cause*/, const Fault &effect) {
  if (const auto *race = effect.event<execute::Race>()) {
    return race->earlier.object != race->later.object;
  }
  return effect.event<execute::UninitializedRead>() != nullptr &&
         kernel.object(effect.object).dynamic;
}

/// All of a kernel's extern arrays are one buffer, and one new layout mends them.
bool sameFault(const Kernel & /*kernel*/, const Fault & /*a*/, const Fault & /*b*/) { return true; }

void advise(const Kernel &kernel, Fault &fault) {
  drawLayout(kernel, fault);
  fault.help({}, "declare one extern array, and point into it at an offset for each part");
}

} // namespace

Check define() {
  return {.observe = observe, .explains = explains, .sameFault = sameFault, .advise = advise};
}

} // namespace smemlint::checks::extern_alias
