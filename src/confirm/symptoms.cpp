#include "confirm/symptoms.h"

#include "confirm/text.h"

#include <optional>

namespace smemlint::confirm {
namespace {

using Kind = Symptom::Kind;

constexpr std::string_view kSanitizerPrefix = "========= ";
constexpr std::string_view kReproducerPrefix = "smemlint-repro: ";

/// From `... at f(int)+0x10 in a.cu:12`, which may end in ` [8 hazards]`.
std::optional<Frame> parseFrame(std::string_view line) {
  const size_t offset = line.rfind("+0x");
  const std::string_view place = after(line.substr(offset == line.npos ? 0 : offset), " in ");
  const size_t colon = place.rfind(':');
  if (colon == std::string_view::npos) {
    return std::nullopt;
  }
  return Frame{std::string(fileName(place.substr(0, colon))),
               static_cast<unsigned>(leadingNumber(place.substr(colon + 1)))};
}

std::vector<Frame> stackFrom(std::string_view line) {
  const std::optional<Frame> frame = parseFrame(line);
  return frame ? std::vector{*frame} : std::vector<Frame>{};
}

class Parser {
public:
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
    } else if (text.starts_with("launch refused")) {
      begin(Kind::LaunchRefused, text);
    } else if (text.starts_with("shared address")) {
      begin(Kind::EscapedPointer, text);
    } else {
      noteTrouble(text);
    }
    open_ = false;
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
      log_.sanitizerFinished = true;
    } else if (text.starts_with("Error:") || text.starts_with("Fatal") ||
               text.starts_with("Internal Sanitizer Error")) {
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

  RunLog log_;
  bool open_ = false; ///< Indented lines belong to the last symptom.
  std::optional<std::vector<Frame>> raceOrigin_;
  bool raceOriginWrites_ = false;
};

} // namespace

RunLog parseRunLog(std::string_view output) { return Parser().parse(output); }

} // namespace smemlint::confirm
