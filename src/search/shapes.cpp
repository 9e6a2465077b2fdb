#include "search/shapes.h"

#include <algorithm>

namespace smemlint::search {

std::vector<Dim3> commonShapes(const program::Program &program) {
  const auto sizes = [&](program::SpecialRegister axis, const std::vector<uint32_t> &ifRead) {
    const bool isRead =
        std::ranges::any_of(program.instructions, [&](const program::Instruction &instruction) {
          return instruction.op == program::Op::Special &&
                 instruction.detail == static_cast<uint64_t>(axis);
        });
    return isRead ? ifRead : std::vector<uint32_t>{1};
  };
  std::vector<Dim3> shapes;
  for (const uint32_t z : sizes(program::SpecialRegister::ThreadZ, {2, 4})) {
    for (const uint32_t y : sizes(program::SpecialRegister::ThreadY, {2, 4, 8, 16})) {
      for (const uint32_t x : {4, 8, 16, 32, 64, 96, 128, 256, 512, 1024}) {
        const uint64_t most = program.maxThreads != 0 ? program.maxThreads : kMostThreads;
        if (x * y * z >= 2 * kWarpSize && x * y * z <= most) {
          shapes.push_back({x, y, z});
        }
      }
    }
  }
  return shapes;
}

} // namespace smemlint::search
