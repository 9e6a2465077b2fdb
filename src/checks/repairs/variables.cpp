#include "checks/repairs/repairs.h"
#include "checks/repairs/statements.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace smemlint::checks::repairs {
namespace {

using Binding = FileOutline::Binding;
using Use = FileOutline::Use;

/// An array that is short by more than this is more likely indexed wrongly.
constexpr uint64_t kMaxGrowth = 4;

/// The declaration of a shared variable of a function.
struct Declared {
  const FileOutline *file = nullptr;
  const FileOutline::Variable *variable = nullptr;
  std::vector<Use> uses;

  [[nodiscard]] size_t count(Use::Kind kind) const {
    return std::ranges::count(uses, kind, &Use::kind);
  }
};

std::optional<Declared> declarationOf(const Kernel &kernel, uint32_t object) {
  const CodePlace place = codeAt(kernel, kernel.object(object).declaration);
  if (!place || kernel.object(object).dynamic) {
    return std::nullopt;
  }
  const auto variable =
      std::ranges::find(place.file->variables, place.offset, &FileOutline::Variable::name);
  if (variable == place.file->variables.end()) {
    return std::nullopt;
  }
  Declared declared{place.file, &*variable};
  llvm::copy_if(place.file->uses, std::back_inserter(declared.uses),
                [&](const Use &use) { return use.variable == place.offset; });
  return declared;
}

/// The outermost extent of an array; 0 for another type.
uint64_t lengthOf(const program::Program &program, const program::Object &object) {
  if (object.type == kNone || program.types[object.type].kind != program::Type::Kind::Array) {
    return 0;
  }
  const uint32_t row = program.types[object.type].element;
  return row == kNone || program.types[row].bytes == 0 ? 0
                                                       : object.bytes / program.types[row].bytes;
}

/// How many bytes of an array the stores that overrun it reach; 0 if more room does not help.
uint64_t reachOfStores(const Kernel &kernel, uint32_t object) {
  uint64_t reach = 0;
  for (const verdict::Observation &observation : kernel.observations) {
    const auto *overrun = std::get_if<execute::OutOfBounds>(&observation.event);
    if (overrun == nullptr || overrun->access.object != object) {
      continue;
    }
    if (overrun->access.offset < 0 || (overrun->subscript && overrun->subscript->index < 0)) {
      return 0;
    }
    if (overrun->access.kind != execute::Access::Kind::Read) {
      reach = std::max<uint64_t>(
          {reach, overrun->neededBytes,
           static_cast<uint64_t>(overrun->access.offset) + overrun->access.bytes});
    }
  }
  return reach;
}

/// A larger extent, in terms of the one that is written.
std::string spellExtent(const FileOutline &file, const FileOutline::Expression &written,
                        uint64_t extent, uint64_t wanted) {
  if (llvm::all_of(file.text.textOf(written.range), llvm::isDigit)) {
    return std::to_string(wanted);
  }
  return wanted % extent == 0
             ? std::to_string(wanted / extent) + " * " + file.spell(written, Binding::Operand)
             : file.spell(written, Binding::Sum) + " + " + std::to_string(wanted - extent);
}

} // namespace

std::vector<Fix> growArray(const Kernel &kernel, const Fault &fault) {
  const program::Object &object = kernel.object(fault.object);
  const std::optional<Declared> array = declarationOf(kernel, fault.object);
  const uint64_t extent = lengthOf(kernel.program, object);
  const uint64_t reach = reachOfStores(kernel, fault.object);
  if (!array || reach <= object.bytes || extent == 0 || fault.scenario().blockInferred ||
      array->variable->extents.empty() || array->variable->extents[0].range.empty()) {
    return {};
  }
  // What the runs reached; then, as they may have stopped at the first bad size, doubles.
  const uint64_t rowBytes = object.bytes / extent;
  const uint64_t rows = (reach + rowBytes - 1) / rowBytes;
  std::set<uint64_t> lengths{rows, 2 * extent, kMaxGrowth * extent};
  std::erase_if(lengths,
                [&](uint64_t length) { return length < rows || length > kMaxGrowth * extent; });
  std::vector<Fix> fixes;
  for (const uint64_t length : lengths) {
    const FileOutline::Expression &written = array->variable->extents[0];
    const std::string text = spellExtent(*array->file, written, extent, length);
    fixes.push_back({"enlarge '" + object.name + "' to [" + text + "]",
                     {array->file->text.replace(written.range, text)},
                     restsOnChoices(fault)});
  }
  return fixes;
}

std::optional<Fix> clearAccumulator(const Kernel &kernel, const Fault &fault) {
  const std::optional<Declared> sum = declarationOf(kernel, fault.object);
  if (!sum || sum->count(Use::Kind::Accumulate) == 0 || sum->count(Use::Kind::Assign) != 0 ||
      sum->count(Use::Kind::Escape) != 0 || sum->variable->extents.size() > 1 ||
      sum->variable->element == FileOutline::Number::None) {
    return std::nullopt;
  }
  const std::vector<StatementPlace> around = statementsAround({sum->file, sum->variable->name});
  // In a loop or a helper, the sum may be meant to go on from the last time.
  const CodePlace inKernel =
      codeAt(kernel, kernel.program.siteOf(fault.instruction).frames.back().location);
  if (around.size() != 1 || inKernel.file != sum->file ||
      !around[0].block->range.contains(inKernel.offset)) {
    return std::nullopt;
  }
  const std::string &name = kernel.object(fault.object).name;
  std::string clear = "if (threadIdx.x == 0) " + name + " = 0;";
  for (const FileOutline::Expression &extent : sum->variable->extents) {
    const std::string index = sum->file->text.freshName("cell");
    clear = "for (int " + index + " = threadIdx.x; " + index + " < " +
            sum->file->spell(extent, Binding::Sum) + "; " + index + " += blockDim.x) " + name +
            "[" + index + "] = 0;";
  }
  return Fix{"clear '" + name + "' first", {around[0].next().insert({clear, "__syncthreads();"})}};
}

std::optional<Fix> makePrivate(const Kernel &kernel, const Fault &fault) {
  const std::optional<Declared> scalar = declarationOf(kernel, fault.object);
  if (!scalar || !scalar->variable->extents.empty() ||
      scalar->variable->element == FileOutline::Number::None ||
      scalar->count(Use::Kind::Assign) != 1 ||
      scalar->count(Use::Kind::Read) + 1 != scalar->uses.size()) {
    return std::nullopt;
  }
  // Every thread that reads it must have set it.
  const Use &first = *std::ranges::min_element(scalar->uses, {}, &Use::at);
  const std::vector<StatementPlace> set = statementsAround({scalar->file, first.at});
  const std::vector<StatementPlace> declared =
      statementsAround({scalar->file, scalar->variable->name});
  const SourceText &text = scalar->file->text;
  const std::optional<TextRange> keyword =
      text.findWord(scalar->variable->declaration, "__shared__");
  if (first.kind != Use::Kind::Assign || set.empty() || declared.empty() ||
      set[0].block != declared[0].block || set[0].offset() != first.at || !keyword ||
      text.findWord(scalar->variable->declaration, "static")) {
    return std::nullopt;
  }
  // Where a branch tests it, the threads may race on purpose, to elect one of them.
  if (llvm::any_of(scalar->uses, [&](const Use &use) {
        const std::vector<StatementPlace> around = statementsAround({scalar->file, use.at});
        return around.empty() || around[0].statement().controls;
      })) {
    return std::nullopt;
  }
  return Fix{"give each thread its own '" + kernel.object(fault.object).name + "'",
             {text.replace(*keyword, "")}};
}

} // namespace smemlint::checks::repairs
