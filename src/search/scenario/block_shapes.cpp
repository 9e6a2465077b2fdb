#include "search/scenario/block_shapes.h"

#include "smemlint/program/arithmetic.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

namespace smemlint::search {
namespace {

using program::Op;
using program::Operand;
using program::SpecialRegister;

constexpr double kUsualThreads = 256;
constexpr size_t kMaxOddExtents = 4;
constexpr size_t kMostSingleRows = 2;

/// Cooperative groups number threads through all three axes, whichever the kernel means to use.
bool flattensIndex(const program::Site &site) {
  return std::ranges::any_of(site.frames, [](const program::Site::Frame &frame) {
    const llvm::StringRef name = frame.function;
    return frame.library && (name.contains("thread_rank") || name.contains("is_cta_master"));
  });
}

/// Whether `threadIdx.y` is only ever multiplied by `blockDim.x`, as a helper does that serves
/// blocks of any shape.
bool onlyFlattensRows(const program::Program &program) {
  std::map<uint32_t, SpecialRegister> specials;
  for (const program::Instruction &instruction : program.instructions) {
    if (instruction.op == Op::Special && !instruction.results.empty()) {
      specials[instruction.results.front()] = static_cast<SpecialRegister>(instruction.detail);
    }
  }
  const auto takes = [&](const program::Instruction &instruction, SpecialRegister which) {
    return std::ranges::any_of(instruction.operands, [&](const Operand &operand) {
      const auto found = specials.find(operand.index);
      return operand.kind == Operand::Kind::Register && found != specials.end() &&
             found->second == which;
    });
  };
  bool flattens = false;
  for (const program::Instruction &instruction : program.instructions) {
    if (takes(instruction, SpecialRegister::ThreadY)) {
      flattens = instruction.op == Op::Mul && takes(instruction, SpecialRegister::BlockDimX);
      if (!flattens) {
        break;
      }
    }
  }
  return flattens;
}

} // namespace

BlockShapes::BlockShapes(const program::Program &program) : program_(program) {
  for (const uint64_t number : program.templateArguments) {
    if (number > 1 && number <= program::kMostThreads) {
      templateArguments_.push_back(number);
    }
  }
  std::set<uint64_t> extents;
  std::set<uint32_t> blockDims;
  for (const program::Instruction &instruction : program.instructions) {
    const auto which = static_cast<SpecialRegister>(instruction.detail);
    if (instruction.op == Op::Special && which <= SpecialRegister::ThreadZ) {
      readsThread_[flattensIndex(program.sites[instruction.site]) ? 0 : instruction.detail] = true;
    } else if (instruction.op == Op::Special && which <= SpecialRegister::BlockDimZ) {
      blockDims.insert(instruction.results.begin(), instruction.results.end());
    } else if (instruction.op == Op::Special && which <= SpecialRegister::BlockZ) {
      readsBlock_[instruction.detail - static_cast<unsigned>(SpecialRegister::BlockX)] = true;
    } else if (program::isIntegerComparison(instruction.op)) {
      const Operand &left = instruction.operands[0];
      if (left.kind == Operand::Kind::Register && blockDims.contains(left.index)) {
        extents.insert(instruction.operands[1].bits);
      }
    }
    for (const program::Subscript &subscript : instruction.subscripts) {
      extents.insert(subscript.extent);
      subscripts_.insert(subscript.extent);
    }
  }
  readsThread_[1] = readsThread_[1] && (readsThread_[2] || !onlyFlattensRows(program));
  for (const uint64_t extent : extents) {
    // One more than a power of two is padding.
    if (extent > 2 && extent <= maxThreads() && !std::has_single_bit(extent) &&
        !std::has_single_bit(extent - 1) && extents_.size() < kMaxOddExtents) {
      extents_.push_back(extent);
    }
  }
}

uint32_t BlockShapes::maxThreads() const {
  return program_.maxThreads == 0 ? program::kMostThreads
                                  : std::min(program_.maxThreads, program::kMostThreads);
}

const Fit &BlockShapes::fit(Dim3 block) {
  const auto [entry, added] = fits_.try_emplace(block);
  if (added) {
    entry->second = probeBlock(program_, block);
  }
  return entry->second;
}

std::vector<Dim3> BlockShapes::candidates() const {
  const bool flat = !readsThread_[1] && !readsThread_[2];
  std::set<uint32_t> sizes{1, 2, 4, 8, 16, 32, 64, 96, 128, 256, 512, 1024};
  sizes.insert(extents_.begin(), extents_.end());
  sizes.insert(templateArguments_.begin(), templateArguments_.end());
  sizes.insert(flat ? maxThreads() : std::max(maxThreads() / kWarpSize, 1U));
  if (flat) {
    sizes.insert({192, 384});
  }
  const std::set<uint32_t> one{1};
  const std::set<uint32_t> depths{1, 2, 4, 8};
  const uint64_t fewest =
      std::ranges::count(readsThread_, true) <= 1 ? 1 : std::min(kWarpSize / 2, maxThreads());
  std::vector<Dim3> shapes;
  for (const uint32_t z : readsThread_[2] ? depths : one) {
    for (const uint32_t y : readsThread_[1] ? sizes : one) {
      for (const uint32_t x : readsThread_[0] || flat ? sizes : one) {
        const Dim3 shape{x, y, z};
        const bool fillsRows = subscripts_.contains(y) || subscripts_.contains(y + 1);
        const bool lopsided = readsThread_[0] && !flat && (x < 4 || (y > 2 * x && !fillsRows));
        if (shape.volume() >= fewest && shape.volume() <= maxThreads() && !lopsided) {
          shapes.push_back(shape);
        }
      }
    }
  }
  return shapes.empty() ? std::vector{Dim3{maxThreads()}} : shapes;
}

std::vector<Dim3> BlockShapes::usual() const {
  std::vector<Dim3> shapes = candidates();
  std::erase_if(shapes, [&](Dim3 shape) {
    return shape.volume() < 2 * kWarpSize || shape.volume() % kWarpSize != 0 ||
           (readsThread_[1] && shape.y == 1) || (readsThread_[2] && shape.z == 1);
  });
  return shapes;
}

std::vector<Dim3> BlockShapes::singleRows() {
  std::vector<Dim3> shapes;
  for (uint32_t x = kWarpSize; x <= maxThreads(); x *= 2) {
    shapes.push_back({x});
  }
  std::ranges::sort(shapes, {}, [&](Dim3 shape) { return std::pair(-merit(shape), shape); });
  shapes.resize(std::min(shapes.size(), kMostSingleRows));
  return shapes;
}

double BlockShapes::merit(Dim3 block) {
  const Fit &found = fit(block);
  const auto threads = static_cast<double>(block.volume());
  double merit = 20 * found.filled - 1000.0 * found.faults;
  merit -= std::abs(std::log2(threads / kUsualThreads));
  merit += block.volume() == program_.maxThreads ? 25 : 0;
  const bool named = std::ranges::count(templateArguments_, block.volume()) != 0;
  merit += named && block.volume() >= kWarpSize ? 3.5 : 0;
  merit -= block.volume() % kWarpSize != 0 ? 1 : 0;
  merit -= std::has_single_bit(block.volume()) || found.filled == 1 ? 0 : 2;
  if (readsThread_[1]) {
    // Rows are a warp wide, or the block is square.
    merit += block.y == 1 ? -2 : block.x == kWarpSize ? 0.75 : block.x == block.y ? 0.5 : 0;
  }
  return merit;
}

const std::vector<Dim3> &BlockShapes::plausible() {
  if (!plausible_.empty()) {
    return plausible_;
  }
  std::vector<Dim3> ranked = candidates();
  std::ranges::sort(ranked, {}, [&](Dim3 shape) { return std::pair(-merit(shape), shape); });
  plausible_.push_back(ranked.front());
  constexpr double kCloseMerit = 1.5;
  if (ranked.size() > 1 && merit(ranked[0]) - merit(ranked[1]) <= kCloseMerit) {
    plausible_.push_back(ranked[1]);
  }
  return plausible_;
}

bool BlockShapes::misfits(Dim3 block) {
  const unsigned faults = fit(block).faults;
  return faults != 0 && faults > fit(plausible().front()).faults;
}

} // namespace smemlint::search
