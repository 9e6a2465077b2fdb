#include "confirm/ptx/rewrite.h"

#include "confirm/ptx/instruction.h"
#include "confirm/text.h"

#include <algorithm>
#include <utility>

namespace smemlint::confirm::ptx {
namespace {

using Kind = Statement::Kind;
using std::to_string;

constexpr unsigned long kMaxStaticBytes = 48 * 1024;
constexpr unsigned long kMaxGuardBytes = 2048;
constexpr unsigned long kReservedBytes = 1024;

/// The reproducer's and the monitor's own functions stay as they are.
bool isUsersFunction(const Statement &statement) {
  if (statement.kind != Kind::Function) {
    return false;
  }
  const std::string name = nameOf(statement);
  return !contains(name, "smemlint_monitor") && !contains(name, "smemlint_repro");
}

Statement code(std::string text) { return {Kind::Inserted, std::move(text)}; }

/// Inserts code after a function's declarations, and before any that was inserted there earlier.
void prepend(Statement &function, std::string text) {
  const auto first = std::ranges::find_if(function.body, [](const Statement &statement) {
    return !statement.text.starts_with('.') && !statement.text.starts_with("$L__func_begin");
  });
  function.body.insert(first, code(std::move(text)));
}

/// Inserts what `codeBefore(index)` gives before each statement of a function.
template <class CodeBefore>
void insertEverywhere(Statement &function, const CodeBefore &codeBefore) {
  std::vector<Statement> body;
  for (size_t index = 0; index < function.body.size(); ++index) {
    if (std::string text = codeBefore(index); !text.empty()) {
      body.push_back(code(std::move(text)));
    }
    body.push_back(function.body[index]);
  }
  function.body = std::move(body);
}

std::string exitOfOtherBlocks(const WitnessBlock &block) {
  std::string text = "{ .reg .u32 %smemlint_index; .reg .pred %smemlint_other;\n";
  for (size_t axis = 0; axis < block.index.size(); ++axis) {
    const unsigned size = std::max(1U, block.cluster[axis]);
    text += std::string("mov.u32 %smemlint_index, %ctaid.") + "xyz"[axis] + ";\n" +
            "sub.u32 %smemlint_index, %smemlint_index, " +
            to_string(block.index[axis] / size * size) + ";\n" +
            "setp.ge.u32 %smemlint_other, %smemlint_index, " + to_string(size) + ";\n" +
            "@%smemlint_other exit;\n";
  }
  return text + "}";
}

/// A trap ends the launch at once. Were the thread to exit, the others would show false symptoms.
constexpr std::string_view kWatchdog = R"({ .reg .u64 %smemlint_word; .reg .pred %smemlint_late;
mov.u64 %smemlint_word, %globaltimer;
setp.gt.u64 %smemlint_late, %smemlint_word, %smemlint_deadline;
@!%smemlint_late bra $smemlint_in_time;
ld.global.u64 %smemlint_word, [smemlint_monitor_log];
st.volatile.u32 [%smemlint_word], 1;
membar.sys;
trap;
$smemlint_in_time: })";

void watchLoops(Statement &function, std::chrono::nanoseconds limit) {
  std::set<std::string, std::less<>> labels;
  bool loops = false;
  insertEverywhere(function, [&](size_t index) {
    const Statement &statement = function.body[index];
    if (statement.kind == Kind::Label) {
      labels.insert(statement.text);
    }
    const bool goesBack = statement.kind == Kind::Instruction &&
                          labels.contains(Instruction(statement.text).target());
    loops |= goesBack;
    return std::string(goesBack ? kWatchdog : "");
  });
  if (loops) {
    prepend(function, "mov.u64 %smemlint_deadline, %globaltimer;\n"
                      "add.u64 %smemlint_deadline, %smemlint_deadline, " +
                          to_string(limit.count()) + ";");
    function.body.insert(function.body.begin(), code(".reg .u64 %smemlint_deadline;"));
  }
}

std::string declare(const SharedArray &array, unsigned long guardBytes) {
  return std::string(array.bytes ? "" : ".extern ") + ".shared .align " +
         to_string(array.alignment) + " .b8 " + array.name + "[" +
         (array.bytes ? to_string(*array.bytes + guardBytes) : "") + "];";
}

/// As many as every kernel has room for.
unsigned long guardBytesFor(const Module &module, const Outline &outline) {
  unsigned long guard = kMaxGuardBytes;
  for (const Statement &statement : module) {
    if (statement.kind != Kind::Function) {
      continue;
    }
    unsigned long used = 0;
    const std::vector<SharedArray> arrays = outline.arraysOf(nameOf(statement));
    for (const SharedArray &array : arrays) {
      used += array.bytes.value_or(0) + array.alignment;
    }
    if (!arrays.empty()) {
      guard = std::min(guard, (kMaxStaticBytes - std::min(used, kMaxStaticBytes)) / arrays.size());
    }
  }
  return guard;
}

/// Declares every array at the top, where each kernel can name it, and with its guard cells. Debug
/// information goes, so that ptxas optimises the monitor.
void redeclareArrays(Module &module, const Outline &outline) {
  const unsigned long guard = guardBytesFor(module, outline);
  const auto isReplaced = [](const Statement &statement) {
    return statement.kind == Kind::Debug || sharedArrayIn(statement);
  };
  std::erase_if(module, isReplaced);
  for (Statement &statement : module) {
    std::erase_if(statement.body, isReplaced);
    if (statement.text.starts_with(".target")) {
      statement.text = statement.text.substr(0, statement.text.find(','));
    } else if (statement.text.starts_with(".address_size")) {
      for (const SharedArray &array : outline.arrays()) {
        statement.text += "\n" + declare(array, guard);
      }
    }
  }
}

std::string call(std::string_view guard, const std::string &hook, const std::string &arguments) {
  return std::string(guard) + " call smemlint_monitor_" + hook + ", (" + arguments + ");";
}

class Instrumenter {
public:
  Instrumenter(const Outline &outline, const ReturnTest &returns)
      : outline_(outline), returns_(returns) {}

  void instrument(Statement &function) {
    const std::string name = nameOf(function);
    const std::set<std::string, std::less<>> ends = labelsOfReturn(function);
    std::string pending; // What follows the previous statement.
    insertEverywhere(function, [&](size_t index) {
      std::string text = std::exchange(pending, "");
      if (function.body[index].kind != Kind::Instruction) {
        return text;
      }
      const Instruction instruction(function.body[index].text);
      if (instruction.waitsOnMBarrier()) {
        pending = call("", "waited", "");
      }
      const bool leaves = instruction.is("exit") || (ends.contains(instruction.target()) &&
                                                     isReturn(outline_.placesOf(name, index)));
      return text + (leaves ? call(instruction.guard(), "return", "")
                            : hooksFor(instruction, name, index));
    });
    if (isKernel(function)) {
      prepend(function, claims(name));
    }
  }

  std::vector<Places> takeSites() { return std::move(sites_); }

private:
  /// Both a `return` statement and the end of the body branch to one of these.
  static std::set<std::string, std::less<>> labelsOfReturn(const Statement &function) {
    std::set<std::string, std::less<>> ends;
    bool returnIsNext = false;
    for (auto statement = function.body.rbegin(); statement != function.body.rend(); ++statement) {
      if (statement->kind == Kind::Instruction) {
        returnIsNext = statement->text == "ret;" && isKernel(function);
      } else if (statement->kind == Kind::Label && returnIsNext) {
        ends.insert(statement->text);
      }
    }
    return ends;
  }

  [[nodiscard]] bool isReturn(const Places &places) const {
    return !places.empty() && returns_(places.front());
  }

  std::string hooksFor(const Instruction &instruction, const std::string &function, size_t index) {
    const auto newSite = [&] {
      sites_.push_back(outline_.placesOf(function, index));
      return to_string(sites_.size() - 1);
    };
    if (instruction.isBlockBarrier()) {
      return call(instruction.guard(), "barrier", newSite());
    }
    std::string text = instruction.mayRelease() ? call(instruction.guard(), "release", "") : "";
    if (const std::optional<Access> access = instruction.access()) {
      text +=
          "{ .reg .u32 %smemlint_shared; .reg .u64 %smemlint_address;\n" + addressOf(*access) +
          call(instruction.guard(), "access",
               "%smemlint_address, " + newSite() + ", " + to_string(access->bytes) + ", " +
                   to_string(static_cast<int>(access->kind)) + (access->loads ? ", 1" : ", 0")) +
          " }";
    }
    return text;
  }

  /// Puts the generic address into %smemlint_address.
  [[nodiscard]] std::string addressOf(const Access &access) const {
    if (access.generic) {
      return "add.s64 %smemlint_address, " + access.base + ", " + access.offset + ";\n";
    }
    // A register may be 32 or 64 bits wide, and only `cvt` takes both.
    const bool constant =
        access.base.find_first_of("0123456789") == 0 ||
        std::ranges::count(outline_.arrays(), access.base, &SharedArray::name) != 0;
    return (constant ? "mov.u32" : "cvt.u32.u32") + (" %smemlint_shared, " + access.base) + ";\n" +
           "add.s32 %smemlint_shared, %smemlint_shared, " + access.offset + ";\n" +
           "cvt.u64.u32 %smemlint_address, %smemlint_shared;\n" +
           "cvta.shared.u64 %smemlint_address, %smemlint_address;\n";
  }

  /// Tells the monitor which bytes are the kernel's, and has it poison them.
  [[nodiscard]] std::string claims(const std::string &kernel) const {
    const unsigned long reserved = outline_.usesReservedMemory(kernel) ? kReservedBytes : 0;
    std::string text = "{ .reg .u32 %smemlint_begin, %smemlint_bytes;\n" +
                       call("", "claim", "0, " + to_string(reserved) + ", 0") + "\n";
    for (const SharedArray &array : outline_.arraysOf(kernel)) {
      text += "mov.u32 %smemlint_begin, " + array.name + ";\nmov.u32 %smemlint_bytes, " +
              (array.bytes ? to_string(*array.bytes) : "%dynamic_smem_size") + ";\n" +
              call("", "claim", "%smemlint_begin, %smemlint_bytes, 1") + "\n";
    }
    return text + "bar.sync 0; }";
  }

  const Outline &outline_;
  const ReturnTest &returns_;
  std::vector<Places> sites_{1}; ///< Site 0 stands for none.
};

} // namespace

void confine(Module &module, const WitnessBlock &block, std::chrono::milliseconds limit) {
  for (Statement &statement : module) {
    if (isUsersFunction(statement)) {
      watchLoops(statement, limit);
      if (isKernel(statement)) {
        prepend(statement, exitOfOtherBlocks(block));
      }
    }
  }
}

bool separateExternArrays(Module &module, unsigned long bytes) {
  const Outline outline(module);
  const auto isExtern = [](const SharedArray &array) { return !array.bytes; };
  bool overlap = false;
  for (Statement &statement : module) {
    if (statement.kind == Kind::Function) {
      overlap |= std::ranges::count_if(outline.arraysOf(nameOf(statement)), isExtern) > 1;
    } else if (auto array = sharedArrayIn(statement); array && isExtern(*array)) {
      array->bytes = bytes;
      statement.text = declare(*array, 0);
    }
  }
  return overlap;
}

std::vector<Places> instrument(Module &module, const ReturnTest &returns) {
  const Outline outline(module);
  Instrumenter instrumenter(outline, returns);
  for (Statement &statement : module) {
    if (isUsersFunction(statement)) {
      instrumenter.instrument(statement);
    }
  }
  redeclareArrays(module, outline);
  return instrumenter.takeSites();
}

bool takesLock(const Module &module) {
  return std::ranges::any_of(module, [](const Statement &function) {
    const auto has = [&](bool (Instruction::*test)() const) {
      return std::ranges::any_of(function.body, [&](const Statement &statement) {
        return statement.kind == Kind::Instruction && (Instruction(statement.text).*test)();
      });
    };
    return isUsersFunction(function) && has(&Instruction::swaps) && has(&Instruction::fences);
  });
}

} // namespace smemlint::confirm::ptx
