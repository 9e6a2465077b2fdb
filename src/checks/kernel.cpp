#include "checks/kernel.h"

#include <algorithm>

namespace smemlint::checks {

Kernel::Kernel(const KernelContext &context, const std::vector<verdict::Observation> &observations)
    : context(context), program(context.program), observations(observations) {
  for (const program::Site &site : program.sites) {
    const SourceLocation place = site.userLocation();
    // A library's kernel is listed at the user's code that it is made for.
    const bool isUsers = !std::ranges::all_of(site.frames, &program::Site::Frame::library);
    places_.push_back(isUsers && place.line != 0 ? place : program.location);
  }
}

const program::Object &Kernel::object(uint32_t index) const { return program.objects[index]; }

const SourceLocation &Kernel::placeOf(uint32_t instruction) const {
  return places_[program.instructions[instruction].site];
}

bool Kernel::onSameLine(uint32_t instruction, uint32_t other) const {
  return sameLine(placeOf(instruction), placeOf(other));
}

Span Kernel::spanOfLoop(uint32_t loop) const {
  const program::Loop &blocks = program.loops[loop];
  return {program.blocks[blocks.header].begin, program.blocks[blocks.latch].end};
}

bool Kernel::leavesObject(const execute::Access &access, const symbolic::Scenario &scenario) const {
  const program::Object &target = object(access.object);
  const uint64_t size = target.dynamic ? scenario.dynamicBytes.value_or(UINT64_MAX) : target.bytes;
  return access.offset < 0 || static_cast<uint64_t>(access.offset) + access.bytes > size;
}

program::Type Kernel::elementOf(uint32_t index) const {
  uint32_t type = object(index).type;
  while (type != kNone && program.types[type].kind == program::Type::Kind::Array) {
    type = program.types[type].element;
  }
  if (type == kNone || program.types[type].bytes == 0) {
    return {.kind = program::Type::Kind::Unsigned, .name = "char", .bytes = 1};
  }
  return program.types[type];
}

} // namespace smemlint::checks
