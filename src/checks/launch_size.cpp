#include "checks/overruns.h"
#include "checks/source_text.h"
#include "checks/spelling.h"

#include <algorithm>

namespace smemlint::checks {
namespace {

/// A size that is short by a factor up to this was likely computed for a narrower type.
constexpr uint64_t kMaxWidening = 4;

uint64_t neededBytes(const execute::OutOfBounds &overrun) {
  return std::max<uint64_t>(overrun.neededBytes, overrun.access.offset + overrun.access.bytes);
}

/// " * sizeof(float)", or " * 8" where the values are wider than the array's elements.
std::string timesElement(const program::Type &element, uint64_t bytes) {
  if (bytes == 1) {
    return {};
  }
  const bool named = element.bytes == bytes && !element.name.empty();
  return " * " + (named ? "sizeof(" + element.name + ")" : std::to_string(bytes));
}

/// The number of threads in terms of the launch's block, which is a number or a `dim3`.
std::vector<std::string> threadCounts(const symbolic::Scenario &scenario) {
  const std::string &text = scenario.launch->blockSpelling.text;
  if (text.empty()) {
    return {};
  }
  const std::string block = parenthesized(text);
  const std::string volume = block + ".x * " + block + ".y * " + block + ".z";
  if (scenario.block.volume() != scenario.block.x) {
    return {volume};
  }
  return {block, volume};
}

/// Expressions for the size, first those that stay right when the launch's values change.
std::vector<std::string> sizeCandidates(const Kernel &kernel, const Fault &fault) {
  const symbolic::Scenario &scenario = fault.scenario();
  const auto &overrun = *fault.event<execute::OutOfBounds>();
  const uint64_t needed = neededBytes(overrun);
  const uint64_t given = scenario.dynamicBytes.value_or(0);
  const program::Type element = kernel.elementOf(fault.object);
  const uint64_t unit =
      std::max<uint64_t>(element.bytes == 1 ? overrun.access.bytes : element.bytes, 1);
  const std::string givenText = parenthesized(scenario.launch->bytesSpelling.text);

  std::vector<std::string> sizes;
  if (!givenText.empty() && needed <= given * unit && 2 * needed > given * unit &&
      givenText.find("sizeof") == std::string::npos) {
    sizes.push_back(givenText + timesElement(element, unit));
  } else if (!givenText.empty() && given != 0 && needed % given == 0 &&
             needed / given <= kMaxWidening) {
    sizes.push_back(std::to_string(needed / given) + " * " + givenText);
  }
  if (const uint64_t perThread = needed / scenario.block.volume();
      perThread * scenario.block.volume() == needed && perThread == unit) {
    for (const std::string &threads : threadCounts(scenario)) {
      sizes.push_back(threads + timesElement(element, unit));
    }
  }
  // A number is only right where nothing about the run was chosen, and never replaces a formula.
  if (!fault.observation->assumed && scenario.values.empty() &&
      (given == 0 || givenText.find_first_not_of("0123456789 *") == std::string::npos)) {
    sizes.push_back(std::to_string((needed + unit - 1) / unit) + timesElement(element, unit));
  }
  return sizes;
}

std::string describeRemedy(const Kernel &kernel, const Fault &fault) {
  const symbolic::Scenario &scenario = fault.scenario();
  const uint64_t needed = neededBytes(*fault.event<execute::OutOfBounds>());
  if (scenario.dynamicBytes.value_or(0) * kernel.elementOf(fault.object).bytes == needed) {
    return "the size is in bytes, not elements: multiply it by the element's size";
  }
  std::string text = "give the launch a dynamic size of at least " + counted(needed, "byte");
  if (const uint64_t threads = scenario.block.volume(); threads > 1 && needed % threads == 0) {
    text += " (" + std::to_string(needed / threads) + " for each of its " +
            counted(threads, "thread") + ")";
  }
  return text;
}

std::optional<Edit> setSize(const symbolic::Launch &launch, const std::string &size) {
  const symbolic::Spelling &bytes = launch.bytesSpelling;
  if (bytes.begin.line != 0) {
    return Edit{bytes.begin, bytes.end, size};
  }
  if (const SourceLocation &end = launch.blockSpelling.end; bytes.text.empty() && end.line != 0) {
    return Edit{end, end, ", " + size};
  }
  return std::nullopt;
}

/// Removes `static` from the local variable that holds the size: it keeps the first call's value.
std::optional<Edit> unfreezeSize(const Kernel &kernel, const symbolic::Spelling &bytes) {
  const SourceText &source = kernel.source(bytes.begin.file);
  const std::optional<size_t> use = source.tokenAt(bytes.begin);
  for (size_t token = use.value_or(0); token > 0 && !source.enclosingStatements(token).empty();
       --token) {
    if (source.spelling(token) == bytes.text && source.spelling(token + 1) == "=") {
      const size_t start = source.expressionStart(token);
      if (source.spelling(start) != "static") {
        break;
      }
      return Edit{source.beginOf(start), source.beginOf(start + 1), ""};
    }
  }
  return std::nullopt;
}

} // namespace

Fault launchSizeFault(const Kernel &kernel, const verdict::Observation &observation,
                      const std::string &given) {
  const auto &overrun = std::get<execute::OutOfBounds>(observation.event);
  const program::Object &array = kernel.object(overrun.access.object);
  const SourceLocation &launch = observation.scenario.launch->location;
  const uint64_t needed = neededBytes(overrun);
  const program::Type element = kernel.elementOf(overrun.access.object);
  std::string message = "the launch gives " + given + ", but '" + kernel.program.name + "' needs " +
                        counted(needed, "byte") + " for '" + array.name + "'";
  if (element.bytes > 1 && needed % element.bytes == 0) {
    message +=
        ": " + counted(needed / element.bytes, "element") + " of " + counted(element.bytes, "byte");
  }
  Fault fault =
      faultAbout(observation, overrun.access,
                 launch.line == 0 ? kernel.placeOf(overrun.access.instruction) : launch, message);
  fault.weight = needed;
  fault.noteAccess(kernel, overrun.access, spellAccess(kernel, overrun.access) + " here");
  fault.noteDeclaration(kernel);
  return fault;
}

void adviseLaunchSize(const Kernel &kernel, Fault &fault) {
  const symbolic::Launch &launch = *fault.scenario().launch;
  const std::optional<Edit> unfreeze = unfreezeSize(kernel, launch.bytesSpelling);
  if (unfreeze && !launch.callers.empty()) {
    fault.note(unfreeze->begin,
               "'" + launch.bytesSpelling.text + "' is static, so it keeps the first call's value");
    fault.finding.fixes.push_back({"compute the size in every call", {*unfreeze}});
  }
  for (const std::string &size : sizeCandidates(kernel, fault)) {
    if (const std::optional<Edit> edit = setSize(launch, size)) {
      fault.finding.fixes.push_back({"pass " + size + " as the dynamic size", {*edit}});
    }
  }
  fault.help(launch.bytesSpelling.begin, describeRemedy(kernel, fault));
}

} // namespace smemlint::checks
