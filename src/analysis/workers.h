#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace smemlint::analysis {

struct WorkerOptions {
  unsigned parallelism = 1;
  unsigned timeLimitSeconds = 0; ///< Of processor time; 0 for no limit.
  unsigned memoryLimitMiB = 0;   ///< 0 for no limit.
  bool inProcess = false;        ///< For debuggers and profilers: no fork, and so no limits.
  std::function<bool()> isCancelled;
};

struct WorkerOutcome {
  std::vector<std::string> messages; ///< Those that were sent whole.
  std::string failure;               ///< Such as "crashed (Aborted)"; empty if the task returned.
};

using Send = std::function<void(std::string_view message)>;
using Task = std::function<void(size_t index, const Send &send)>;
using OnFinished = std::function<void(size_t index, const WorkerOutcome &outcome)>;

/// Tells running workers how many cores each may use, as fewer and fewer are left.
class SpareCores {
public:
  explicit SpareCores(WorkerOptions options);

  void setTasksLeft(size_t tasks);
  [[nodiscard]] unsigned share() const;
  /// For the workers that a worker starts.
  [[nodiscard]] WorkerOptions options() const;

private:
  WorkerOptions options_;
  std::shared_ptr<std::atomic<unsigned>>
      share_; ///< In memory that outlasts a fork; null if there is none.
};

/// Runs `task` for each index below `count`, in order, each in a forked process that dies with
/// this one. Calls `onFinished` here as each ends. Returns false if it was cancelled.
bool runWorkers(size_t count, const Task &task, const OnFinished &onFinished,
                const WorkerOptions &options);

} // namespace smemlint::analysis
