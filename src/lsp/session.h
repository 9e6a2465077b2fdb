#pragma once

#include "lsp/converter.h"
#include "smemlint/lsp/server.h"

#include <llvm/ADT/FunctionExtras.h>

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

namespace smemlint::lsp {

/// The open files, and the thread that keeps their diagnostics up to date.
class Session {
public:
  using Publish = std::function<void(const llvm::json::Value &)>;
  using Reply = llvm::unique_function<void(llvm::json::Array)>;

  /// `onVerdicts` is called whenever a file has been analysed to the end.
  Session(Linter linter, Publish publish, std::function<void()> onVerdicts);
  ~Session();

  /// Opens the file, or replaces its text.
  void update(const std::string &file, std::string uri, std::string text, int64_t version);
  void close(const std::string &file);

  /// Something changed on disk, such as a header, the configuration or the compilation database.
  void refresh();

  /// Answers once the diagnostics are current, or with nothing if an edit comes first.
  void findFixes(std::string file, unsigned firstLine, unsigned lastLine, Reply reply);
  /// Answers once the verdicts on the file's kernels are final.
  void findLenses(const std::string &file, Reply reply);

private:
  struct Document {
    std::string uri;
    std::string text;
    int64_t version = 0;
    uint64_t changedAt = 0; ///< The value of clock_ when it, or a file that it reads, last changed.
    bool stale = true;
    std::shared_ptr<const Lint> lint;
    std::vector<Finding> shown;
    std::vector<Reply> lensRequests;

    [[nodiscard]] bool isSettled() const { return !stale && lint->isFinal; }
  };
  struct FixRequest {
    std::string file;
    unsigned firstLine = 0;
    unsigned lastLine = 0;
    uint64_t askedAt = 0;
    Reply reply;
  };
  using Lock = std::unique_lock<std::mutex>;

  void work();
  void lint(const std::string &file, Pass pass, Lock &lock);
  void answer(FixRequest request, Lock &lock);

  // These need the mutex held.
  void touch(const std::string &file);
  /// A file that is waiting for this pass, the last edited one first; else empty.
  [[nodiscard]] std::string nextFor(Pass pass) const;
  void answerLenses(const std::string &file, Document &document);
  [[nodiscard]] workflow::Buffers texts() const;
  [[nodiscard]] Converter converter() const;
  void replaceShown(const std::string &file, std::vector<Finding> shown);
  void publish(const std::string &file, Converter &converter);

  Linter linter_;
  Publish publish_;
  std::function<void()> onVerdicts_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::map<std::string, Document> documents_;
  std::deque<FixRequest> requests_;
  std::string lastEdited_;
  uint64_t clock_ = 0;
  bool stopping_ = false;
  std::thread worker_; ///< Last, so that it starts when the rest is ready.
};

} // namespace smemlint::lsp
