#include "lower/intrinsics/spelling.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace smemlint::lower {
namespace {

using llvm::StringRef;

std::string numbered(StringRef prefix, unsigned begin, unsigned end, StringRef separator = ",") {
  std::string text;
  for (unsigned index = begin; index < end; ++index) {
    text += (index == begin ? "" : separator.str()) + prefix.str() + std::to_string(index);
  }
  return text;
}

std::string replaced(StringRef text, StringRef from, StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

std::string resultVector(const CallShape &call) {
  return "{" + numbered("r", 0, call.results) + "}";
}

/// The results and then the arguments, in order.
std::string operandsInOrder(const CallShape &call) {
  const bool both = call.results > 0 && call.arguments > 0;
  return " " + numbered("r", 0, call.results, "|") + (both ? "," : "") +
         numbered("$", 0, call.arguments);
}

/// Intrinsics are named after their instructions, but with dots for underscores.
std::string opcodeOf(StringRef name) {
  std::string opcode = name.str();
  for (const StringRef word : {"commit_group", "wait_group", "wait_all", "arrive_drop", "expect_tx",
                               "complete_tx", "test_wait", "try_wait", "pending_count"}) {
    opcode = replaced(opcode, replaced(word, "_", "."), word);
  }
  return opcode;
}

std::string specialRegister(StringRef name, unsigned bits) {
  const std::string spelled =
      replaced(replaced(name, "cluster.", "cluster_"), "lanemask.", "lanemask_");
  return "mov.b" + std::to_string(bits) + " r0, %" + spelled;
}

/// Warp intrinsics take the member mask first, and their instructions take it last.
std::string warpOperation(const CallShape &call) {
  std::string opcode = call.name.str();
  if (call.name.starts_with("match")) {
    opcode += call.name.contains("64") ? ".b64" : ".b32";
  }
  if (!call.name.contains("sync")) {
    return opcode + operandsInOrder(call);
  }
  return opcode + " " + numbered("r", 0, call.results, "|") + "," +
         numbered("$", 1, call.arguments) + ",$0";
}

std::string warpReduction(StringRef operation) {
  StringRef type = ".s32";
  if (operation.consume_front("u")) {
    type = ".u32";
  } else if (operation.consume_front("f")) {
    type = ".f32";
  }
  return ("redux.sync." + operation + type + " r0, $0, $1").str();
}

/// `add.gen.f.cta` and its kin. Their `min` and `max` do not say whether they are signed.
std::string scopedAtomic(StringRef name, const CallShape &call) {
  return "atom." + name.split('.').first.str() + (name.contains(".f.") ? ".f" : ".s") +
         std::to_string(call.resultBits) + operandsInOrder(call);
}

/// `m16n16k16.load.a.row.stride.f16` and its kin.
std::string tileOperation(StringRef name, const CallShape &call) {
  const auto [shape, rest] = name.split('.');
  const std::string opcode = ("wmma." + rest + "." + shape).str();
  if (!rest.starts_with("store")) {
    return opcode + " " + resultVector(call) + "," + numbered("$", 0, call.arguments);
  }
  const unsigned valuesEnd = call.arguments - (rest.contains("stride") ? 1 : 0);
  return opcode + " $0, {" + numbered("$", 1, valuesEnd) + "}" +
         (valuesEnd < call.arguments ? ",$" + std::to_string(valuesEnd) : "");
}

std::string mbarrierOperation(const CallShape &call) {
  const bool discardsToken = call.name.contains("arrive") && call.results == 0;
  return opcodeOf(call.name) + (discardsToken ? " _," : "") + operandsInOrder(call);
}

/// `mul.rn.f` and its kin end in a letter for their type.
std::string arithmetic(const CallShape &call) {
  const auto [stem, suffix] = call.name.rsplit('.');
  const std::string bits = std::to_string(call.resultBits);
  if (stem == "mulhi" || stem == "mul24") {
    return (stem == "mulhi" ? "mul.hi." : "mul24.lo.") +
           std::string(suffix.starts_with("u") ? "u" : "s") + bits + operandsInOrder(call);
  }
  static constexpr StringRef kFloatOperations[] = {"add", "mul", "div", "fma", "sqrt"};
  if ((suffix == "f" || suffix == "d") &&
      llvm::is_contained(kFloatOperations, stem.split('.').first)) {
    return stem.str() + ".f" + bits + operandsInOrder(call);
  }
  return "";
}

std::string fixedSpelling(StringRef name) {
  static constexpr std::pair<StringRef, StringRef> kSpellings[] = {
      {"cp.async.ca.shared.global.4", "cp.async $0, $1, 4"},
      {"cp.async.ca.shared.global.8", "cp.async $0, $1, 8"},
      {"cp.async.ca.shared.global.16", "cp.async $0, $1, 16"},
      {"cp.async.cg.shared.global.16", "cp.async $0, $1, 16"},
      {"is_explicit_cluster", "mov.pred r0, %is_explicit_cluster"},
      {"prmt", "prmt.b32 r0, $0, $1, $2"},
      {"bmsk.clamp", "bmsk.clamp.b32 r0, $0, $1"},
      {"bmsk.wrap", "bmsk.wrap.b32 r0, $0, $1"},
      {"pm.event.mask", "pmevent"}};
  name.consume_back(".s");
  const auto *found = llvm::find_if(kSpellings, [&](const auto &row) { return row.first == name; });
  return found != std::end(kSpellings) ? found->second.str() : "";
}

bool hasOperandsInOrder(StringRef name) {
  static constexpr StringRef kPrefixes[] = {"bar.",
                                            "barrier.",
                                            "membar.",
                                            "fence.",
                                            "activemask",
                                            "elect.",
                                            "isspacep.",
                                            "mapa",
                                            "getctarank",
                                            "nanosleep",
                                            "setmaxnreg.",
                                            "griddepcontrol.",
                                            "prefetch",
                                            "applypriority.",
                                            "discard.",
                                            "wgmma.",
                                            "st.bulk",
                                            "cp.async.commit.",
                                            "cp.async.wait.",
                                            "cp.async.mbarrier.",
                                            "cp.async.bulk.commit.",
                                            "cp.async.bulk.wait.",
                                            "cp.async.bulk.prefetch."};
  return llvm::any_of(kPrefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

} // namespace

std::string ptxForIntrinsic(const CallShape &call) {
  StringRef name = call.name;
  if (name.consume_front("read.ptx.sreg.")) {
    return specialRegister(name, call.resultBits);
  }
  if (name.consume_front("redux.sync.")) {
    return warpReduction(name);
  }
  if (name.consume_front("atomic.")) {
    return scopedAtomic(name, call);
  }
  if (name.consume_front("wmma.")) {
    return tileOperation(name, call);
  }
  const StringRef family = name.split('.').first;
  if (family == "shfl" || family == "vote" || family == "match") {
    return warpOperation(call);
  }
  if (family == "mbarrier") {
    return mbarrierOperation(call);
  }
  if (family == "mma" || family == "ldmatrix") {
    return name.str() + " " + resultVector(call) + "," + numbered("$", 0, call.arguments);
  }
  if (family == "stmatrix") {
    return name.str() + " $0, {" + numbered("$", 1, call.arguments) + "}";
  }
  if (hasOperandsInOrder(name)) {
    return opcodeOf(name) + operandsInOrder(call);
  }
  const std::string fixed = fixedSpelling(name);
  return fixed.empty() ? arithmetic(call) : fixed;
}

} // namespace smemlint::lower
