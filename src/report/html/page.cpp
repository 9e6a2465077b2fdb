#include "report/html/drawings.h"
#include "report/html/excerpt.h"
#include "report/remarks.h"
#include "smemlint/report/formats.h"
#include "smemlint/report/overview.h"
#include "smemlint/support/block_text.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace smemlint::report {
namespace {

constexpr std::string_view kStyle =
#include "style.inc"
    ;
constexpr std::string_view kScript =
#include "filter.inc"
    ;

constexpr size_t kMostItemsInACell = 6;

/// What the page calls a kernel, in the order in which it lists them.
constexpr std::array<std::string_view, 6> kVerdicts{"faulty",         "skipped", "partial",
                                                    "uninstantiated", "checked", "proved"};

std::string_view verdictOf(const SourceKernel &kernel) {
  if (!kernel.faults.empty()) {
    return "faulty";
  }
  return kernel.coverage == Coverage::Sampled ? "checked" : describe(kernel.coverage);
}

class PageWriter {
public:
  PageWriter(llvm::raw_ostream &out, const Report &report, const FormatOptions &options)
      : out_(out), html_(out), report_(report), options_(options), kernels_(sourceKernels(report)),
        guessed_(restingOnInferredLaunches(report)) {
    std::erase_if(kernels_, [](const SourceKernel &kernel) {
      return !kernel.usesShared && kernel.faults.empty();
    });
  }

  void write() {
    out_ << "<!DOCTYPE html>\n";
    html_.element("html", {{"lang", "en"}}, [&] {
      html_.element("head", {}, [&] { writeHead(); });
      html_.element("body", {}, [&] {
        html_.element("header", {}, [&] { writeHeader(); });
        html_.element("main", {}, [&] {
          writeProblems();
          section("findings", "Findings", [&] { writeFindings(); });
          section("kernels", "Kernels", [&] { writeKernels(); });
        });
        html_.element("script", {}, [&] { out_ << kScript; });
      });
    });
    out_ << '\n';
  }

private:
  [[nodiscard]] std::string spell(const SourceLocation &place) const {
    return displayPath(place.file, options_.root) +
           (place.line == 0 ? "" : ':' + std::to_string(place.line));
  }

  [[nodiscard]] std::string anchorOf(const Finding &finding) const {
    return "finding-" + std::to_string(&finding - report_.findings.data() + 1);
  }

  void section(std::string_view id, std::string_view title, llvm::function_ref<void()> content) {
    html_.element("section", {{"id", id}}, [&] {
      html_.leaf("h2", {}, title);
      content();
    });
  }

  void badge(std::string_view word) {
    html_.leaf("span", {{"class", "badge " + std::string(word)}}, word);
  }

  void writeHead() {
    html_.open("meta", {{"charset", "utf-8"}});
    html_.open("meta", {{"name", "viewport"}, {"content", "width=device-width, initial-scale=1"}});
    html_.open("meta", {{"http-equiv", "Content-Security-Policy"},
                        {"content", "default-src 'none'; style-src 'unsafe-inline'; "
                                    "script-src 'unsafe-inline'"}});
    html_.leaf("title", {}, "smemlint: " + summarize(report_));
    html_.element("style", {}, [&] { out_ << kStyle; });
  }

  void writeHeader() {
    html_.element("h1", {}, [&] {
      html_.text("smemlint ");
      html_.leaf("small", {}, options_.version);
    });
    html_.leaf("p", {}, summarize(report_));
    html_.element("nav", {}, [&] {
      html_.leaf("a", {{"href", "#findings"}}, counted(report_.findings.size(), "finding"));
      html_.leaf("a", {{"href", "#kernels"}}, counted(kernels_.size(), "kernel"));
    });
    // The script shows it: where scripts are forbidden, the page is whole without it.
    html_.element("form", {{"role", "search"}, {"hidden", ""}}, [&] {
      html_.open("input", {{"type", "search"},
                           {"name", "words"},
                           {"aria-label", "Filter by kernel, file or rule"},
                           {"placeholder", "Filter by kernel, file or rule ( / )"}});
      for (const std::string_view verdict : kVerdicts) {
        if (const auto count = std::ranges::count(kernels_, verdict, verdictOf)) {
          html_.element("label", {{"class", "badge " + std::string(verdict)}}, [&] {
            html_.open("input", {{"type", "checkbox"}, {"value", verdict}, {"checked", ""}});
            html_.text(std::to_string(count) + ' ' + std::string(verdict));
          });
        }
      }
      html_.leaf("output", {});
    });
  }

  void writeProblems() {
    std::vector<Remark> problems = remarksOnErrors(report_.errors);
    for (const InputError &error : report_.errors) {
      if (error.fatal) {
        problems.push_back({error.location, error.message});
      }
    }
    if (problems.empty() && options_.shortfall.empty()) {
      return;
    }
    section("problems", "Not analysed", [&] {
      if (!options_.shortfall.empty()) {
        html_.leaf("p", {{"class", "alert"}}, "This run is incomplete: " + options_.shortfall);
      }
      for (const Remark &problem : problems) {
        html_.leaf("p", {},
                   (problem.location.file.empty() ? "" : spell(problem.location) + ": ") +
                       problem.message);
      }
    });
  }

  void writeFindings() {
    if (report_.findings.empty()) {
      html_.leaf("p", {}, "None.");
    }
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
      for (const Finding &finding : report_.findings) {
        if (finding.severity == severity) {
          writeFinding(finding);
        }
      }
    }
  }

  void writeFinding(const Finding &finding) {
    html_.element(
        "article",
        {{"id", anchorOf(finding)},
         {"tabindex", 0},
         {"data-verdict", finding.severity == Severity::Note ? "" : "faulty"},
         {"data-words", finding.rule + ' ' + finding.kernel + ' ' + spell(finding.location)}},
        [&] {
          html_.element("p", {{"class", "where"}}, [&] { writeOrigin(finding); });
          html_.leaf("h3", {}, finding.message);
          html_.element("div", {{"class", "evidence"}}, [&] {
            writeExcerpt(html_, finding, sources_, options_.root);
            html_.element("figure", {}, [&] { writePicture(finding); });
          });
        });
    out_ << '\n';
  }

  void writeOrigin(const Finding &finding) {
    badge(nameOf(finding.severity));
    const auto rule = std::ranges::find(options_.rules, finding.rule, &RuleInfo::name);
    html_.leaf("b", {{"title", rule == options_.rules.end() ? "" : rule->summary}}, finding.rule);
    html_.leaf("code", {}, spell(finding.location));
    html_.leaf("code", {}, finding.kernel);
  }

  void writePicture(const Finding &finding) {
    const auto drawIfSet = [&](const auto &drawing) {
      if (drawing) {
        draw(html_, *drawing);
      }
    };
    drawIfSet(finding.picture.timeline);
    drawIfSet(finding.picture.layout);
    drawIfSet(finding.picture.banks);
    if (llvm::is_contained(guessed_, &finding)) {
      html_.leaf("figcaption", {}, explainInferredLaunch(finding));
    } else if (const std::optional<Witness> &witness = finding.witness) {
      html_.leaf("figcaption", {},
                 "with " + describeBlock(witness->block) +
                     (witness->dynamicBytes == 0
                          ? ""
                          : " and " + counted(witness->dynamicBytes, "dynamic byte")));
    }
  }

  void writeKernels() {
    html_.element("table", {}, [&] {
      html_.element("thead", {}, [&] {
        for (const char *title : {"Verdict", "Kernel", "Launches", "Conditions and limits"}) {
          html_.leaf("th", {{"scope", "col"}}, title);
        }
      });
      html_.element("tbody", {}, [&] {
        for (const std::string_view verdict : kVerdicts) {
          for (const SourceKernel &kernel : kernels_) {
            if (verdictOf(kernel) == verdict) {
              writeKernel(kernel);
            }
          }
        }
      });
    });
  }

  void writeKernel(const SourceKernel &kernel) {
    std::string words = kernel.name + ' ' + spell(kernel.location);
    for (const Finding *fault : kernel.faults) {
      words += ' ' + fault->rule;
    }
    html_.element("tr", {{"data-verdict", verdictOf(kernel)}, {"data-words", words}}, [&] {
      html_.element("td", {}, [&] {
        badge(verdictOf(kernel));
        for (const Finding *fault : kernel.faults) {
          html_.leaf("a", {{"href", '#' + anchorOf(*fault)}}, fault->rule);
        }
      });
      html_.element("td", {}, [&] {
        html_.leaf("code", {}, kernel.name);
        const size_t instances = kernel.instances.size();
        html_.leaf("small", {},
                   spell(kernel.location) +
                       (instances > 1 ? ", " + counted(instances, "instance") : ""));
      });
      writeCell(launchesOf(kernel));
      writeCell(reservationsOf(kernel));
    });
    out_ << '\n';
  }

  void writeCell(const std::set<std::string> &items) {
    const auto list = [&] {
      for (const std::string &item : items) {
        html_.leaf("p", {}, item);
      }
    };
    html_.element("td", {}, [&] {
      if (items.size() <= kMostItemsInACell) {
        list();
        return;
      }
      html_.element("details", {}, [&] {
        html_.leaf("summary", {}, counted(items.size(), "item"));
        list();
      });
    });
  }

  [[nodiscard]] std::set<std::string> launchesOf(const SourceKernel &kernel) const {
    std::set<std::string> items;
    for (const KernelReport *instance : kernel.instances) {
      if (instance->launch && instance->launch != LaunchSource::Seen) {
        items.insert(instance->launch == LaunchSource::Stated ? "as stated by the user"
                                                              : "inferred: none is in sight");
      }
      for (const LaunchReport &launch : instance->launches) {
        items.insert(spell(launch.location) + ": " +
                     (launch.block.empty() ? "unknown" : launch.block) + " threads" +
                     (launch.dynamicBytes.empty() || launch.dynamicBytes == "0"
                          ? ""
                          : ", " + launch.dynamicBytes + " dynamic bytes"));
      }
    }
    return items;
  }

  static std::set<std::string> reservationsOf(const SourceKernel &kernel) {
    std::set<std::string> items;
    for (const std::string &condition : kernel.conditions()) {
      items.insert("requires " + condition);
    }
    for (const KernelReport *instance : kernel.instances) {
      items.insert(instance->reason);
      for (const Limit &limit : instance->limits) {
        items.insert(llvm::StringRef(instance->reason).contains(limit.message) ? ""
                                                                               : limit.message);
      }
      if (coverageOf(*instance) == Coverage::Sampled && kernel.faults.empty()) {
        items.insert("sample inputs only" +
                     (instance->unproved.empty() ? "" : ": " + instance->unproved));
      }
    }
    items.erase("");
    return items;
  }

  llvm::raw_ostream &out_;
  Markup html_;
  const Report &report_;
  const FormatOptions &options_;
  std::vector<SourceKernel> kernels_;
  std::vector<const Finding *> guessed_;
  SourceFiles sources_;
};

} // namespace

std::string toHtml(const Report &report, const FormatOptions &options) {
  std::string text;
  llvm::raw_string_ostream out(text);
  PageWriter(out, report, options).write();
  return text;
}

} // namespace smemlint::report
