#include "checks/repairs/repairs.h"
#include "checks/repairs/statements.h"

#include <llvm/ADT/StringExtras.h>

namespace smemlint::checks::repairs {
namespace {

using Binding = FileOutline::Binding;
using Expression = FileOutline::Expression;
using Number = FileOutline::Number;

/// A size is taken for a multiple of a count, or a count and a margin, only up to these.
constexpr uint64_t kMaxFactor = 4;
constexpr uint64_t kMaxMargin = 8;
/// Each candidate costs an analysis to verify.
constexpr size_t kMaxSizes = 6;

/// A count that the host can name, and its value in the run.
struct Count {
  std::string text; ///< It binds at least as tightly as a product.
  uint64_t value = 0;
};

bool isInteger(const Expression &expression) {
  return expression.number != Number::None && expression.number != Number::Float;
}

std::optional<Count> threadsOf(const FileOutline &file, const FileOutline::Launch &launch,
                               Dim3 block) {
  std::vector<std::string> factors;
  for (const Expression &factor : launch.block) {
    if (factor.range.empty()) {
      return std::nullopt;
    }
    const bool isShape = factor.number == Number::None;
    const std::string text =
        file.spell(factor, isShape || !factors.empty() ? Binding::Operand : Binding::Product);
    factors.push_back(isShape ? text + ".x * " + text + ".y * " + text + ".z" : text);
  }
  return factors.empty() ? std::nullopt
                         : std::optional(Count{llvm::join(factors, " * "), block.volume()});
}

std::vector<Count> argumentsOf(const FileOutline &file, const FileOutline::Launch &launch,
                               const Fault &fault) {
  std::vector<Count> counts;
  for (const execute::ArgumentValue &value : fault.observation->arguments) {
    if (value.parameter >= launch.arguments.size() || value.offset != 0) {
      continue;
    }
    const Expression &argument = launch.arguments[value.parameter];
    if (isInteger(argument) && !argument.range.empty() && value.bits > 1 &&
        value.bits < INT32_MAX) {
      counts.push_back({file.spell(argument, Binding::Product), value.bits});
    }
  }
  return counts;
}

/// The ways to write `wanted` with the host's counts, the simplest first.
std::vector<std::string> formulasFor(uint64_t wanted, const std::optional<Count> &threads,
                                     std::vector<Count> counts) {
  if (threads) {
    counts.insert(counts.begin(), *threads);
  }
  std::vector<std::string> formulas;
  const auto addEach = [&](const auto &formula) {
    for (const Count &count : counts) {
      if (std::string text = formula(count); !text.empty()) {
        formulas.push_back(std::move(text));
      }
    }
  };
  addEach([&](const Count &count) { return count.value == wanted ? count.text : ""; });
  if (threads && (threads->value + kWarpSize - 1) / kWarpSize == wanted) {
    formulas.push_back("(" + threads->text + " + 31) / 32");
  }
  addEach([&](const Count &count) {
    const uint64_t factor = wanted / count.value;
    return wanted % count.value == 0 && factor > 1 && factor <= kMaxFactor
               ? count.text + " * " + std::to_string(factor)
               : "";
  });
  for (const auto &[index, first] : llvm::enumerate(counts)) {
    for (const Count &second : llvm::drop_begin(counts, index)) {
      if (first.value * second.value == wanted) {
        formulas.push_back(first.text + " * " + second.text);
      }
    }
  }
  addEach([&](const Count &count) {
    return wanted > count.value && wanted - count.value <= kMaxMargin
               ? "(" + count.text + " + " + std::to_string(wanted - count.value) + ")"
               : "";
  });
  return formulas;
}

/// " * sizeof(float)". An instance's element type is named through an argument that points to one.
std::string timesElement(const Kernel &kernel, const FileOutline &file,
                         const FileOutline::Launch &launch, const program::Type &element,
                         uint64_t bytes) {
  const program::Program &program = kernel.program;
  if (element.bytes != bytes || element.name.empty()) {
    return bytes == 1 ? "" : " * " + std::to_string(bytes);
  }
  for (const auto &[argument, parameter] : llvm::zip(launch.arguments, program.objects)) {
    const uint32_t pointee =
        parameter.type == kNone ? kNone : program.types[parameter.type].element;
    if (argument.number == Number::Dependent && !argument.range.empty() && pointee != kNone &&
        program.types[pointee].name == element.name) {
      return " * sizeof(*" + file.spell(argument, Binding::Operand) + ")";
    }
  }
  return bytes == 1 ? "" : " * sizeof(" + element.name + ")";
}

std::vector<std::string> sizesFor(const Kernel &kernel, const Fault &fault, const FileOutline &file,
                                  const FileOutline::Launch &launch, uint64_t needed) {
  const program::Type element = kernel.elementOf(fault.object);
  const uint64_t unit = std::max<uint64_t>(
      element.bytes == 1 ? fault.event<execute::OutOfBounds>()->access.bytes : element.bytes, 1);
  const std::string scale = timesElement(kernel, file, launch, element, unit);
  const uint64_t given = fault.scenario().dynamicBytes.value_or(0);

  std::vector<std::string> sizes;
  if (!launch.omitsBytes && !launch.bytesHaveSizeof && needed <= given * unit &&
      2 * needed > given * unit) {
    sizes.push_back(file.spell(launch.bytes, Binding::Product) + scale);
  }
  if (needed % unit == 0) {
    for (const std::string &formula :
         formulasFor(needed / unit, threadsOf(file, launch, fault.scenario().block),
                     argumentsOf(file, launch, fault))) {
      if (!llvm::is_contained(sizes, formula + scale)) {
        sizes.push_back(formula + scale);
      }
    }
  }
  sizes.resize(std::min(sizes.size(), kMaxSizes - 1));
  if (given != 0 && needed % given == 0 && needed / given <= kMaxFactor) {
    sizes.push_back(file.spell(launch.bytes, Binding::Product) + " * " +
                    std::to_string(needed / given));
  }
  return sizes;
}

} // namespace

std::vector<Fix> resizeLaunch(const Kernel &kernel, const Fault &fault, uint64_t neededBytes) {
  const CodePlace place = codeAt(kernel, fault.scenario().launch->location);
  const FileOutline::Launch *launch = place.in(&FileOutline::launches);
  if (launch == nullptr ||
      (launch->omitsBytes ? launch->blockEnd == 0 : launch->bytes.range.empty())) {
    return {};
  }
  const SourceText &text = place.file->text;
  std::vector<Fix> fixes;
  for (const std::string &size : sizesFor(kernel, fault, *place.file, *launch, neededBytes)) {
    const bool keepsOld = llvm::StringRef(size).contains(text.textOf(launch->bytes.range));
    const Edit edit =
        launch->omitsBytes
            ? text.replace({launch->blockEnd, launch->blockEnd}, ", " + size)
            : text.replace(launch->bytes.range,
                           (keepsOld ? "" : text.commentsIn(launch->bytes.range)) + size);
    fixes.push_back({"pass " + size + " as the dynamic size", {edit}, restsOnChoices(fault)});
  }
  return fixes;
}

std::optional<Fix> unfreezeSize(const Kernel &kernel, const symbolic::Launch &launch) {
  const CodePlace place = codeAt(kernel, launch.location);
  const FileOutline::Launch *written = place.in(&FileOutline::launches);
  if (written == nullptr) {
    return std::nullopt;
  }
  const FileOutline &file = *place.file;
  const auto anyUse = [&](TextRange range, const auto &isWanted) {
    return llvm::any_of(file.uses, [&](const FileOutline::Use &use) {
      return range.contains(use.at) && isWanted(use.variable);
    });
  };
  for (const FileOutline::Variable &variable : file.variables) {
    if (anyUse(written->bytes.range, [&](uint32_t used) { return used == variable.name; }) &&
        anyUse(variable.initializer, [](uint32_t) { return true; })) {
      if (const std::optional<TextRange> keyword =
              file.text.findWord(variable.declaration, "static")) {
        return Fix{"compute the size in every call", {file.text.replace(*keyword, "")}};
      }
    }
  }
  return std::nullopt;
}

std::optional<Fix> optIn(const Kernel &kernel, const symbolic::Launch &launch) {
  const CodePlace place = codeAt(kernel, launch.location);
  const FileOutline::Launch *written = place.in(&FileOutline::launches);
  if (written == nullptr || written->kernel.range.empty() || written->bytes.range.empty()) {
    return std::nullopt;
  }
  const SourceText &text = place.file->text;
  const std::optional<Edit> edit =
      insertBeforeStatement(kernel, launch.location,
                            "cudaFuncSetAttribute(" + text.textOf(written->kernel.range) +
                                ", cudaFuncAttributeMaxDynamicSharedMemorySize, " +
                                text.textOf(written->bytes.range) + ");");
  return edit ? std::optional(Fix{"opt in to the launch's dynamic size", {*edit}}) : std::nullopt;
}

} // namespace smemlint::checks::repairs
