#include "confirm/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <stdexcept>
#include <system_error>

namespace smemlint::confirm {
namespace {

constexpr size_t kMaxOutputBytes = size_t{64} << 20;
constexpr std::chrono::milliseconds kPollInterval{10};
constexpr int kSignalStatusBase = 128;

std::atomic<bool> interrupted = false;

class Pipe {
public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot create a pipe");
    }
  }
  Pipe(const Pipe &) = delete;
  Pipe &operator=(const Pipe &) = delete;
  ~Pipe() {
    close(ends_[0]);
    close(ends_[1]);
  }

  [[nodiscard]] int writeEnd() const { return ends_[1]; }

  /// Appends what arrives within `wait`; false if nothing did.
  bool readInto(std::string &text, std::chrono::milliseconds wait) const {
    pollfd readable{ends_[0], POLLIN, 0};
    if (poll(&readable, 1, static_cast<int>(wait.count())) <= 0) {
      return false;
    }
    std::array<char, 65536> buffer;
    const ssize_t count = read(ends_[0], buffer.data(), buffer.size());
    if (count > 0 && text.size() < kMaxOutputBytes) {
      text.append(buffer.data(), count);
    }
    return count > 0;
  }

private:
  std::array<int, 2> ends_{};
};

/// As `exec` takes them: followed by those of `rest`, and a null pointer.
std::vector<char *> pointersTo(std::vector<std::string> &words, char **rest = nullptr) {
  std::vector<char *> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string &word : words) {
    pointers.push_back(word.data());
  }
  for (; rest != nullptr && *rest != nullptr; ++rest) {
    pointers.push_back(*rest);
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// Starts the command as the leader of a new process group.
pid_t spawn(std::vector<std::string> command, std::vector<std::string> variables,
            const std::string &directory, int output) {
  const std::vector<char *> arguments = pointersTo(command);
  const std::vector<char *> environment = pointersTo(variables, environ);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(),
                                environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
  }
  return child;
}

/// Leaves the child unreaped, so that its id still names its group and no other.
bool hasEnded(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == child;
}

int reap(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatusBase + WTERMSIG(status);
}

} // namespace

ProcessResult runProcess(const std::vector<std::string> &command, const std::string &directory,
                         std::chrono::milliseconds limit, std::vector<std::string> variables) {
  throwIfInterrupted();
  const Pipe pipe;
  const pid_t child = spawn(command, std::move(variables), directory, pipe.writeEnd());
  const auto deadline = std::chrono::steady_clock::now() + limit;
  ProcessResult result;
  while (!hasEnded(child) && !interrupted && !result.timedOut) {
    pipe.readInto(result.output, kPollInterval);
    result.timedOut = std::chrono::steady_clock::now() >= deadline;
  }
  kill(-child, SIGKILL);
  result.status = reap(child);
  while (result.output.size() < kMaxOutputBytes && pipe.readInto(result.output, {})) {
  }
  throwIfInterrupted();
  return result;
}

void catchInterrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(number, [](int) { interrupted = true; });
  }
}

void throwIfInterrupted() {
  if (interrupted) {
    throw std::runtime_error("interrupted");
  }
}

} // namespace smemlint::confirm
