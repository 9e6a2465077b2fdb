#include "analysis/workers.h"

#include <gtest/gtest.h>
#include <llvm/Support/Compiler.h>

#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

namespace smemlint::analysis {
namespace {

using Messages = std::vector<std::string>;

std::vector<WorkerOutcome> run(size_t count, const Task &task, const WorkerOptions &options = {}) {
  std::vector<WorkerOutcome> outcomes(count);
  EXPECT_TRUE(runWorkers(
      count, task, [&](size_t index, const WorkerOutcome &outcome) { outcomes[index] = outcome; },
      options));
  return outcomes;
}

size_t recurse(const volatile size_t *depth) {
  const volatile size_t deeper = *depth + 1;
  return deeper == 0 ? 0 : recurse(&deeper) + deeper;
}

TEST(Workers, DeliverMessagesLargerThanAPipe) {
  const auto message = [](size_t index) {
    return std::string(1U << 20U, static_cast<char>(index));
  };
  const auto outcomes = run(5,
                            [&](size_t index, const Send &send) {
                              send(message(index));
                              send("");
                            },
                            {.parallelism = 3});
  for (size_t index = 0; index < outcomes.size(); ++index) {
    EXPECT_TRUE(outcomes[index].messages == (Messages{message(index), ""}));
    EXPECT_EQ(outcomes[index].failure, "");
  }
}

TEST(Workers, ACrashCostsOnlyTheRestOfItsTask) {
  const auto outcomes = run(3, [](size_t index, const Send &send) {
    send("before");
    if (index == 1) {
      std::abort();
    }
    send("after");
  });
  EXPECT_EQ(outcomes[1].messages, Messages{"before"});
  EXPECT_EQ(outcomes[1].failure, "crashed (Aborted)");
  EXPECT_EQ(outcomes[2].messages, (Messages{"before", "after"}));
}

TEST(Workers, ContainExceptions) {
  const auto outcomes = run(1, [](size_t, const Send &) { throw std::runtime_error("expected"); });
  EXPECT_EQ(outcomes[0].failure, "crashed (Aborted)");
}

TEST(Workers, ContainAStackOverflow) {
  const auto outcomes =
      run(1, [](size_t index, const Send &send) { send(std::to_string(recurse(&index))); });
  EXPECT_TRUE(outcomes[0].failure.starts_with("crashed")) << outcomes[0].failure;
}

TEST(Workers, StopARunaway) {
  const auto spin = [](size_t, const Send &send) {
    for (;;) {
      send(std::to_string(std::hash<std::string>()(std::string(1U << 20U, 'x'))));
    }
  };
  EXPECT_EQ(run(1, spin, {.timeLimitSeconds = 1})[0].failure, "ran past the time limit of 1 s");
}

TEST(Workers, StopAtTheMemoryLimit) {
  if (LLVM_ADDRESS_SANITIZER_BUILD) {
    GTEST_SKIP() << "there is no memory limit under AddressSanitizer";
  }
  const auto hoard = [](size_t, const Send &send) { send(std::string(1U << 30U, 'x')); };
  EXPECT_EQ(run(1, hoard, {.memoryLimitMiB = 256})[0].failure,
            "ran past the memory limit of 256 MiB");
}

TEST(Workers, CancellingLeavesNoProcess) {
  unsigned polls = 0;
  EXPECT_FALSE(runWorkers(
      4, [](size_t, const Send &) { pause(); },
      [](size_t, const WorkerOutcome &) { ADD_FAILURE() << "no worker can end"; },
      {.parallelism = 2, .isCancelled = [&] { return ++polls > 4; }}));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

} // namespace
} // namespace smemlint::analysis
