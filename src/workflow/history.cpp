#include "smemlint/workflow/history.h"

#include "smemlint/report/formats.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

namespace smemlint::workflow {
namespace {

using llvm::StringRef;

/// Git's standard output, or the first line of its complaint.
llvm::Expected<std::string> git(std::vector<StringRef> arguments) {
  const auto program = llvm::sys::findProgramByName("git");
  if (!program) {
    return llvm::createStringError("git is not installed");
  }
  llvm::SmallString<128> output;
  llvm::SmallString<128> log;
  for (auto *path : {&output, &log}) {
    if (const auto error = llvm::sys::fs::createTemporaryFile("smemlint-git", "txt", *path)) {
      return llvm::createStringError("cannot create a temporary file: " + error.message());
    }
  }
  const llvm::FileRemover removeOutput(output);
  const llvm::FileRemover removeLog(log);
  arguments.insert(arguments.begin(), "git");
  const int status = llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt,
                                               {StringRef(), output.str(), log.str()});
  auto text = readFile((status == 0 ? output : log).str().str());
  if (status != 0 && text) {
    return llvm::createStringError("git: " + StringRef(*text).split('\n').first);
  }
  return text;
}

llvm::Expected<std::string> gitLine(std::vector<StringRef> arguments) {
  auto text = git(std::move(arguments));
  if (text) {
    return StringRef(*text).rtrim('\n').str();
  }
  return text;
}

llvm::SmallVector<StringRef> fieldsOf(StringRef output) {
  llvm::SmallVector<StringRef> fields;
  output.split(fields, '\0', -1, /*KeepEmpty=*/false);
  return fields;
}

} // namespace

llvm::Expected<BaseCommit> BaseCommit::find(const std::string &revision) {
  BaseCommit base;
  if (auto error = gitLine({"rev-parse", "--show-toplevel"}).moveInto(base.root_)) {
    return error;
  }
  const auto commit = llvm::expectedToOptional(
      gitLine({"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"}));
  if (!commit && revision == "HEAD") {
    return base; // Before the first commit, every file is new.
  }
  if (!commit) {
    return llvm::createStringError("'" + revision +
                                   "' is not a commit of this repository; a shallow clone may "
                                   "have to fetch it");
  }
  base.commit_ =
      llvm::expectedToOptional(gitLine({"merge-base", *commit, "HEAD"})).value_or(*commit);
  if (auto error = base.readChanges()) {
    return error;
  }
  return base;
}

llvm::Error BaseCommit::readChanges() {
  std::string tree;
  if (auto error = git({"-C", root_, "ls-tree", "-rz", "--name-only", commit_}).moveInto(tree)) {
    return error;
  }
  for (const StringRef file : fieldsOf(tree)) {
    files_.insert(file.str());
  }
  std::string changes;
  if (auto error = git({"-C", root_, "diff", "--name-status", "-z", "-M", "--diff-filter=DMRT",
                        commit_, "--"})
                       .moveInto(changes)) {
    return error;
  }
  // Each change is a status and a path; a rename has the new path too.
  const auto fields = fieldsOf(changes);
  for (size_t i = 0; i + 1 < fields.size(); i += 2) {
    const char status = fields[i].front();
    const std::string former = fields[i + 1].str();
    if (status == 'R' || status == 'D') {
      gone_.insert(former);
    }
    if (status == 'R' && i + 2 < fields.size()) {
      ++i;
    }
    changed_[fields[i + 1].str()] = former;
  }
  return llvm::Error::success();
}

std::string BaseCommit::pathInRepository(const std::string &file) const {
  llvm::SmallString<256> real;
  return report::displayPath(llvm::sys::fs::real_path(file, real) ? file : real.str().str(), root_);
}

bool BaseCommit::has(const std::string &file) const {
  const std::string path = pathInRepository(file);
  return files_.contains(path) || changed_.contains(path);
}

llvm::Expected<Buffers> BaseCommit::changedTexts(const std::set<std::string> &files) const {
  std::map<std::string, std::string> formerPaths;
  for (const std::string &file : files) {
    if (const auto change = changed_.find(pathInRepository(file)); change != changed_.end()) {
      formerPaths[file] = change->second;
    }
  }
  for (const std::string &path : llvm::make_filter_range(gone_, isSourceName)) {
    formerPaths[root_ + "/" + path] = path;
  }
  Buffers texts;
  for (const auto &[file, path] : formerPaths) {
    if (auto error = git({"cat-file", "blob", commit_ + ":" + path}).moveInto(texts[file])) {
      return error;
    }
  }
  return texts;
}

} // namespace smemlint::workflow
