#include "driver/help.h"

#include "driver/options.h"
#include "smemlint/checks/checks.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Format.h>

namespace smemlint::driver {
namespace {

constexpr unsigned kOptionColumns = 26;
constexpr unsigned kRuleColumns = 24;

constexpr llvm::StringLiteral kPurpose = "find misuse of CUDA shared memory from source";
constexpr llvm::StringLiteral kUsages[] = {"smemlint [options] FILE... [-- NVCC OR CLANG FLAGS]",
                                           "smemlint [options] -p BUILD_DIR [FILE...]"};
constexpr llvm::StringLiteral kFiles = "A FILE is a CUDA source, a header, or a folder to search.";
constexpr std::pair<const char *, const char *> kExitStatuses[] = {
    {"0", "nothing was found"},
    {"1", "an error or a warning was found"},
    {"2", "the job was not done: bad usage, unreadable input, or a kernel was skipped"}};
constexpr std::pair<const char *, const char *> kEnvironment[] = {
    {"SMEMLINT_CACHE_DIR", "where to cache (default: ~/.cache/smemlint; empty for nowhere)"},
    {"SMEMLINT_TIMING", "if set, print the time of each step"},
    {"SMEMLINT_IN_PROCESS", "if set, analyse without worker processes, for debuggers"},
    {"NO_COLOR", "if set, use no colour unless --color=always"}};

std::string synopsis(const Option &entry) {
  std::string text = entry.letter != 0 ? std::string{'-', entry.letter} : "";
  if (entry.name != nullptr) {
    text += std::string(text.empty() ? "--" : ", --") + entry.name;
  }
  if (entry.value != nullptr) {
    text += std::string(entry.name != nullptr ? "=" : " ") + entry.value;
  }
  return text;
}

std::string helpRow(const std::string &term, llvm::StringRef meaning) {
  const std::string gap = term.size() < kOptionColumns
                              ? std::string(kOptionColumns - term.size(), ' ')
                              : '\n' + std::string(kOptionColumns + 2, ' ');
  return "  " + term + gap + meaning.str() + '\n';
}

std::string roff(llvm::StringRef text) {
  std::string escaped = "\\&";
  for (const char byte : text) {
    escaped += byte == '-' ? "\\-" : byte == '\\' ? "\\e" : std::string(1, byte);
  }
  return escaped + '\n';
}

std::string manualRow(llvm::StringRef term, llvm::StringRef meaning) {
  return ".TP\n.B " + roff(term) + roff(meaning);
}

} // namespace

std::string helpText() {
  std::string text = ("smemlint: " + kPurpose + "\n\nUsage:\n").str();
  for (const llvm::StringRef usage : kUsages) {
    text += "  " + usage.str() + '\n';
  }
  text += '\n' + kFiles.str() + "\n\nOptions:\n";
  for (const Option &entry : optionTable()) {
    text += helpRow(synopsis(entry), entry.help);
  }
  text += "\nExit status:\n";
  for (const auto &[status, meaning] : kExitStatuses) {
    text += std::string("  ") + status + "  " + meaning + '\n';
  }
  return text;
}

std::string versionText() {
  return "smemlint " + std::string(version()) + " (Clang " LLVM_VERSION_STRING ")\n";
}

llvm::Expected<std::string> listChecks(const std::vector<std::string> &lists) {
  auto enabled = selectChecks(lists);
  if (!enabled) {
    return enabled.takeError();
  }
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const checks::Rule &rule : checks::rules()) {
    out << llvm::left_justify(rule.name, kRuleColumns)
        << (enabled->contains(rule.name) ? "on   " : "off  ") << rule.summary << '\n';
  }
  return text;
}

llvm::Expected<std::string> explainRule(const std::string &name) {
  auto chosen = selectChecks({"-*", name});
  if (!chosen) {
    return chosen.takeError();
  }
  std::string text;
  for (const checks::Rule &rule : checks::rules()) {
    if (chosen->contains(rule.name)) {
      text += (text.empty() ? "" : "\n") + std::string(rule.page);
    }
  }
  return text;
}

std::string manualPage() {
  std::string page = ".TH SMEMLINT 1 \"\" \"smemlint " + std::string(version()) +
                     "\"\n.SH NAME\nsmemlint \\- " + kPurpose.str() + "\n.SH SYNOPSIS\n.nf\n";
  for (const llvm::StringRef usage : kUsages) {
    page += roff(usage);
  }
  page += ".fi\n.SH DESCRIPTION\n" +
          roff("smemlint runs each kernel's threads over unknown data, under the launches that the "
               "host code makes. It needs no GPU and no annotations.") +
          roff(kFiles) + ".SH OPTIONS\n";
  for (const Option &entry : optionTable()) {
    page += manualRow(synopsis(entry), entry.help);
  }
  page += ".SH RULES\n";
  for (const checks::Rule &rule : checks::rules()) {
    page += manualRow(rule.name, rule.summary);
  }
  page += ".SH EXIT STATUS\n";
  for (const auto &[status, meaning] : kExitStatuses) {
    page += manualRow(status, meaning);
  }
  page += ".SH ENVIRONMENT\n";
  for (const auto &[name, meaning] : kEnvironment) {
    page += manualRow(name, meaning);
  }
  return page + ".SH SEE ALSO\n" +
         roff("smemlint-confirm --help, and the pages in share/doc/smemlint.");
}

} // namespace smemlint::driver
