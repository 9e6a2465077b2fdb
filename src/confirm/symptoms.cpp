#include "confirm/symptoms.h"

#include "confirm/text.h"

#include <algorithm>
#include <array>
#include <optional>
#include <sstream>

namespace smemlint::confirm {
namespace {

using Kind = Symptom::Kind;

constexpr std::string_view kSanitizerPrefix = "========= ";
constexpr std::string_view kReproducerPrefix = "smemlint-repro: ";
constexpr std::string_view kMonitorPrefix = "smemlint-monitor: ";

struct MonitorEvent {
  std::string_view name;
  Kind kind;
  std::string_view method;
  std::string_view summary; ///< Of a thread.
};

constexpr std::array<MonitorEvent, 5> kMonitorEvents{{
    {"stray", Kind::OutOfBounds, "guard cells", "leaves its shared array"},
    {"misaligned", Kind::Misaligned, "guard cells", "makes a misaligned access"},
    {"poisoned", Kind::Uninitialized, "poisoned memory", "reads the poison"},
    {"race", Kind::Race, "forced delays", "meets another thread's access"},
    {"absent", Kind::Barrier, "barrier roll call", "never comes to the barrier"},
}};

/// From `at f(int)+0x10 in a.cu:12`, or from what older releases print:
/// `at 0x10 in /src/a.cu:12:f(int)` and `Device Frame:/src/a.cu:12:f(int) [0x10]`.
std::optional<Frame> parseFrame(std::string_view line) {
  const size_t offset = line.rfind("+0x");
  line.remove_prefix(offset == line.npos ? 0 : offset);
  const std::string_view place = after(line, contains(line, " in ") ? " in " : "Frame:");
  for (size_t colon = place.find(':'); colon != place.npos; colon = place.find(':', colon + 1)) {
    if (const unsigned long number = leadingNumber(place.substr(colon + 1))) {
      return Frame{std::string(fileName(place.substr(0, colon))), static_cast<unsigned>(number)};
    }
  }
  return std::nullopt;
}

std::vector<Frame> stackFrom(std::string_view line) {
  const std::optional<Frame> frame = parseFrame(line);
  return frame ? std::vector{*frame} : std::vector<Frame>{};
}

class Parser {
public:
  explicit Parser(const std::vector<Stack> &sites) : sites_(sites) {}

  RunLog parse(std::string_view output) {
    for (const std::string_view line : splitLines(output)) {
      if (line.starts_with(kSanitizerPrefix)) {
        const std::string_view text = line.substr(kSanitizerPrefix.size());
        if (text.starts_with(' ')) {
          readDetail(trim(text));
        } else {
          readHeading(trim(text));
        }
      } else if (contains(line, kReproducerPrefix)) {
        readReproducerLine(after(line, kReproducerPrefix));
      } else if (contains(line, kMonitorPrefix)) {
        readMonitorLine(after(line, kMonitorPrefix));
      }
    }
    return std::move(log_);
  }

private:
  void begin(Kind kind, std::string_view summary) {
    log_.symptoms.push_back({kind, std::string(summary), {}});
    open_ = true;
  }

  void noteTrouble(std::string_view text) {
    if (log_.trouble.empty()) {
      log_.trouble = text;
    }
  }

  void readReproducerLine(std::string_view text) {
    if (text == "finished") {
      log_.reproducerFinished = true;
    } else if (text.starts_with("result ")) {
      log_.results.emplace_back(text);
    } else if (text.starts_with("launch refused")) {
      begin(Kind::LaunchRefused, text);
    } else if (text.starts_with("shared address")) {
      begin(Kind::EscapedPointer, text);
    } else {
      noteTrouble(text);
    }
    open_ = false;
  }

  /// An event's line gives its name, a thread and one or two sites.
  void readMonitorLine(std::string_view text) {
    log_.monitored |= text == "watched";
    log_.expired |= text == "expired";
    std::istringstream words{std::string(text)};
    std::string name;
    unsigned thread = 0;
    words >> name >> thread;
    const auto *event = std::ranges::find(kMonitorEvents, name, &MonitorEvent::name);
    if (event == kMonitorEvents.end()) {
      return;
    }
    begin(event->kind, "thread " + std::to_string(thread) + " " + std::string(event->summary));
    log_.symptoms.back().method = event->method;
    for (size_t site = 0; words >> site && site != 0 && site < sites_.size();) {
      log_.symptoms.back().accesses.push_back(sites_[site]);
    }
    open_ = false;
  }

  /// `2 errors`, or `1 hazard displayed (1 error, 0 warnings)`.
  void readSummary(std::string_view text) {
    if (contains(text, " not printed")) {
      noteTrouble(text.substr(0, text.find('.')));
    } else if (text.ends_with(" error") || text.ends_with(" errors") || text.ends_with(')')) {
      log_.sanitizerFinished = true;
      log_.sanitizerObjected |= text.find_first_of("123456789") != text.npos;
    }
  }

  void readHeading(std::string_view text) {
    open_ = false;
    raceOrigin_.reset();
    if (contains(text, "Race reported between ")) {
      raceOrigin_ = stackFrom(text);
      raceOriginWrites_ = contains(text, "between Write");
    } else if (contains(text, " hazard detected")) {
      begin(Kind::Race, std::string(after(text, "Potential ").substr(0, 3)) + " hazard");
    } else if (text.starts_with("Invalid __shared__")) {
      begin(Kind::OutOfBounds, text);
    } else if (text.starts_with("Invalid __")) {
      begin(Kind::OtherFault, text);
    } else if (text.starts_with("Uninitialized __shared__")) {
      begin(Kind::Uninitialized, text);
    } else if (text.starts_with("Barrier error")) {
      begin(Kind::Barrier, text.substr(0, text.find_last_not_of('.') + 1));
    } else if (text.starts_with("Program hit cudaErrorInvalidValue") &&
               contains(text, "LaunchKernel")) {
      begin(Kind::LaunchRefused, "launch refused: invalid argument");
    } else if (contains(text, " SUMMARY: ")) {
      readSummary(after(text, " SUMMARY: "));
    } else if (text.starts_with("Error:") || contains(text, "Maximum number of") ||
               text.starts_with("Fatal") || text.starts_with("Internal Sanitizer Error")) {
      noteTrouble(text);
    }
  }

  /// racecheck's analysis names one access, then each access that races with it.
  void readRacePartner(std::string_view text) {
    const bool bothWrite = raceOriginWrites_ && text.starts_with("and Write");
    log_.symptoms.push_back({Kind::Race,
                             bothWrite ? "write-write race" : "read-write race",
                             {*raceOrigin_, stackFrom(text)}});
  }

  void readDetail(std::string_view text) {
    if (raceOrigin_ && text.starts_with("and ")) {
      readRacePartner(text);
    }
    if (!open_) {
      return;
    }
    Symptom &symptom = log_.symptoms.back();
    if (text.starts_with("at ") || text.starts_with("Read Thread") ||
        text.starts_with("Write Thread")) {
      symptom.accesses.push_back(stackFrom(text));
    } else if (text.starts_with("Device Frame:") && !symptom.accesses.empty()) {
      if (const std::optional<Frame> frame = parseFrame(text)) {
        symptom.accesses.back().push_back(*frame);
      }
    } else if (symptom.kind == Kind::OutOfBounds && text.ends_with("is misaligned")) {
      symptom.kind = Kind::Misaligned;
      symptom.summary += ", misaligned";
    }
  }

  const std::vector<Stack> &sites_;
  RunLog log_;
  bool open_ = false; ///< Indented lines belong to the last symptom.
  std::optional<std::vector<Frame>> raceOrigin_;
  bool raceOriginWrites_ = false;
};

} // namespace

RunLog parseRunLog(std::string_view output, const std::vector<Stack> &sites) {
  return Parser(sites).parse(output);
}

} // namespace smemlint::confirm
