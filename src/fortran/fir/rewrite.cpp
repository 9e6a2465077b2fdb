#include "fortran/fir/rewrite.h"

#include "fortran/fir/operation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

namespace smemlint::fortran {
namespace {

using llvm::StringRef;

struct Operand {
  std::string value;
  std::string type;
};
using Operands = std::vector<Operand>;

Operands operandsOf(const Operation &operation, size_t begin = 0, size_t count = SIZE_MAX) {
  Operands operands;
  for (size_t index = begin; index < operation.operands.size() && operands.size() < count;
       ++index) {
    operands.push_back({operation.operands[index].str(), operation.operandTypes[index].str()});
  }
  return operands;
}

std::string listOf(const Operands &operands, std::string Operand::*part) {
  return "(" + llvm::join(llvm::map_range(operands, std::mem_fn(part)), ", ") + ")";
}

/// `popc` of `#nvvm.reduction<popc>`, `any` of `#nvvm<vote_sync_kind any>`.
std::string lastWord(StringRef attribute) {
  attribute.consume_back(">");
  return attribute.substr(attribute.find_last_of("< ") + 1).str();
}

/// The intrinsic that takes the same operands; empty if there is none.
std::string intrinsicFor(const Operation &operation) {
  const StringRef name = operation.name;
  const std::string kind = lastWord(operation["kind"]);
  if (name == "nvvm.barrier0" || name == "nvvm.bar.warp.sync" ||
      name.starts_with("nvvm.read.ptx.sreg.")) {
    return "llvm." + name.str();
  }
  if (name == "nvvm.barrier" && operation.has("reductionOp") && operation.operands.size() == 1) {
    return "llvm.nvvm.barrier0." + lastWord(operation["reductionOp"]);
  }
  if (name == "nvvm.vote.sync") {
    return "llvm.nvvm.vote." + kind + ".sync";
  }
  if (name == "nvvm.match.sync" && !operation.operandTypes.empty()) {
    return "llvm.nvvm.match." + kind + ".sync." + operation.operandTypes.back().str() +
           (kind == "all" ? "p" : "");
  }
  if (name == "nvvm.memory.barrier") {
    const std::string scope = lastWord(operation["scope"]);
    return "llvm.nvvm.membar." + (scope == "gpu" ? "gl" : scope);
  }
  return "";
}

/// Flang would have CUDA's runtime allocate the descriptors of whatever has such an attribute.
std::string withoutDataAttributes(std::string line) {
  static const llvm::Regex kAttribute(
      "(cuf\\.)?data_attr = #cuf\\.cuda<[a-z]+>(, )?|, (cuf\\.)?data_attr = #cuf\\.cuda<[a-z]+>");
  while (StringRef(line).contains("data_attr") && kAttribute.match(line)) {
    line = kAttribute.sub("", line);
  }
  return line;
}

class Rewriter {
public:
  explicit Rewriter(Symbols &symbols) : symbols_(symbols) {}

  void read(StringRef line) {
    const std::optional<Operation> operation = parseOperation(line);
    const size_t indent = line.size() - line.ltrim().size();
    const bool inLoop = !loops_.empty() && loops_.back() == indent;
    if (operation && !operation->name.empty()) {
      location_ = operation->location.str();
      if (rewrite(*operation, indent)) {
        return;
      }
    } else if (inLoop && rewriteLoopLine(line.ltrim(), operation)) {
      return;
    } else if (operation && indent == kSymbolIndent) {
      noteProcedure(*operation);
    } else if (operation && indent == 0) {
      declareCallees();
    }
    text_ += withoutDataAttributes(line.str());
    text_ += '\n';
  }

  std::string finish() && { return std::move(text_); }

private:
  static constexpr size_t kSymbolIndent = 2;

  /// Returns whether the operation's own line is to be left out.
  bool rewrite(const Operation &operation, size_t indent) {
    const StringRef name = operation.name;
    if (name == "func.func" || name == "fir.global") {
      beginSymbol(operation);
    } else if (name == "fir.assumed_size_extent") {
      assumedExtents_.insert(operation.result);
    } else if (name == "hlfir.declare" && !operation.operands.empty() &&
               fixedArrays_.contains(operation.operands[0])) {
      fixedArrays_[operation.result] = fixedArrays_.lookup(operation.operands[0]);
    } else if (name == "cf.br") {
      mark(marker::kKeepJump.str() + "#" + std::to_string(names_++), {});
    } else if (name == "hlfir.designate") {
      return rewriteElement(operation);
    } else if (name == "fir.end" && !loops_.empty() && indent == loops_.back() + 2) {
      text_ += "fir.result\n";
      return true;
    } else if (name.starts_with("nvvm.")) {
      rewriteNvvm(operation);
      return true;
    } else if (name == "builtin.unrealized_conversion_cast") {
      emit(operation.result, "fir.convert", operandsOf(operation), "", operation.resultType);
      return true;
    } else if (name == "cuf.kernel") {
      beginLoop(indent);
      return true;
    } else if (name.starts_with("cuf.")) {
      rewriteCuf(operation);
      return true;
    }
    return false;
  }

  /// One that has no intrinsic becomes a call of an unknown function, which the report will name.
  void rewriteNvvm(const Operation &operation) {
    if (const std::string intrinsic = intrinsicFor(operation); !intrinsic.empty()) {
      declareAndCall(intrinsic, operandsOf(operation), operation.resultType, operation.result);
    } else {
      mark(operation.name, operandsOf(operation), operation.resultType, operation.result);
    }
  }

  void rewriteCuf(const Operation &operation) {
    const StringRef name = operation.name;
    if (name == "cuf.shared_memory") {
      rewriteShared(operation);
    } else if (name == "cuf.alloc") {
      allocate(operation);
    } else if (name == "cuf.kernel_launch") {
      rewriteLaunch(operation);
    } else if (name == "cuf.data_transfer" && operation.operands.size() >= 2) {
      rewriteTransfer(operation);
    } else if (name == "cuf.allocate" || name == "cuf.deallocate") {
      mark(name == "cuf.allocate" ? marker::kAllocate : marker::kDeallocate,
           operandsOf(operation, 0, 1), operation.resultType, operation.result);
    } else if (name != "cuf.free" && name != "cuf.sync_descriptor") {
      mark(name, operandsOf(operation), operation.resultType, operation.result);
    }
  }

  void beginSymbol(const Operation &operation) {
    symbol_ = operation["sym_name"].trim('"').str();
    fixedArrays_.clear();
    assumedExtents_.clear();
    valueParameters_.clear();
    const Words parameters = splitList(operation["arg_attrs"].trim("[]"));
    for (const auto &[index, attributes] : llvm::enumerate(parameters)) {
      if (!attributes.contains("cuf.data_attr")) {
        valueParameters_.insert(index);
      }
    }
    if (lastWord(operation["data_attr"]) == "constant") {
      symbols_.constantMemory.insert(symbol_);
    } else if (operation.has("data_attr") || operation.has("target")) {
      symbols_.exposedVariables.insert(symbol_);
    }
  }

  void noteProcedure(const Operation &end) {
    const std::string kind = lastWord(end["cuf.proc_attr"]);
    if (!kind.empty() && kind != "host") {
      symbols_.deviceProcedures.insert(symbol_);
    }
    if (kind.ends_with("global")) {
      Symbols::Kernel &kernel = symbols_.kernels[symbol_];
      kernel.valueParameters = valueParameters_;
      if (const auto bounds = end.numbers("cuf.launch_bounds"); !bounds.empty()) {
        kernel.maxThreads = bounds[0];
      }
      if (const auto cluster = end.numbers("cuf.cluster_dims"); cluster.size() == 3) {
        kernel.cluster = Dim3{cluster[0], cluster[1], cluster[2]};
      }
    }
  }

  /// Its operands are a length, then the extents, but `fir.alloca` takes only those that the type
  /// leaves open.
  void allocate(const Operation &operation) {
    const StringRef type = operation["in_type"];
    const bool isBox = type.starts_with("!fir.box<") || type.starts_with("!fir.class<");
    const StringRef outermost = isBox ? "" : type.split("!fir.type<").first;
    const size_t lengths = outermost.count(",?>");
    const size_t extents = std::min(outermost.count("?x"), operation.operands.size());
    Operands operands = operandsOf(operation, 0, lengths);
    llvm::append_range(operands, operandsOf(operation, operation.operands.size() - extents));
    emit(operation.result, "fir.alloca", operands,
         "in_type = " + type.str() + ", operandSegmentSizes = array<i32: " +
             std::to_string(lengths) + ", " + std::to_string(extents) + ">",
         operation.resultType);
  }

  void rewriteShared(const Operation &operation) {
    allocate(operation);
    const Operand local{operation.result.str(), operation.resultType.str()};
    if (operation.operands.empty() ||
        !operation["in_type"].split("!fir.type<").first.contains('?')) {
      fixedArrays_[operation.result] = local;
      mark(marker::kFixedShared, {local});
    } else {
      mark(assumedExtents_.contains(operation.operands.back()) ? marker::kAssumedShared
                                                               : marker::kAutomaticShared,
           {local});
    }
  }

  /// Flang would add up the subscripts, after which none could be checked against its own extent.
  bool rewriteElement(const Operation &operation) {
    const auto counts = operation.numbers("operandSegmentSizes");
    const auto array = operation.operands.empty()
                           ? fixedArrays_.end()
                           : fixedArrays_.find(operation.operands[0].split('#').first);
    constexpr size_t kSubscripts = 2;
    if (array == fixedArrays_.end() || counts.size() <= kSubscripts || operation.has("component") ||
        operation.has("complex_part") || operation["is_triplet"].contains("true") ||
        counts[kSubscripts] + 1 != operation.operands.size()) {
      return false;
    }
    Operands operands = operandsOf(operation);
    operands[0] = array->second;
    mark(marker::kElement, operands, operation.resultType, operation.result);
    return true;
  }

  void rewriteLaunch(const Operation &operation) {
    constexpr size_t kExtents = 6;
    const auto counts = operation.numbers("operandSegmentSizes");
    if (counts.size() != kExtents + 3) {
      return;
    }
    const bool hasBytes = counts[kExtents] != 0;
    mark(marker::kConfigure, operandsOf(operation, 0, kExtents + (hasBytes ? 1 : 0)));
    emit("", "fir.call", operandsOf(operation, operation.operands.size() - counts.back()),
         "callee = " + operation["callee"].str(), "()");
  }

  /// An integer on its way to the device is followed; anything else arrives as an unknown value.
  void rewriteTransfer(const Operation &operation) {
    const Operands operands = operandsOf(operation, 0, 2);
    const Operand &from = operands[0];
    const Operand &to = operands[1];
    const StringRef held =
        StringRef(to.type).split('<').second.drop_back(to.type.ends_with(">") ? 1 : 0);
    if (lastWord(operation["transfer_kind"]) == "host_device" && held.starts_with("i") &&
        (from.type == held || from.type == to.type)) {
      emit("", "fir.store", {from.type == held ? from : load(from, held), to}, "", "()");
    } else {
      mark(marker::kOverwrite, {held.starts_with("!fir.box<") ? load(to, held) : to});
    }
  }

  Operand load(const Operand &address, StringRef type) {
    Operand value{freshName(), type.str()};
    emit(value.value, "fir.load", {address}, "", type);
    return value;
  }

  /// The loops of `!$cuf kernel do` become one host loop of unknown length.
  void beginLoop(size_t indent) {
    loops_.push_back(indent);
    const std::string begin = freshName();
    const std::string end = freshName();
    mark(marker::kLoopBound, {}, "index", begin);
    mark(marker::kLoopBound, {}, "index", end);
    text_ +=
        "fir.do_loop " + freshName() + " = " + begin + " to " + end + " step " + begin + " {\n";
  }

  /// For the lines that lie level with `cuf.kernel`: its region's arguments, and its end.
  bool rewriteLoopLine(StringRef line, const std::optional<Operation> &end) {
    if (end) {
      text_ += "} " + end->location.str() + "\n";
      loops_.pop_back();
      return true;
    }
    if (!line.consume_front("^bb0(") || !line.consume_back("):")) {
      return false;
    }
    for (const StringRef argument : splitList(line)) {
      mark(marker::kLoopBound, {}, "index", argument.split(':').first);
    }
    return true;
  }

  void mark(StringRef name, const Operands &operands, StringRef type = "()",
            StringRef result = "") {
    const uint64_t hash = llvm::xxh3_64bits(listOf(operands, &Operand::type) + type.str());
    declareAndCall(name.str() + "#" + llvm::utohexstr(hash), operands, type, result);
  }

  void declareAndCall(const std::string &callee, const Operands &operands, StringRef type,
                      StringRef result) {
    callees_[callee] = listOf(operands, &Operand::type) + " -> " + type.str();
    emit(result, "fir.call", operands, "callee = @\"" + callee + "\"", type);
  }

  void declareCallees() {
    for (const auto &[name, type] : callees_) {
      text_ += "func.func private @\"" + name + "\"" + type + "\n";
    }
  }

  void emit(StringRef result, StringRef name, const Operands &operands,
            const std::string &properties, StringRef type) {
    llvm::raw_string_ostream(text_)
        << result << (result.empty() ? "\"" : " = \"") << name << '"'
        << listOf(operands, &Operand::value)
        << (properties.empty() ? "" : " <{" + properties + "}>") << " : "
        << listOf(operands, &Operand::type) << " -> " << type << ' ' << location_ << '\n';
  }

  std::string freshName() { return "%smemlint" + std::to_string(names_++); }

  Symbols &symbols_;
  std::string text_;
  std::string symbol_;   ///< The procedure or variable being read.
  std::string location_; ///< Of the operation being read.
  std::map<std::string, std::string> callees_;
  llvm::StringMap<Operand> fixedArrays_; ///< The storage behind each name of one.
  llvm::StringSet<> assumedExtents_;
  std::set<unsigned> valueParameters_;
  std::vector<size_t> loops_; ///< The indentation of each open `cuf.kernel`.
  unsigned names_ = 0;
};

} // namespace

std::string rewriteCudaOperations(StringRef hlfir, Symbols &symbols) {
  Rewriter rewriter(symbols);
  for (const StringRef line : llvm::split(hlfir, '\n')) {
    rewriter.read(line);
  }
  return std::move(rewriter).finish();
}

} // namespace smemlint::fortran
