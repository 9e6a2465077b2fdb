#include "lowering.h"

#include "smemlint/program/arithmetic.h"
#include "smemlint/program/print.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace smemlint::lower {

using namespace program;
namespace {

constexpr const char *kHeader = R"(
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
)";

void expectOrdered(const Program &program, uint32_t index) {
  const Block &block = program.blocks[index];
  EXPECT_EQ(block.begin, index == 0 ? 0 : program.blocks[index - 1].end);
  if (block.loop != kNone) {
    const Loop &loop = program.loops[block.loop];
    EXPECT_TRUE(loop.header <= index && index <= loop.latch);
    if (index == loop.latch) {
      EXPECT_TRUE(block.exit == Block::Exit::Jump && block.target == loop.header);
      return;
    }
  }
  EXPECT_TRUE(block.target > index && block.otherwise > index && block.join > index);
}

void expectPhisFed(const Program &program, uint32_t index) {
  const auto edges = std::ranges::count_if(program.blocks, [&](const Block &block) {
    return block.target == index || block.otherwise == index;
  });
  for (const Phi &phi : program.blocks[index].phis) {
    EXPECT_EQ(std::ssize(phi.incoming), edges);
  }
}

uint64_t evaluate(const Instruction &instruction, const std::vector<uint64_t> &inputs) {
  switch (instruction.op) {
  case Op::ZExt:
  case Op::Trunc:
    return inputs[0] & maskOf(instruction.width);
  case Op::SExt:
    return signExtend(inputs[0], instruction.sourceWidth) & maskOf(instruction.width);
  case Op::Select:
    return inputs[inputs[0] != 0 ? 1 : 2];
  default:
    EXPECT_LE(instruction.op, Op::Move);
    return applyInteger(instruction.op, instruction.width, inputs.front(), inputs.back());
  }
}

} // namespace

LoweredKernel tryLower(const std::string &text, SourceFacts options) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(kHeader + text, error, context);
  if (module == nullptr) {
    ADD_FAILURE() << error.getMessage().str() << "\n" << error.getLineContents().str();
    return {};
  }
  options.isLibraryFile = [](const std::string &path) { return path.starts_with("/lib/"); };
  LoweredKernel kernel = Lowering(*module, options).lower("k");
  EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs()));
  return kernel;
}

Program lower(const std::string &text, SourceFacts options) {
  const LoweredKernel kernel = tryLower(text, std::move(options));
  EXPECT_TRUE(kernel.program) << kernel.failure;
  Program program = kernel.program.value_or(Program{});
  SCOPED_TRACE(print(program));
  for (uint32_t index = 0; index < program.blocks.size(); ++index) {
    expectOrdered(program, index);
    expectPhisFed(program, index);
  }
  return program;
}

std::vector<Instruction> all(const Program &program, Op op) {
  std::vector<Instruction> found = program.instructions;
  std::erase_if(found, [&](const Instruction &instruction) { return instruction.op != op; });
  return found;
}

std::vector<Instruction> accesses(const Program &program, Op op) {
  std::vector<Instruction> found = all(program, op);
  std::erase_if(found, [&](const Instruction &instruction) {
    const Operand &address = instruction.operands.front();
    return address.kind == Operand::Kind::Address && address.index < program.parameterCount;
  });
  return found;
}

std::vector<uint64_t> storedValues(const Program &program,
                                   const std::vector<uint64_t> &parameters) {
  std::vector<uint64_t> registers(program.registerCount);
  std::vector<uint64_t> stored;
  for (const Instruction &instruction : program.instructions) {
    std::vector<uint64_t> inputs;
    inputs.reserve(instruction.operands.size());
    for (const Operand &operand : instruction.operands) {
      inputs.push_back(operand.kind == Operand::Kind::Register ? registers[operand.index]
                                                               : operand.bits);
    }
    if (instruction.op == Op::Store) {
      stored.insert(stored.end(), inputs.begin() + 1, inputs.end());
    } else {
      registers[instruction.results.front()] = instruction.op == Op::Load
                                                   ? parameters.at(instruction.operands[0].index)
                                                   : evaluate(instruction, inputs);
    }
  }
  return stored;
}

} // namespace smemlint::lower
