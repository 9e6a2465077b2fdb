#include "smemlint/program/print.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace smemlint::program {
namespace {

// clang-format off
constexpr const char *kOpNames[] = {
    "Add", "Sub", "Mul", "UDiv", "SDiv", "URem", "SRem", "And", "Or", "Xor", "Shl", "LShr", "AShr",
    "UMin", "UMax", "SMin", "SMax", "UMulHigh", "SMulHigh", "Eq", "Ne", "ULt", "ULe", "SLt", "SLe",
    "PopCount", "LeadingZeros", "TrailingZeros", "BitReverse", "Move", "ZExt", "SExt", "Trunc",
    "Select", "FAdd", "FSub", "FMul", "FDiv", "FMin", "FMax", "FPow", "FEq", "FLt", "FLe", "FAbs",
    "FFloor", "FCeil", "FRound", "FSqrt", "FLog", "FLog2", "FExp2", "SIToFP", "UIToFP", "FPToSI",
    "FPToUI", "FPResize", "Opaque", "Fresh", "Special", "InSpace", "Load", "Store", "Copy", "Fill",
    "Atomic", "LoadTile", "StoreTile", "Barrier", "WarpSync", "Shuffle", "Vote", "Match",
    "WarpReduce", "ActiveMask", "Elect", "Fence", "ProxyFence", "ClusterArrive", "ClusterWait",
    "MapShared", "AsyncCopy", "BulkCopy", "Commit", "WaitGroup", "AsyncRead", "AsyncArrive",
    "MBarrierInit", "MBarrierInvalidate", "MBarrierArrive", "MBarrierExpect", "MBarrierTest",
    "CollectiveBegin", "KernelReturn", "UnknownCall"};
constexpr const char *kFlagNames[] = {
    "float", "pointer", "volatile", "atomic", "acquire", "release", "warp-wide", "no-wait",
    "unaligned", "parity", "drop", "no-increment", "relaxed", "may-sync", "pair"};
constexpr const char *kSpaceNames[] = {"shared", "local", "parameter", "global"};
// clang-format on
static_assert(std::size(kOpNames) == static_cast<size_t>(Op::UnknownCall) + 1);

class Printer {
public:
  Printer(const Program &program, std::string &text) : program_(program), out_(text) {}

  void run() {
    out_ << "kernel " << program_.name << "\n";
    for (uint32_t index = 0; index < program_.objects.size(); ++index) {
      printObject(index);
    }
    for (const Loop &loop : program_.loops) {
      out_ << "loop b" << loop.header << "..b" << loop.latch;
      endLine(loop.site);
    }
    for (uint32_t index = 0; index < program_.blocks.size(); ++index) {
      printBlock(index);
    }
  }

private:
  [[nodiscard]] std::string objectName(uint32_t index) const {
    const std::string &name = program_.objects[index].name;
    return "@" + (name.empty() ? std::to_string(index) : name);
  }

  [[nodiscard]] std::string spell(const Operand &operand) const {
    std::string number = std::to_string(static_cast<int64_t>(operand.bits));
    switch (operand.kind) {
    case Operand::Kind::Register:
      return "%" + std::to_string(operand.index);
    case Operand::Kind::Constant:
      return number;
    case Operand::Kind::Address:
      return objectName(operand.index) + (operand.bits != 0 ? "+" + number : "");
    case Operand::Kind::Undefined:
      break;
    }
    return "undefined";
  }

  [[nodiscard]] std::string place(uint32_t site) const {
    const SourceLocation location = program_.sites[site].userLocation();
    return llvm::sys::path::filename(location.file).str() + ":" + std::to_string(location.line) +
           ":" + std::to_string(location.column);
  }

  void endLine(uint32_t site) {
    if (program_.sites[site].userLocation().line != 0) {
      out_ << "  ; " << place(site)
           << (program_.sites[site].collective != kNone ? " collective" : "");
    }
    out_ << "\n";
  }

  void printObject(uint32_t index) {
    const Object &object = program_.objects[index];
    out_ << (object.dynamic ? "dynamic " : "") << kSpaceNames[static_cast<size_t>(object.space)]
         << " " << objectName(index) << ": " << object.bytes << " bytes, align "
         << object.alignment;
    if (object.type != kNone) {
      out_ << ", " << program_.types[object.type].name;
    }
    out_ << (object.contents.empty() ? "\n" : ", constant\n");
  }

  void printBlock(uint32_t index) {
    const Block &block = program_.blocks[index];
    out_ << "b" << index << ":\n";
    for (const Phi &phi : block.phis) {
      out_ << "  %" << phi.result << " = Phi." << unsigned{phi.width};
      for (const Phi::Incoming &incoming : phi.incoming) {
        out_ << " [b" << incoming.block << ": " << spell(incoming.value) << "]";
      }
      out_ << "\n";
    }
    for (uint32_t position = block.begin; position < block.end; ++position) {
      printInstruction(program_.instructions[position]);
    }
    printExit(block);
  }

  void printInstruction(const Instruction &instruction) {
    out_ << "  ";
    for (const uint32_t result : instruction.results) {
      out_ << "%" << result << " ";
    }
    out_ << (instruction.results.empty() ? "" : "= ")
         << kOpNames[static_cast<size_t>(instruction.op)] << "." << unsigned{instruction.width};
    for (const Operand &operand : instruction.operands) {
      out_ << " " << spell(operand);
    }
    printAttributes(instruction);
    endLine(instruction.site);
  }

  void printAttributes(const Instruction &instruction) {
    if (instruction.op == Op::UnknownCall) {
      out_ << " \"" << program_.texts[instruction.detail] << "\"";
    } else if (instruction.detail != 0) {
      out_ << " #" << instruction.detail;
    }
    for (size_t bit = 0; bit < std::size(kFlagNames); ++bit) {
      if ((instruction.flags >> bit & 1U) != 0) {
        out_ << " " << kFlagNames[bit];
      }
    }
    if (instruction.alignment != 1) {
      out_ << " align " << instruction.alignment;
    }
    for (const Subscript &subscript : instruction.subscripts) {
      out_ << " [" << spell(subscript.index) << " of " << subscript.extent << "]";
    }
    if (instruction.argumentCall != kNone) {
      out_ << " passed at " << place(instruction.argumentCall);
    }
  }

  void printExit(const Block &block) {
    if (block.exit == Block::Exit::Jump) {
      out_ << "  Jump b" << block.target;
    } else if (block.exit == Block::Exit::Branch) {
      out_ << "  Branch " << spell(block.condition) << " b" << block.target << " b"
           << block.otherwise;
      if (block.join != kNone) {
        out_ << " join b" << block.join;
      }
    } else {
      out_ << (block.exit == Block::Exit::Return ? "  Return" : "  Trap");
    }
    endLine(block.exitSite);
  }

  const Program &program_;
  llvm::raw_string_ostream out_;
};

} // namespace

std::string print(const Program &program) {
  std::string text;
  Printer(program, text).run();
  return text;
}

} // namespace smemlint::program
