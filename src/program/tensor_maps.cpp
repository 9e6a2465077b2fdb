#include "smemlint/program/tensor_maps.h"

namespace smemlint::program {

namespace {

constexpr uint64_t kTensorMapBytes = 128;

bool isTensorMap(const Type &type) {
  return type.kind == Type::Kind::Record && type.name.starts_with("CUtensorMap");
}

void collect(const Program &program, uint32_t typeId, const TensorMapSlot &at,
             std::vector<TensorMapSlot> &slots) {
  if (typeId == kNone) {
    return;
  }
  const Type &type = program.types[typeId];
  const auto part = [&](uint64_t offset, const std::string &suffix) {
    return TensorMapSlot{at.object, static_cast<uint32_t>(at.offset + offset), false,
                         at.path + suffix};
  };
  const Type *element = type.element == kNone ? nullptr : &program.types[type.element];
  if (isTensorMap(type)) {
    slots.push_back(at);
  } else if (type.kind == Type::Kind::Pointer) {
    if (element != nullptr && isTensorMap(*element) && at.object < program.parameterCount) {
      slots.push_back({at.object, at.offset, true, at.path});
    }
  } else if (element != nullptr && element->bytes >= kTensorMapBytes) {
    for (uint64_t index = 0; index < type.bytes / element->bytes; ++index) {
      const size_t before = slots.size();
      collect(program, type.element,
              part(index * element->bytes, "[" + std::to_string(index) + "]"), slots);
      if (slots.size() == before) {
        break;
      }
    }
  }
  for (const Type::Member &member : type.members) {
    collect(program, member.type, part(member.offset, member.name.empty() ? "" : "." + member.name),
            slots);
  }
}

} // namespace

std::vector<TensorMapSlot> findTensorMaps(const Program &program) {
  std::vector<TensorMapSlot> slots;
  for (uint32_t index = 0; index < program.objects.size(); ++index) {
    const Object &object = program.objects[index];
    if (object.space == Space::Parameter || object.space == Space::Global) {
      collect(program, object.type, {.object = index, .path = object.name}, slots);
    }
  }
  return slots;
}

} // namespace smemlint::program
