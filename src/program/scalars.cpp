#include "smemlint/program/scalars.h"

#include <algorithm>

namespace smemlint::program {
namespace {

/// Appends the path from a type to its scalar at `offset`, and returns that scalar's type.
const Type *descend(const Program &program, uint32_t index, uint64_t offset, std::string &path) {
  if (index == kNone) {
    path += offset == 0 ? "" : "+" + std::to_string(offset);
    return nullptr;
  }
  const Type &type = program.types[index];
  if (type.kind == Type::Kind::Array && type.element != kNone) {
    const uint64_t stride = std::max<uint64_t>(program.types[type.element].bytes, 1);
    path += "[" + std::to_string(offset / stride) + "]";
    return descend(program, type.element, offset % stride, path);
  }
  for (auto member = type.members.rbegin(); member != type.members.rend(); ++member) {
    if (member->offset <= offset) {
      path += member->name.empty() ? "" : "." + member->name;
      return descend(program, member->type, offset - member->offset, path);
    }
  }
  return &type;
}

} // namespace

Scalar scalarAt(const Program &program, uint32_t object, uint64_t offset) {
  Scalar scalar{program.objects[object].name};
  scalar.type = descend(program, program.objects[object].type, offset, scalar.name);
  return scalar;
}

} // namespace smemlint::program
