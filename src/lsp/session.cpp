#include "lsp/session.h"

#include "smemlint/report/overview.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::lsp {
namespace {

workflow::Buffers unsavedOnly(workflow::Buffers texts) {
  std::erase_if(texts, [](const auto &entry) {
    return llvm::expectedToOptional(workflow::readFile(entry.first)) == entry.second;
  });
  return texts;
}

} // namespace

Session::Session(Linter linter, Publish publish, std::function<void()> onVerdicts)
    : linter_(std::move(linter)), publish_(std::move(publish)), onVerdicts_(std::move(onVerdicts)),
      worker_([this] { work(); }) {}

Session::~Session() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  worker_.join();
  for (FixRequest &request : requests_) {
    request.reply({});
  }
  for (auto &[file, document] : documents_) {
    answerLenses(file, document);
  }
}

void Session::update(const std::string &file, std::string uri, std::string text, int64_t version) {
  const Lock lock(mutex_);
  Document &document = documents_[file];
  document.uri = std::move(uri);
  document.text = std::move(text);
  document.version = version;
  lastEdited_ = file;
  touch(file);
}

void Session::close(const std::string &file) {
  const Lock lock(mutex_);
  if (documents_.contains(file)) {
    replaceShown(file, {});
    answerLenses(file, documents_.at(file));
    documents_.erase(file);
    touch(file);
  }
}

void Session::refresh() {
  const Lock lock(mutex_);
  for (const auto &entry : documents_) {
    touch(entry.first);
  }
}

void Session::findFixes(std::string file, unsigned firstLine, unsigned lastLine, Reply reply) {
  const Lock lock(mutex_);
  requests_.push_back({std::move(file), firstLine, lastLine, clock_, std::move(reply)});
  wake_.notify_one();
}

void Session::findLenses(const std::string &file, Reply reply) {
  const Lock lock(mutex_);
  const auto document = documents_.find(file);
  if (document == documents_.end()) {
    reply({});
    return;
  }
  document->second.lensRequests.push_back(std::move(reply));
  if (document->second.isSettled()) {
    answerLenses(file, document->second);
  }
}

void Session::answerLenses(const std::string &file, Document &document) {
  for (Reply &reply : std::exchange(document.lensRequests, {})) {
    reply(document.isSettled() ? converter().lenses(document.lint->report, file)
                               : llvm::json::Array{});
  }
}

void Session::touch(const std::string &file) {
  ++clock_;
  for (auto &[path, document] : documents_) {
    // What a stale file reads is not known yet.
    if (path == file || document.stale || document.lint->dependencies.contains(file)) {
      document.stale = true;
      document.changedAt = clock_;
    }
  }
  wake_.notify_one();
}

std::string Session::nextFor(Pass pass) const {
  std::string next;
  for (const auto &[file, document] : documents_) {
    const bool isWaiting = pass == Pass::Quick ? document.stale : !document.isSettled();
    if (isWaiting && (next.empty() || file == lastEdited_)) {
      next = file;
    }
  }
  return next;
}

workflow::Buffers Session::texts() const {
  workflow::Buffers texts;
  for (const auto &[file, document] : documents_) {
    texts[file] = document.text;
  }
  return texts;
}

Converter Session::converter() const {
  std::map<std::string, std::string> uris;
  for (const auto &[file, document] : documents_) {
    uris[file] = document.uri;
  }
  return {texts(), std::move(uris)};
}

void Session::work() {
  Lock lock(mutex_);
  while (!stopping_) {
    if (const std::string edited = nextFor(Pass::Quick); !edited.empty()) {
      lint(edited, Pass::Quick, lock);
    } else if (const std::string unproved = nextFor(Pass::Thorough); !unproved.empty()) {
      lint(unproved, Pass::Thorough, lock);
    } else if (!requests_.empty()) {
      FixRequest request = std::move(requests_.front());
      requests_.pop_front();
      answer(std::move(request), lock);
    } else {
      wake_.wait(lock);
    }
  }
}

void Session::lint(const std::string &file, Pass pass, Lock &lock) {
  const uint64_t started = documents_.at(file).changedAt;
  const auto isOutdated = [&] {
    const auto document = documents_.find(file);
    return stopping_ || document == documents_.end() || document->second.changedAt != started ||
           (pass == Pass::Thorough && !nextFor(Pass::Quick).empty());
  };
  workflow::Buffers snapshot = texts();
  lock.unlock();
  bool wasCancelled = false;
  auto result =
      std::make_shared<const Lint>(linter_(file, unsavedOnly(std::move(snapshot)), pass, [&] {
        const Lock polling(mutex_);
        wasCancelled = wasCancelled || isOutdated();
        return wasCancelled;
      }));
  lock.lock();
  if (!wasCancelled && !isOutdated()) {
    Document &document = documents_.at(file);
    document.stale = false;
    document.lint = result;
    replaceShown(file, findingsToShow(result->report, file));
    if (result->isFinal) {
      answerLenses(file, document);
      onVerdicts_();
    }
  }
}

void Session::replaceShown(const std::string &file, std::vector<Finding> shown) {
  std::set<std::string> affected{file};
  std::vector<Finding> &current = documents_.at(file).shown;
  for (const Finding &finding : llvm::concat<Finding>(current, shown)) {
    affected.insert(finding.location.file);
  }
  current = std::move(shown);
  Converter convert = converter();
  for (const std::string &target : affected) {
    publish(target, convert);
  }
}

/// A header shows what was found in it through any open file, once.
void Session::publish(const std::string &file, Converter &converter) {
  llvm::json::Array diagnostics;
  std::set<std::pair<std::string, SourceLocation>> seen;
  const auto open = documents_.find(file);
  for (const auto &[owner, document] : documents_) {
    if (document.stale && open != documents_.end()) {
      continue; // Its lines may have moved, and its own run will publish again.
    }
    for (const Finding &finding : document.shown) {
      if (finding.location.file == file && seen.emplace(finding.rule, finding.location).second) {
        diagnostics.push_back(converter.diagnostic(finding));
      }
    }
  }
  llvm::json::Object parameters{{"uri", converter.uri(file)},
                                {"diagnostics", std::move(diagnostics)}};
  if (open != documents_.end()) {
    parameters["version"] = open->second.version;
  }
  publish_(std::move(parameters));
}

void Session::answer(FixRequest request, Lock &lock) {
  std::map<std::pair<std::string, SourceLocation>, std::pair<Finding, std::shared_ptr<const Lint>>>
      candidates;
  const auto isAskedFor = [&](const Finding &finding) {
    const SourceLocation &at = finding.location;
    return at.file == request.file && request.firstLine <= at.line && at.line <= request.lastLine;
  };
  for (const auto &[owner, document] : documents_) {
    for (const Finding &finding : document.lint->report.findings) {
      if (!finding.fixes.empty() &&
          (isAskedFor(finding) || isAskedFor(report::atCallingPlace(finding)))) {
        candidates.try_emplace({finding.rule, finding.location}, finding, document.lint);
      }
    }
  }
  const IsCancelled isCancelled = [&] {
    const Lock polling(mutex_);
    return stopping_ || clock_ != request.askedAt;
  };
  Converter convert = converter();
  lock.unlock();
  llvm::json::Array actions;
  for (const auto &[finding, lint] : llvm::make_second_range(candidates)) {
    if (const auto fix = isCancelled() ? std::nullopt : lint->verifiedFix(finding, isCancelled)) {
      actions.push_back(convert.codeAction(
          isAskedFor(finding) ? finding : report::atCallingPlace(finding), *fix));
    }
  }
  request.reply(isCancelled() ? llvm::json::Array{} : std::move(actions));
  lock.lock();
}

} // namespace smemlint::lsp
