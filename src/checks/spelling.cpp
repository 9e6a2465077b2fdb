#include "checks/spelling.h"

#include <algorithm>

namespace smemlint::checks {
namespace {

using program::Type;

int64_t floorDivide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// The member that holds a byte. Of a union's members, one as wide as the access is preferred.
const Type::Member *memberAt(const program::Program &program, const Type &record, uint64_t offset,
                             uint32_t bytes) {
  const Type::Member *found = nullptr;
  for (const Type::Member &member : record.members) {
    if (member.type == kNone || offset < member.offset ||
        offset - member.offset >= program.types[member.type].bytes) {
      continue;
    }
    const Type *element = &program.types[member.type];
    while (element->kind == Type::Kind::Array && element->element != kNone) {
      element = &program.types[element->element];
    }
    if (element->bytes == bytes) {
      return &member;
    }
    found = found != nullptr ? found : &member;
  }
  return found;
}

/// "[3].x": the way from a type to one of its bytes.
std::string pathTo(const program::Program &program, uint32_t index, int64_t offset, uint32_t bytes,
                   bool enterRecords) {
  if (index == kNone) {
    return {};
  }
  const Type &type = program.types[index];
  if (type.kind == Type::Kind::Array && type.element != kNone) {
    const auto stride = std::max<int64_t>(program.types[type.element].bytes, 1);
    const int64_t subscript = floorDivide(offset, stride);
    return "[" + std::to_string(subscript) + "]" +
           pathTo(program, type.element, offset - subscript * stride, bytes, enterRecords);
  }
  const bool partOfRecord = type.kind == Type::Kind::Record && enterRecords && bytes < type.bytes;
  const Type::Member *member = partOfRecord ? memberAt(program, type, offset, bytes) : nullptr;
  if (member == nullptr) {
    return {};
  }
  return (member->name.empty() ? "" : "." + member->name) +
         pathTo(program, member->type, offset - static_cast<int64_t>(member->offset), bytes, true);
}

/// A part of an object whose declared type says nothing of the access.
std::string spellRawCell(const std::string &name, const execute::Access &access) {
  constexpr int64_t kWidestElement = 16;
  const int64_t width = access.bytes;
  if (width > 1 && width <= kWidestElement && access.offset % width == 0) {
    return std::to_string(width) + "-byte element " + std::to_string(access.offset / width) +
           " of '" + name + "'";
  }
  return "byte " + std::to_string(access.offset) + " of '" + name + "'";
}

std::string spellExactCell(const Kernel &kernel, const execute::Access &access) {
  const program::Object &object = kernel.object(access.object);
  const bool isArray =
      object.type != kNone && kernel.program.types[object.type].kind == Type::Kind::Array;
  const bool holdsWider = kernel.elementOf(access.object).bytes == 1 && access.bytes > 1;
  const bool outside = access.offset < 0 || static_cast<uint64_t>(access.offset) >= object.bytes;
  if (holdsWider || object.type == kNone || (!isArray && outside)) {
    return spellRawCell(object.name, access);
  }
  // The members of a library's storage mean nothing to its user.
  const bool inCollective = kernel.program.siteOf(access.instruction).collective != kNone;
  const std::string path =
      pathTo(kernel.program, object.type, access.offset, access.bytes, !inCollective);
  // A bare name, such as `hit`, would read as a word of the sentence.
  return path.empty() ? "'" + object.name + "'" : object.name + path;
}

} // namespace

std::string counted(uint64_t count, const std::string &noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string spell(const execute::Thread &thread) {
  const auto &[x, y, z] = thread.index;
  return "thread (" + std::to_string(x) + "," + std::to_string(y) + "," + std::to_string(z) + ")" +
         (thread.clusterRank == 0 ? "" : " of block " + std::to_string(thread.clusterRank));
}

std::string spellBlock(const Dim3 &block) {
  if (block.y == 1 && block.z == 1) {
    return counted(block.x, "thread");
  }
  return std::to_string(block.x) + "x" + std::to_string(block.y) +
         (block.z == 1 ? "" : "x" + std::to_string(block.z)) + " threads";
}

std::string spellCell(const Kernel &kernel, const execute::Access &access) {
  return (access.dataIndexed ? "a cell such as " : "") + spellExactCell(kernel, access);
}

std::string spellDeclaration(const Kernel &kernel, uint32_t object) {
  const std::vector<Type> &types = kernel.program.types;
  std::string text = kernel.elementOf(object).name;
  text += (text.empty() ? "" : " ") + kernel.object(object).name;
  for (uint32_t type = kernel.object(object).type;
       type != kNone && types[type].kind == Type::Kind::Array; type = types[type].element) {
    const uint64_t stride = types[type].element == kNone ? 0 : types[types[type].element].bytes;
    const uint64_t extent = stride == 0 ? 0 : types[type].bytes / stride;
    text += "[" + (extent == 0 ? "" : std::to_string(extent)) + "]";
  }
  return text;
}

std::string verbOf(const execute::Access &access) {
  switch (access.kind) {
  case execute::Access::Kind::Read:
    return access.async ? "starts an asynchronous read of" : "reads";
  case execute::Access::Kind::Write:
    return access.async ? "starts a copy into" : "writes";
  case execute::Access::Kind::Update:
    return "updates";
  case execute::Access::Kind::Atomic:
    break;
  }
  return "atomically accesses";
}

std::string spellAccess(const Kernel &kernel, const execute::Access &access) {
  return spell(access.thread) + " " + verbOf(access) + " " + spellCell(kernel, access);
}

std::string spellDynamicSize(const symbolic::Scenario &scenario) {
  const uint64_t bytes = scenario.dynamicBytes.value_or(0);
  const std::string &text = scenario.launch->bytesSpelling.text;
  const bool saysMore = !text.empty() && text != std::to_string(bytes);
  return counted(bytes, "byte") + (saysMore ? " ('" + text + "')" : "");
}

} // namespace smemlint::checks
