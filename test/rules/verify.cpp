// smemlint-verify FILE...: lints each file with the smemlint beside this program, and compares the
// report with the marks in the file's comments.
//
//   // expect: RULE              a finding on this line; "RULE or RULE" allows either
//   // expect: RULE (warning)    the same, with this severity
//   // expect-related            a finding names this line as a related place
//   // expect-partial            the kernel on this line is only partly checked
//   // expect-proved             the kernel on this line is proved, with no condition
//   // expect-proved: A; B       it is proved, and requires just these
//   // expect-unproved           it is not proved
//   // options: ARGUMENTS        more arguments for smemlint, which may include `--`
//
// Every finding needs a mark, and every kernel must be checked or uninstantiated. In NAME.bad.cu
// the marks are alternatives: there is one finding, on any marked line. There and in NAME.good.cu,
// a note needs no mark.

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <map>
#include <set>
#include <stdexcept>

namespace {

using llvm::StringRef;
using llvm::json::Object;

struct Marks {
  std::map<int64_t, std::string> findings; ///< What follows `expect:`, by line.
  std::set<int64_t> related;
  std::set<int64_t> partial;
  std::map<int64_t, std::string> proofs; ///< "unproved", or "proved" and what follows it.
  std::vector<std::string> options;
};

std::string readFile(StringRef path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) {
    throw std::runtime_error("cannot read " + path.str() + ": " + buffer.getError().message());
  }
  return (*buffer)->getBuffer().str();
}

Marks marksOf(StringRef text) {
  Marks marks;
  int64_t number = 0;
  for (const StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (const StringRef rules = line.split("// expect: ").second.trim(); !rules.empty()) {
      marks.findings[number] = rules;
    } else if (line.contains("// expect-related")) {
      marks.related.insert(number);
    } else if (line.contains("// expect-partial")) {
      marks.partial.insert(number);
    } else if (line.contains("// expect-proved") || line.contains("// expect-unproved")) {
      marks.proofs[number] = line.split("// expect-").second.trim();
    } else if (line.starts_with("// options: ")) {
      for (const StringRef option : llvm::split(line.split(": ").second.trim(), ' ')) {
        marks.options.push_back(option.str());
      }
    }
  }
  return marks;
}

Object lint(StringRef program, StringRef file, const Marks &marks) {
  llvm::SmallString<128> output;
  if (llvm::sys::fs::createTemporaryFile("smemlint-verify", "json", output)) {
    throw std::runtime_error("cannot create a temporary file");
  }
  const llvm::FileRemover remover(output);
  std::vector<StringRef> arguments{program, "--format=json", "--no-cache", "-j", "1", file};
  llvm::append_range(arguments, marks.options);
  const int status = llvm::sys::ExecuteAndWait(program, arguments, std::nullopt,
                                               {std::nullopt, output.str(), std::nullopt});
  auto report = llvm::expectedToOptional(llvm::json::parse(readFile(output)));
  if (status < 0 || !report || report->getAsObject() == nullptr) {
    throw std::runtime_error("smemlint gave no report, and status " + std::to_string(status));
  }
  return std::move(*report->getAsObject());
}

std::vector<const Object *> listOf(const Object &parent, StringRef key) {
  std::vector<const Object *> objects;
  if (const llvm::json::Array *array = parent.getArray(key)) {
    for (const llvm::json::Value &value : *array) {
      objects.push_back(value.getAsObject());
    }
  }
  return objects;
}

std::string textOf(const Object &object, StringRef key) {
  return object.getString(key).value_or("").str();
}

class Comparison {
public:
  Comparison(StringRef file, Marks marks) : file_(file), marks_(std::move(marks)) {}

  bool passes(const Object &report) {
    compareFindings(report);
    for (const int64_t line : marks_.related) {
      fail(line, "no finding names this line as related");
    }
    compareKernels(report);
    for (const Object *error : listOf(report, "errors")) {
      fail(lineOf(*error), "input error: " + textOf(*error, "message"));
    }
    return passed_;
  }

private:
  void fail(int64_t line, const std::string &message) {
    llvm::outs() << file_ << ":" << line << ": " << message << "\n";
    passed_ = false;
  }

  /// 0 for a place in another file.
  [[nodiscard]] int64_t lineOf(const Object &place) const {
    const bool here = llvm::sys::fs::equivalent(textOf(place, "file"), file_);
    return here ? place.getInteger("line").value_or(0) : 0;
  }

  /// Uses up the mark that allows a finding, if there is one.
  bool takeMark(const Object &finding) {
    const auto mark = marks_.findings.find(lineOf(finding));
    if (mark == marks_.findings.end()) {
      return false;
    }
    const auto [rules, severity] = StringRef(mark->second).split(" (");
    if (!llvm::is_contained(llvm::split(rules, " or "), textOf(finding, "rule")) ||
        (!severity.empty() && severity != textOf(finding, "severity") + ")")) {
      return false;
    }
    marks_.findings.erase(mark);
    return true;
  }

  void compareFindings(const Object &report) {
    const bool alternatives = file_.ends_with(".bad.cu");
    for (const Object *finding : listOf(report, "findings")) {
      const std::string severity = textOf(*finding, "severity");
      const bool marked = takeMark(*finding);
      if (!marked && severity == "note" && (alternatives || file_.ends_with(".good.cu"))) {
        continue;
      }
      if (!marked) {
        fail(lineOf(*finding), "unexpected " + severity + ": " + textOf(*finding, "message") +
                                   " [" + textOf(*finding, "rule") + "]");
      } else if (alternatives) {
        marks_.findings.clear();
      }
      if (textOf(*finding, "rule") == "stuck-loop") {
        stuck_.insert(textOf(*finding, "kernel"));
      }
      for (const Object *place : listOf(*finding, "related")) {
        marks_.related.erase(lineOf(*place));
      }
    }
    for (const auto &[line, rules] : marks_.findings) {
      fail(line, "missed " + rules);
    }
  }

  void compareProof(const Object &kernel) {
    const auto mark = marks_.proofs.find(lineOf(kernel));
    if (mark == marks_.proofs.end()) {
      return;
    }
    std::string proof = "unproved";
    if (kernel.getBoolean("proved").value_or(false)) {
      proof = "proved";
      for (const llvm::json::Value &condition : *kernel.getArray("requires")) {
        proof += (proof == "proved" ? ": " : "; ") + condition.getAsString()->str();
      }
    }
    if (proof != mark->second) {
      fail(mark->first, textOf(kernel, "name") + " is " + proof + " " + textOf(kernel, "unproved"));
    }
  }

  void compareKernels(const Object &report) {
    const std::vector<const Object *> kernels = listOf(report, "kernels");
    if (kernels.empty()) {
      fail(1, "no kernel was found");
    }
    for (const Object *kernel : kernels) {
      compareProof(*kernel);
      const std::string status = textOf(*kernel, "status");
      if (status == "partial" && stuck_.contains(textOf(*kernel, "name"))) {
        continue;
      }
      if (marks_.partial.contains(lineOf(*kernel))
              ? status != "partial"
              : status != "checked" && status != "uninstantiated") {
        fail(lineOf(*kernel),
             textOf(*kernel, "name") + " is " + status + ": " + textOf(*kernel, "reason"));
      }
    }
  }

  StringRef file_;
  Marks marks_;
  std::set<std::string> stuck_; ///< Kernels that cannot be followed past a reported loop.
  bool passed_ = true;
};

} // namespace

int main(int argc, char **argv) {
  llvm::SmallString<128> program(
      llvm::sys::fs::getMainExecutable(argv[0], reinterpret_cast<void *>(&readFile)));
  llvm::sys::path::remove_filename(program);
  llvm::sys::path::append(program, "smemlint");
  bool passed = argc > 1;
  for (const StringRef file : llvm::ArrayRef(argv + 1, argv + argc)) {
    try {
      const Marks marks = marksOf(readFile(file));
      passed &= Comparison(file, marks).passes(lint(program, file, marks));
    } catch (const std::runtime_error &error) {
      llvm::outs() << file << ": " << error.what() << "\n";
      passed = false;
    }
  }
  return passed ? 0 : 1;
}
