#include "analysis/workers.h"

#include <llvm/Support/Compiler.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <list>
#include <new>
#include <sys/mman.h>

namespace smemlint::analysis {
namespace {

constexpr int kPollMilliseconds = 10;
constexpr int kOutOfMemoryStatus = 97;
constexpr rlim_t kStackBytes = rlim_t{64} << 20U;
/// A worker that waits, as on a pipe named by an #include, uses no processor time.
constexpr unsigned kWallTimeFactor = 10;

void setSoftLimit(int resource, rlim_t value) {
  rlimit limit{};
  if (getrlimit(resource, &limit) == 0) {
    limit.rlim_cur = std::min(value, limit.rlim_max);
    setrlimit(resource, &limit);
  }
}

void applyLimits(const WorkerOptions &options) {
  setSoftLimit(RLIMIT_CORE, 0);
  setSoftLimit(RLIMIT_STACK, kStackBytes);
  if (options.timeLimitSeconds != 0) {
    setSoftLimit(RLIMIT_CPU, options.timeLimitSeconds);
    alarm(options.timeLimitSeconds * kWallTimeFactor);
  }
  // AddressSanitizer maps terabytes of shadow memory.
  if (options.memoryLimitMiB != 0 && LLVM_ADDRESS_SANITIZER_BUILD == 0) {
    setSoftLimit(RLIMIT_DATA, rlim_t{options.memoryLimitMiB} << 20U);
  }
  std::set_new_handler([] { _exit(kOutOfMemoryStatus); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { _exit(kOutOfMemoryStatus); });
}

/// The parent's standard streams may carry a report or an editor's messages, and its signal
/// handlers would remove its temporary files.
void detachFrom(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) {
    _exit(EXIT_FAILURE);
  }
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  for (const int number : {SIGALRM, SIGXCPU, SIGABRT, SIGILL, SIGFPE, SIGTRAP}) {
    std::signal(number, SIG_DFL);
  }
}

/// An exception ends the worker here, and never unwinds into its copy of the parent's stack.
[[noreturn]] void work(size_t index, const Task &task, int pipe) noexcept {
  llvm::raw_fd_ostream out(pipe, /*shouldClose=*/false);
  task(index, [&](std::string_view message) {
    std::array<char, sizeof(uint64_t)> header{};
    llvm::support::endian::write64le(header.data(), message.size());
    out.write(header.data(), header.size()) << message;
    out.flush();
  });
  _exit(EXIT_SUCCESS);
}

std::vector<std::string> splitMessages(std::string_view bytes) {
  std::vector<std::string> messages;
  while (bytes.size() >= sizeof(uint64_t)) {
    const uint64_t size = llvm::support::endian::read64le(bytes.data());
    bytes.remove_prefix(sizeof(uint64_t));
    if (size > bytes.size()) {
      break;
    }
    messages.emplace_back(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
  return messages;
}

std::string describeFailure(int status, const WorkerOptions &options) {
  if (WIFSIGNALED(status)) {
    const int number = WTERMSIG(status);
    if (number == SIGXCPU || number == SIGALRM) {
      return "ran past the time limit of " + std::to_string(options.timeLimitSeconds) + " s";
    }
    return std::string(number == SIGKILL ? "was stopped (" : "crashed (") + strsignal(number) + ')';
  }
  switch (WEXITSTATUS(status)) {
  case EXIT_SUCCESS:
    return {};
  case kOutOfMemoryStatus:
    return "ran past the memory limit of " + std::to_string(options.memoryLimitMiB) + " MiB";
  default:
    return "crashed (exit status " + std::to_string(WEXITSTATUS(status)) + ')';
  }
}

/// A forked process that runs one task. Destroying it kills the process.
class Worker {
public:
  Worker(size_t index, const Task &task, const WorkerOptions &options) : index_(index) {
    std::array<int, 2> ends{-1, -1};
    const pid_t parent = getpid();
    process_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (process_ == 0) {
      close(ends[0]);
      detachFrom(parent);
      applyLimits(options);
      work(index, task, ends[1]);
    }
    if (process_ < 0) {
      startFailure_ = "could not start (" + llvm::sys::StrError() + ')';
    }
    pipe_ = ends[0];
    close(ends[1]);
  }
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker() {
    if (process_ > 0) {
      kill(process_, SIGKILL);
      reap();
    }
    close(pipe_);
  }

  [[nodiscard]] size_t index() const { return index_; }
  [[nodiscard]] int pipe() const { return pipe_; }
  [[nodiscard]] bool started() const { return startFailure_.empty(); }

  /// Reads what is ready. Returns false at the end of the worker's output.
  bool receive() {
    std::array<char, 1U << 16U> chunk;
    const ssize_t size = llvm::sys::RetryAfterSignal(-1, read, pipe_, chunk.data(), chunk.size());
    received_.append(chunk.data(), std::max<ssize_t>(size, 0));
    return size > 0;
  }

  WorkerOutcome finish(const WorkerOptions &options) {
    return {splitMessages(received_), started() ? describeFailure(reap(), options) : startFailure_};
  }

private:
  int reap() {
    int status = 0;
    llvm::sys::RetryAfterSignal(-1, waitpid, process_, &status, 0);
    process_ = -1;
    return status;
  }

  size_t index_;
  pid_t process_ = -1;
  int pipe_ = -1;
  std::string received_;
  std::string startFailure_;
};

/// Waits briefly for output, and removes the workers that have ended.
void collect(std::list<Worker> &workers, const OnFinished &onFinished,
             const WorkerOptions &options) {
  std::vector<pollfd> pipes;
  pipes.reserve(workers.size());
  for (const Worker &worker : workers) {
    pipes.push_back({worker.pipe(), POLLIN, 0});
  }
  poll(pipes.data(), pipes.size(), kPollMilliseconds);
  auto worker = workers.begin();
  for (const pollfd &pipe : pipes) {
    if (!worker->started() || (pipe.revents != 0 && !worker->receive())) {
      onFinished(worker->index(), worker->finish(options));
      worker = workers.erase(worker);
    } else {
      ++worker;
    }
  }
}

} // namespace

SpareCores::SpareCores(WorkerOptions options) : options_(std::move(options)) {
  using Share = std::atomic<unsigned>;
  void *memory = options_.inProcess ? MAP_FAILED
                                    : mmap(nullptr, sizeof(Share), PROT_READ | PROT_WRITE,
                                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED) {
    share_.reset(new (memory) Share(1), [](Share *share) { munmap(share, sizeof(Share)); });
  }
}

void SpareCores::setTasksLeft(size_t tasks) {
  if (share_ && tasks != 0) {
    *share_ = std::max<size_t>(options_.parallelism / tasks, 1);
  }
}

unsigned SpareCores::share() const { return share_ ? share_->load() : 1; }

WorkerOptions SpareCores::options() const {
  return {share(), options_.timeLimitSeconds, options_.memoryLimitMiB};
}

bool runWorkers(size_t count, const Task &task, const OnFinished &onFinished,
                const WorkerOptions &options) {
  std::list<Worker> workers;
  for (size_t next = 0; next < count || !workers.empty();) {
    if (options.isCancelled && options.isCancelled()) {
      return false;
    }
    if (options.inProcess) {
      WorkerOutcome outcome;
      task(next, [&](std::string_view message) { outcome.messages.emplace_back(message); });
      onFinished(next++, outcome);
    } else if (next < count && workers.size() < options.parallelism) {
      workers.emplace_back(next++, task, options);
    } else {
      collect(workers, onFinished, options);
    }
  }
  return true;
}

} // namespace smemlint::analysis
