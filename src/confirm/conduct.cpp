#include "confirm/experiment.h"

#include "confirm/text.h"

#include <algorithm>
#include <map>
#include <utility>

namespace smemlint::confirm {
namespace {

using Kind = Symptom::Kind;

struct Outcome {
  RunLog log;
  std::string trouble; ///< Why it would not count as clean even with no symptom.
  bool cutShort = false;
};

bool endsRun(const Symptom &symptom) {
  return symptom.method.empty() && symptom.kind != Kind::Race &&
         symptom.kind != Kind::Uninitialized && symptom.kind != Kind::EscapedPointer;
}

std::string troubleIn(const ProcessResult &result, const RunLog &log, Tool tool, bool reproducer) {
  if (result.timedOut || log.expired) {
    return result.timedOut ? "stopped at the time limit" : "the watchdog stopped a loop";
  }
  if (const auto fatal = std::ranges::find_if(log.symptoms, endsRun); fatal != log.symptoms.end()) {
    return "the run ended early: " + describe(*fatal);
  }
  if (!log.trouble.empty()) {
    return log.trouble;
  }
  if ((isSanitizer(tool) && !log.sanitizerFinished) || (reproducer && !log.reproducerFinished)) {
    const std::string_view output = trim(result.output);
    return "the run ended early with status " + std::to_string(result.status) +
           (output.empty() ? "" : ": " + std::string(splitLines(output).back()));
  }
  if (log.sanitizerObjected && log.symptoms.empty()) {
    return "its summary counts errors that its log does not show in any known form";
  }
  if (tool != Tool::None && !isSanitizer(tool) && !log.monitored) {
    return "the program did not take the rewritten code";
  }
  return {};
}

std::string label(const std::string &method, Build build) {
  return method + (build == Build::Debug ? ", -G: " : ": ");
}

void keepFirst(std::string &kept, std::string text) {
  if (kept.empty()) {
    kept = std::move(text);
  }
}

class Conductor {
public:
  Conductor(const Experiment &experiment, const std::vector<LineRange> &lines, const Runner &run)
      : experiment_(experiment), lines_(lines), run_(run) {}

  Verdict conduct() {
    std::string untried;
    for (const Step &step : experiment_.steps) {
      if (!std::exchange(needsFollowUp_, false) && step.followUp) {
        continue;
      }
      try {
        if (std::optional<Verdict> verdict = take(step)) {
          return *verdict;
        }
      } catch (const Unavailable &error) {
        keepFirst(untried, error.what());
      } catch (const Inapplicable &) {
        continue;
      }
      if (endless_) {
        break;
      }
    }
    if (outcomes_.empty() && !untried.empty()) {
      throw Unavailable(untried);
    }
    if (!trouble_.empty()) {
      return {Verdict::Kind::CouldNotRun, trouble_};
    }
    return {Verdict::Kind::NotReproduced, (doubt_.empty() ? "no symptom" : doubt_) +
                                              (untried.empty() ? "" : "; not all was tried: ") +
                                              untried};
  }

private:
  [[nodiscard]] Outcome observe(Tool tool, Build build) const {
    const Run run = run_(tool, build);
    RunLog log = parseRunLog(run.process.output, run.sites);
    std::string trouble = troubleIn(run.process, log, tool, experiment_.reproducer);
    const bool cutShort = run.process.timedOut || log.expired;
    return {std::move(log), std::move(trouble), cutShort};
  }

  /// One run of the monitor serves several steps.
  const Outcome &outcomeOf(Tool tool, Build build) {
    const std::pair key(tool, build);
    if (!outcomes_.contains(key)) {
      outcomes_.emplace(key, observe(tool, build));
    }
    return outcomes_.at(key);
  }

  std::optional<Verdict> take(const Step &step) {
    const Outcome &outcome = outcomeOf(step.tool, step.build);
    // racecheck sums up only once a kernel ends, but lists single hazards as it goes.
    needsFollowUp_ = outcome.cutShort && step.tool == Tool::Racecheck;
    endless_ = outcome.cutShort && !needsFollowUp_;
    if (!outcome.trouble.empty()) {
      keepFirst(trouble_, label(nameOf(step.tool), step.build) + outcome.trouble);
    }
    if (step.symptoms.empty() && changesResults(step)) {
      const std::string method = nameOf(*step.contrast);
      return Verdict{Verdict::Kind::Confirmed, label(method, step.build) + "the results change",
                     method};
    }
    for (const Symptom &symptom : outcome.log.symptoms) {
      if (std::ranges::count(step.symptoms, symptom.kind) == 0) {
        continue;
      }
      const std::string method = symptom.method.empty() ? nameOf(step.tool) : symptom.method;
      const std::string source = label(method, step.build);
      const auto evidence = evidenceFrom(symptom, lines_, experiment_.placement);
      if (!evidence) {
        needsFollowUp_ = true;
        keepFirst(doubt_, "only on other lines: " + source + describe(symptom));
      } else if (!step.contrast || changesResults(step)) {
        return Verdict{Verdict::Kind::Confirmed,
                       source + *evidence + (step.contrast ? ", and the results depend on it" : ""),
                       method};
      } else {
        keepFirst(doubt_, source + *evidence + ", but no result was seen to depend on it");
        break;
      }
    }
    return std::nullopt;
  }

  /// Results that vary by themselves, as sums of atomics may, show nothing.
  bool changesResults(const Step &step) {
    const Outcome &usual = outcomeOf(Tool::Monitor, Build::Optimized);
    const Outcome &contrast = outcomeOf(*step.contrast, Build::Optimized);
    // Arrays that are meant to be one leave each other unwritten once they are apart.
    const bool broken =
        step.contrast == Tool::Separated &&
        (!usual.trouble.empty() ||
         std::ranges::count(contrast.log.symptoms, Kind::Uninitialized, &Symptom::kind) != 0);
    return contrast.trouble.empty() && !broken && usual.log.results != contrast.log.results &&
           observe(*step.contrast, Build::Optimized).log.results == contrast.log.results;
  }

  const Experiment &experiment_;
  const std::vector<LineRange> &lines_;
  const Runner &run_;
  std::map<std::pair<Tool, Build>, Outcome> outcomes_;
  std::string trouble_;
  std::string doubt_; ///< A symptom that was not enough.
  bool needsFollowUp_ = false;
  bool endless_ = false;
};

} // namespace

Verdict conduct(const Experiment &experiment, const std::vector<LineRange> &lines,
                const Runner &run) {
  return Conductor(experiment, lines, run).conduct();
}

} // namespace smemlint::confirm
