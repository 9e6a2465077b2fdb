#include "lower/translate.h"

#include "lower/control_flow.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace smemlint::lower {
namespace {

class KernelTranslator {
public:
  KernelTranslator(llvm::Function &kernel, SourceIndex &sources, Program &program)
      : kernel_(kernel), sources_(sources), program_(program), layout_(layOut(kernel)),
        emitter_(kernel, sources, program) {}

  void run() {
    for (const llvm::BasicBlock *block : layout_.blocks) {
      declareBlock(*block);
    }
    loadParameters();
    for (uint32_t index = 0; index < layout_.blocks.size(); ++index) {
      translateBlock(index);
    }
    for (const Layout::LoopRange &loop : layout_.loops) {
      addLoop(loop);
    }
    findJoins(program_);
  }

private:
  void declareBlock(const llvm::BasicBlock &source) {
    const uint32_t index = indexes_[&source] = program_.blocks.size();
    Block &block = program_.blocks.emplace_back();
    block.loop = layout_.innermostLoops[index];
    for (const llvm::PHINode &phi : source.phis()) {
      const Leaves leaves = emitter_.leavesOf(phi.getType());
      const Operands registers = emitter_.newRegisters(leaves.size());
      for (size_t leaf = 0; leaf < leaves.size(); ++leaf) {
        block.phis.push_back({registers[leaf].index, leaves[leaf].width});
      }
      emitter_.define(phi, registers);
    }
  }

  void loadParameters() {
    for (const llvm::Argument &parameter : kernel_.args()) {
      const Operand address = Operand::address(parameter.getArgNo());
      if (parameter.hasByValAttr()) {
        emitter_.define(parameter, {address});
      } else if (!parameter.use_empty()) {
        emitter_.define(parameter, loadValue(emitter_, parameter.getType(), address));
      }
    }
  }

  void translateBlock(uint32_t index) {
    const llvm::BasicBlock &source = *layout_.blocks[index];
    for (const llvm::Instruction &instruction : source) {
      if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction)) {
        continue;
      }
      emitter_.moveTo(instruction.getDebugLoc().get());
      if (instruction.isTerminator()) {
        translateExit(instruction, program_.blocks[index]);
      } else if (std::optional<Operands> results = translateEffect(emitter_, instruction)) {
        emitter_.define(instruction, std::move(*results));
      } else {
        emitter_.define(instruction, translateValue(emitter_, instruction));
      }
    }
    for (const llvm::BasicBlock *successor : llvm::successors(&source)) {
      feedPhis(index, *successor);
    }
    program_.blocks[index].begin = index == 0 ? 0 : program_.blocks[index - 1].end;
    program_.blocks[index].end = program_.instructions.size();
  }

  void translateExit(const llvm::Instruction &exit, Block &block) {
    block.exitSite = emitter_.site();
    const auto *branch = llvm::dyn_cast<llvm::BranchInst>(&exit);
    if (branch == nullptr) {
      block.exit = llvm::isa<llvm::ReturnInst>(exit) ? Block::Exit::Return : Block::Exit::Trap;
      return;
    }
    block.exit = Block::Exit::Jump;
    block.target = indexes_.lookup(branch->getSuccessor(0));
    if (branch->isConditional()) {
      block.exit = Block::Exit::Branch;
      block.condition = emitter_.operandOf(branch->getCondition());
      block.otherwise = indexes_.lookup(branch->getSuccessor(1));
    }
  }

  void feedPhis(uint32_t from, const llvm::BasicBlock &successor) {
    auto next = program_.blocks[indexes_.lookup(&successor)].phis.begin();
    for (const llvm::PHINode &phi : successor.phis()) {
      for (const Operand &value :
           emitter_.operandsOf(phi.getIncomingValueForBlock(layout_.blocks[from]))) {
        (next++)->incoming.push_back({from, value});
      }
    }
  }

  void addLoop(const Layout::LoopRange &range) {
    Loop loop{range.header, range.latch, range.parent, program_.blocks[range.header].exitSite};
    if (range.begin != nullptr) {
      loop.site = emitter_.sites().siteOf(*range.begin);
    }
    if (range.end != nullptr) {
      loop.end = sources_.locate(*range.end);
    }
    program_.loops.push_back(std::move(loop));
  }

  llvm::Function &kernel_;
  SourceIndex &sources_;
  Program &program_;
  Layout layout_;
  Emitter emitter_;
  llvm::DenseMap<const llvm::BasicBlock *, uint32_t> indexes_;
};

} // namespace

void translateKernel(llvm::Function &kernel, SourceIndex &sources, Program &program) {
  KernelTranslator(kernel, sources, program).run();
}

} // namespace smemlint::lower
