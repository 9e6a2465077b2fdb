#pragma once

#include "checks/kernel.h"

#include <string>
#include <variant>

namespace smemlint::checks {

using Role = RelatedPlace::Role;

/// What one event shows. The faults that are left after merging become the findings; the rule's
/// name, the launch, the assumptions and the witness are added for them.
struct Fault {
  const verdict::Observation *observation = nullptr;
  Finding finding;
  uint32_t object = kNone;
  uint32_t instruction = 0;
  uint64_t weight = 0; ///< Of merged faults the heaviest is shown, and then the first.
  std::vector<Dim3> threads;
  std::optional<int64_t> byteOffset;
  bool dataIndexed = false;
  bool mayNotEnd = false;
  bool dependsOnLaunch = true;

  template <class Event> [[nodiscard]] const Event *event() const {
    return std::get_if<Event>(&observation->event);
  }
  [[nodiscard]] const symbolic::Scenario &scenario() const { return observation->scenario; }

  void note(const SourceLocation &location, std::string message, Role role = Role::Note);
  void help(const SourceLocation &location, std::string message);
  /// Notes the user's calls that lead to a site.
  void noteCallers(const Kernel &kernel, uint32_t site);
  /// Notes another access that takes part, and the calls that lead to it.
  void noteAccess(const Kernel &kernel, const execute::Access &access, std::string message);
  void noteDeclaration(const Kernel &kernel);
  /// Makes it a warning at most.
  void soften();
};

/// A fault at a place. It is an error unless the observation rests on an assumption.
Fault faultAt(const verdict::Observation &observation, const SourceLocation &location,
              std::string message);
/// A fault of one thread at a site, with the calls that lead there.
Fault faultAt(const Kernel &kernel, const verdict::Observation &observation, uint32_t site,
              const execute::Thread &thread, std::string message);
/// A fault at an access, with the calls that lead there.
Fault faultAt(const Kernel &kernel, const verdict::Observation &observation,
              const execute::Access &access, std::string message);
/// A fault that an access shows but that lies at another place. The caller notes the access.
Fault faultAbout(const verdict::Observation &observation, const execute::Access &access,
                 const SourceLocation &location, std::string message);

inline bool sameLaunch(const Fault &a, const Fault &b) {
  return a.scenario().launch == b.scenario().launch;
}

} // namespace smemlint::checks
