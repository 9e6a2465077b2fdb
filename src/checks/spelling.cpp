#include "checks/spelling.h"

#include <algorithm>
#include <map>

namespace smemlint::checks {
namespace {

using program::Language;
using program::Type;

struct Notation {
  Vocabulary vocabulary;
  std::string open = "[";
  std::string separator = ", ";
  std::string close = "]";
  std::string member = ".";
  bool columnMajor = false; ///< The first subscript is the one that varies fastest.
  uint32_t origin = 0;      ///< The number of the first thread, and the default lower bound.
};

const Notation &notationOf(const program::Program &program) {
  static const std::map<Language, Notation> kNotations{
      {Language::Cuda,
       {.vocabulary = {"__syncthreads()", "__syncwarp()", "atomicAdd",
                       "call cudaFuncSetAttribute(kernel, "
                       "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)"},
        .separator = "]["}},
      {Language::Fortran,
       {.vocabulary = {"call syncthreads()", "call syncwarp(mask)", "atomicAdd",
                       "call cudaFuncSetAttribute(kernel, "
                       "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)"},
        .open = "(",
        .close = ")",
        .member = "%",
        .columnMajor = true,
        .origin = 1}},
      {Language::Julia,
       {.vocabulary = {"sync_threads()", "sync_warp()", "CUDA.atomic_add!",
                       "set the kernel's FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"},
        .columnMajor = true,
        .origin = 1}},
      {Language::Python,
       {.vocabulary = {"cuda.syncthreads()", "cuda.syncwarp()", "cuda.atomic.add",
                       "set the kernel's CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES"}}}};
  return kNotations.at(program.language);
}

/// "[3][4]" or "(5, 4)", from the slowest dimension to the fastest.
std::string bracketed(const Notation &notation, std::vector<std::string> subscripts) {
  if (notation.columnMajor) {
    std::ranges::reverse(subscripts);
  }
  std::string text;
  for (size_t index = 0; index < subscripts.size(); ++index) {
    text += (index == 0 ? notation.open : notation.separator) + subscripts[index];
  }
  return subscripts.empty() ? text : text + notation.close;
}

struct Dimension {
  int64_t lowerBound = 0;
  uint64_t extent = 0; ///< 0 if it is not known.
  int64_t stride = 1;
  uint32_t element = kNone;
};

/// The dimensions of an array type, the slowest first; none for another type.
std::vector<Dimension> dimensionsOf(const program::Program &program, uint32_t index) {
  std::vector<Dimension> dimensions;
  while (index != kNone && program.types[index].kind == Type::Kind::Array &&
         program.types[index].element != kNone) {
    const Type &array = program.types[index];
    const auto stride = std::max<int64_t>(program.types[array.element].bytes, 1);
    dimensions.push_back({array.lowerBound, array.bytes / stride, stride, array.element});
    index = array.element;
  }
  return dimensions;
}

/// "16", "0:15" or, for an unknown extent, nothing in C++ and "*" in Fortran.
std::string spellExtent(const program::Program &program, const Dimension &dimension) {
  const int64_t last = dimension.lowerBound + static_cast<int64_t>(dimension.extent) - 1;
  const bool usual = dimension.lowerBound == notationOf(program).origin;
  if (dimension.extent == 0) {
    return program.language == Language::Fortran ? "*" : "";
  }
  return usual ? std::to_string(dimension.extent)
               : std::to_string(dimension.lowerBound) + ":" + std::to_string(last);
}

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
  const Notation &notation = notationOf(program);
  std::vector<std::string> subscripts;
  for (const Dimension &dimension : dimensionsOf(program, index)) {
    const int64_t subscript = floorDivide(offset, dimension.stride);
    subscripts.push_back(std::to_string(subscript + dimension.lowerBound));
    offset -= subscript * dimension.stride;
    index = dimension.element;
  }
  std::string path = bracketed(notation, std::move(subscripts));
  const Type &type = program.types[index];
  const bool partOfRecord = type.kind == Type::Kind::Record && enterRecords && bytes < type.bytes;
  const Type::Member *member = partOfRecord ? memberAt(program, type, offset, bytes) : nullptr;
  if (member == nullptr) {
    return path;
  }
  return path + (member->name.empty() ? "" : notation.member + member->name) +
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

const Vocabulary &vocabularyOf(const Kernel &kernel) {
  return notationOf(kernel.program).vocabulary;
}

std::string spell(const Kernel &kernel, const execute::Thread &thread) {
  const uint32_t origin = notationOf(kernel.program).origin;
  const auto &[x, y, z] = thread.index;
  return "thread (" + std::to_string(x + origin) + "," + std::to_string(y + origin) + "," +
         std::to_string(z + origin) + ")" +
         (thread.clusterRank == 0 ? ""
                                  : " of block " + std::to_string(thread.clusterRank + origin));
}

int64_t sourceSubscript(const Kernel &kernel, uint32_t object, int64_t index, uint64_t extent) {
  const std::vector<Dimension> dimensions =
      dimensionsOf(kernel.program, kernel.object(object).type);
  const auto found = std::ranges::find(dimensions, extent, &Dimension::extent);
  return index +
         (found == dimensions.end() ? notationOf(kernel.program).origin : found->lowerBound);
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
  std::vector<std::string> extents;
  for (const Dimension &dimension : dimensionsOf(kernel.program, kernel.object(object).type)) {
    extents.push_back(spellExtent(kernel.program, dimension));
  }
  const std::string element = kernel.elementOf(object).name;
  return element + (element.empty() ? "" : " ") + kernel.object(object).name +
         bracketed(notationOf(kernel.program), std::move(extents));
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
  return spell(kernel, access.thread) + " " + verbOf(access) + " " + spellCell(kernel, access);
}

std::string spellDynamicSize(const symbolic::Scenario &scenario) {
  const uint64_t bytes = scenario.dynamicBytes.value_or(0);
  const std::string &text = scenario.launch->bytesSpelling.text;
  const bool saysMore = !text.empty() && text != std::to_string(bytes);
  return counted(bytes, "byte") + (saysMore ? " ('" + text + "')" : "");
}

} // namespace smemlint::checks
