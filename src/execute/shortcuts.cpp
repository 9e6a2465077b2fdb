#include "smemlint/execute/shortcuts.h"

#include "smemlint/program/tensor_maps.h"

namespace smemlint::execute {

namespace {

std::string describeUnknownBox(const program::Program &program, const Shortcut &shortcut) {
  const std::string place = placeOf(program.sites[shortcut.site]);
  for (const program::TensorMapSlot &slot : program::findTensorMaps(program)) {
    if (slot.object == shortcut.object && slot.offset == shortcut.offset) {
      return "the box of the tensor map that is copied at " + place +
             " is not known; state it with box-bytes: {\"" + slot.path +
             "\": BYTES} in the configuration";
    }
  }
  return "cannot tell which tensor map is copied at " + place +
         "; box-bytes in the configuration states the box of a CUtensorMap that is a parameter, a "
         "member of one, a device variable, or the target of a pointer parameter";
}

} // namespace

std::string placeOf(const program::Site &site) {
  const SourceLocation location = site.userLocation();
  return location.file.substr(location.file.rfind('/') + 1) + ":" + std::to_string(location.line);
}

Limit describe(const program::Program &program, const Shortcut &shortcut) {
  using enum Shortcut::Kind;
  const program::Site &site = program.sites[shortcut.site];
  const std::string place = placeOf(site);
  const auto limit = [&](const char *kind, std::string message) {
    return Limit{kind, site.userLocation(), std::move(message)};
  };
  switch (shortcut.kind) {
  case AlikeTrips:
    return limit("alike-trips",
                 "trips of the loop at " + place + " that repeat others were skipped");
  case OtherTrips:
    return limit("skipped-trips", "the middle trips of the loop at " + place +
                                      " were skipped; --effort=deep runs more");
  case CutLoop:
    return limit("cut-loop", "the loop at " + place + " was left before its end");
  case StuckLoop:
    return limit("endless-loop", "the loop at " + place + " may not end");
  case OutOfSteps:
    return limit("steps", "the step budget ran out; --effort=deep raises it");
  case UnknownCall:
    return limit("unknown-call", "cannot follow " + program.texts[shortcut.text] + " at " + place);
  case UnknownBytes:
    return limit("launch-size", "the launch's dynamic size is not known; state it with "
                                "dynamic-bytes in the configuration");
  case UnknownCluster:
    return limit("cluster", "no launch gives the size of the cluster that is used at " + place);
  case OutsideCluster:
    return limit("cluster", place + " names a block that the launch's cluster does not have");
  case UnknownMBarrier:
    return limit("mbarrier", "found no initialised mbarrier at " + place);
  case UnknownDescriptor:
    return limit("descriptor", "cannot resolve the matrix descriptor at " + place);
  case UnknownBox:
    return limit("tensor-box", describeUnknownBox(program, shortcut));
  case UnknownWait:
    return limit("unknown-wait", "cannot tell what ends the wait at " + place);
  case HugeCopy:
    return limit("huge-copy", "the copy at " + place + " is larger than any shared memory");
  case UnwrittenValues:
    return limit("unwritten-values",
                 "what is read from unwritten cells at " + place + " was not always followed");
  case StoredValues:
    break;
  }
  return limit("stored-values",
               "the stores that collide at " + place + " were not always compared");
}

} // namespace smemlint::execute
