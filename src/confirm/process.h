#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace smemlint::confirm {

struct ProcessResult {
  int status = 0; ///< The exit status, or 128 plus the signal that ended it.
  bool timedOut = false;
  std::string output; ///< Standard output and standard error together.

  [[nodiscard]] bool succeeded() const { return status == 0 && !timedOut; }
};

/// Runs a command in `directory`, with no shell. At the limit it is killed with its children.
/// `variables`, each `NAME=VALUE`, are added to its environment.
/// Throws std::runtime_error if it cannot start, or once the user has interrupted.
ProcessResult runProcess(const std::vector<std::string> &command, const std::string &directory,
                         std::chrono::milliseconds limit, std::vector<std::string> variables = {});

/// Makes SIGINT, SIGTERM and SIGHUP end the running commands, and refuse new ones.
void catchInterrupts();
void throwIfInterrupted();

} // namespace smemlint::confirm
