#include "checks/fault.h"

#include "smemlint/support/third_party.h"

#include <algorithm>
#include <utility>

namespace smemlint::checks {

void Fault::note(const SourceLocation &location, std::string message, Role role) {
  if (location.line != 0) {
    finding.related.push_back({location, std::move(message), role});
  }
}

void Fault::help(const SourceLocation &location, std::string message) {
  note(location.line == 0 ? finding.location : location, std::move(message), Role::Help);
}

void Fault::noteCallers(const Kernel &kernel, uint32_t site) {
  const std::vector<program::Site::Frame> &frames = kernel.program.sites[site].frames;
  // Of the frames below the user's, one is enough. The toolkit's would say nothing new.
  const auto user = std::ranges::find(frames, false, &program::Site::Frame::library);
  const auto origin = std::find_if(frames.begin(), user, [&](const program::Site::Frame &frame) {
    return user == frames.end() || isThirdParty(frame.location.file, kernel.context.unit);
  });
  if (origin != user) {
    note(origin->location, "it happens here, in '" + origin->function + "'", Role::Origin);
  }
  const program::Site::Frame *callee = nullptr;
  for (const program::Site::Frame &frame : frames) {
    if (frame.library) {
      continue;
    }
    if (callee != nullptr) {
      const bool isLambda = callee->function.empty() || callee->function.ends_with("operator()");
      note(frame.location,
           isLambda ? "in the call made here" : "in '" + callee->function + "', called here",
           Role::Caller);
    }
    callee = &frame;
  }
}

void Fault::noteAccess(const Kernel &kernel, const execute::Access &access, std::string message) {
  note(kernel.placeOf(access.instruction), std::move(message), Role::Access);
  noteCallers(kernel, kernel.program.instructions[access.instruction].site);
}

void Fault::noteDeclaration(const Kernel &kernel) {
  const program::Object &variable = kernel.object(object);
  note(variable.declaration, "'" + variable.name + "' is declared here");
}

void Fault::soften() { finding.severity = std::min(finding.severity, Severity::Warning); }

Fault faultAt(const verdict::Observation &observation, const SourceLocation &location,
              std::string message) {
  Fault fault{.observation = &observation};
  fault.finding.severity = observation.assumed ? Severity::Warning : Severity::Error;
  fault.finding.location = location;
  fault.finding.message = std::move(message);
  return fault;
}

Fault faultAt(const Kernel &kernel, const verdict::Observation &observation, uint32_t site,
              const execute::Thread &thread, std::string message) {
  Fault fault = faultAt(observation, kernel.placeOfSite(site), std::move(message));
  fault.threads = {thread.index};
  fault.noteCallers(kernel, site);
  return fault;
}

Fault faultAt(const Kernel &kernel, const verdict::Observation &observation,
              const execute::Access &access, std::string message) {
  Fault fault =
      faultAbout(observation, access, kernel.placeOf(access.instruction), std::move(message));
  fault.noteCallers(kernel, kernel.program.instructions[access.instruction].site);
  return fault;
}

Fault faultAbout(const verdict::Observation &observation, const execute::Access &access,
                 const SourceLocation &location, std::string message) {
  Fault fault = faultAt(observation, location, std::move(message));
  fault.object = access.object;
  fault.instruction = access.instruction;
  fault.threads = {access.thread.index};
  fault.byteOffset = access.offset;
  fault.dataIndexed = access.dataIndexed;
  return fault;
}

} // namespace smemlint::checks
