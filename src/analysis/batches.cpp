#include "analysis/batches.h"

#include "analysis/codec.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

namespace smemlint::analysis {
namespace {

constexpr size_t kLargestBatch = 16;
constexpr size_t kPilots = 4;
/// Less work than this is not worth new processes.
constexpr std::chrono::milliseconds kTimeAlone{150};

void emitOutcome(const std::string &file, Batch batch, const WorkerOutcome &outcome,
                 const Emit &emit) {
  size_t done = 0;
  for (; done < outcome.messages.size(); ++done) {
    const std::optional<UnitResult> piece = decodeResult(outcome.messages[done]);
    if (!piece) {
      break;
    }
    emit(*piece);
  }
  for (const frontend::ParsedKernel &lost : batch.subspan(done)) {
    const std::string cause = "the analysis " +
                              (outcome.failure.empty() ? "ended early" : outcome.failure) +
                              " in kernel '" + batch[done].report.name + "'";
    emit({.report = {
              .kernels = {{lost.report.name, lost.report.location, KernelStatus::Skipped, cause}},
              .errors = {{{file}, cause, /*fatal=*/true}}}});
  }
}

} // namespace

size_t movePilotsToFront(std::vector<frontend::ParsedKernel> &kernels) {
  std::map<SourceLocation, std::vector<size_t>> instances;
  for (size_t index = 0; index < kernels.size(); ++index) {
    if (!kernels[index].symbol.empty()) {
      instances[kernels[index].report.location].push_back(index);
    }
  }
  std::set<size_t> pilots;
  for (const auto &[location, indexes] : instances) {
    if (indexes.size() > kLargestBatch) {
      pilots.insert(indexes.begin(), indexes.begin() + kPilots);
    }
  }
  auto front = kernels.begin();
  for (const size_t index : pilots) {
    const auto pilot = kernels.begin() + static_cast<ptrdiff_t>(index);
    std::rotate(front++, pilot, pilot + 1);
  }
  return pilots.size();
}

std::vector<Batch> splitIntoBatches(std::span<const frontend::ParsedKernel> kernels) {
  std::vector<Batch> batches;
  while (!kernels.empty()) {
    // The instances of a template are adjacent.
    size_t size = 1;
    while (size < std::min(kernels.size(), kLargestBatch) &&
           kernels[size].report.location == kernels.front().report.location) {
      ++size;
    }
    batches.push_back(kernels.first(size));
    kernels = kernels.subspan(size);
  }
  return batches;
}

void runBatches(const std::string &file, std::span<const Batch> batches,
                const std::function<void(Batch, const Emit &)> &analyse, const Emit &emit,
                const SpareCores &spare) {
  constexpr size_t kManyKernels = 2 * kLargestBatch;
  const auto start = std::chrono::steady_clock::now();
  const auto isWorthSharing = [&] {
    return batches.size() > 1 && spare.share() > 1 &&
           (std::chrono::steady_clock::now() - start > kTimeAlone ||
            batches[0].size() + batches[1].size() == kManyKernels);
  };
  for (; !batches.empty() && !isWorthSharing(); batches = batches.subspan(1)) {
    analyse(batches.front(), emit);
  }
  std::map<size_t, WorkerOutcome> finished;
  size_t next = 0;
  runWorkers(
      batches.size(),
      [&](size_t index, const Send &send) {
        analyse(batches[index], [&](const UnitResult &piece) { send(encode(piece)); });
      },
      [&](size_t index, const WorkerOutcome &outcome) {
        finished[index] = outcome;
        for (; finished.contains(next); ++next) {
          emitOutcome(file, batches[next], finished[next], emit);
        }
      },
      spare.options());
}

} // namespace smemlint::analysis
