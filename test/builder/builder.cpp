#include "builder.h"

namespace smemlint::execute::test {

using program::Block;

namespace {

constexpr uint32_t kParameter = 0;
constexpr uint32_t kInput = 1;
constexpr uint32_t kOutput = 2;

} // namespace

Builder::Builder() {
  program_.sites.push_back({{{{"kernel.cu", 1, 1}, "kernel"}}});
  program_.objects.assign(3, {.space = program::Space::Global, .bytes = 1U << 20U});
  program_.types.push_back({.kind = program::Type::Kind::Signed, .name = "int", .bytes = 4});
  program_.objects[kParameter] = {
      .space = program::Space::Parameter, .name = "n", .bytes = 4, .type = 0};
  program_.parameterCount = 1;
  startBlock();
}

uint32_t Builder::shared(uint64_t cells) {
  program_.objects.push_back({.name = "s", .bytes = cells * 4, .alignment = 8});
  return program_.objects.size() - 1;
}

Operand Builder::emit(program::Instruction instruction, bool hasResult) {
  if (hasResult) {
    instruction.results.push_back(program_.registerCount++);
  }
  program_.instructions.push_back(std::move(instruction));
  program_.blocks.back().end = program_.instructions.size();
  return hasResult ? Operand::reg(program_.registerCount - 1) : Operand{};
}

Operand Builder::thread() { return emit({.op = Op::Special, .width = 32}, true); }

Operand Builder::parameter() {
  return emit({.op = Op::Load, .width = 32, .operands = {Operand::address(kParameter)}}, true);
}

Operand Builder::apply(Op op, Operand a, Operand b) {
  return emit({.op = op, .width = 32, .operands = {a, b}}, true);
}

Operand Builder::cell(uint32_t array, Operand index) {
  const Operand wide = emit({.op = Op::SExt, .sourceWidth = 32, .operands = {index}}, true);
  const Operand offset = emit({.op = Op::Mul, .operands = {wide, number(4)}}, true);
  return emit({.op = Op::Add, .operands = {Operand::address(array), offset}}, true);
}

Operand Builder::input(Operand index) { return load(kInput, index); }

void Builder::output(Operand value) { store(kOutput, thread(), value); }

Operand Builder::load(uint32_t array, Operand index) {
  return emit({.op = Op::Load, .width = 32, .operands = {cell(array, index)}}, true);
}

void Builder::store(uint32_t array, Operand index, Operand value) {
  emit({.op = Op::Store, .width = 32, .operands = {cell(array, index), value}});
}

void Builder::atomicAdd(uint32_t array, Operand index) {
  emit({.op = Op::Atomic,
        .width = 32,
        .detail = static_cast<uint64_t>(program::AtomicKind::Add),
        .operands = {cell(array, index), number(1)}},
       true);
}

void Builder::barrier(uint64_t id, uint64_t threads, uint16_t flags) {
  emit({.op = Op::Barrier, .flags = flags, .operands = {number(id), number(threads)}});
}

void Builder::syncWarp(Operand mask) { emit({.op = Op::WarpSync, .operands = {mask}}); }

uint32_t Builder::currentBlock() const { return program_.blocks.size() - 1; }

uint32_t Builder::startBlock() {
  const auto next = static_cast<uint32_t>(program_.instructions.size());
  program_.blocks.push_back({.begin = next, .end = next, .loop = loop_});
  return currentBlock();
}

void Builder::jump(uint32_t from, uint32_t to) {
  program_.blocks[from].exit = Block::Exit::Jump;
  program_.blocks[from].target = to;
}

void Builder::branch(Operand condition, const std::function<void()> &then,
                     const std::function<void()> &otherwise) {
  const uint32_t head = currentBlock();
  startBlock();
  then();
  const uint32_t thenEnd = currentBlock();
  startBlock();
  otherwise();
  const uint32_t join = startBlock();
  jump(thenEnd, join);
  jump(join - 1, join);
  Block &block = program_.blocks[head];
  block.exit = Block::Exit::Branch;
  block.condition = condition;
  block.target = head + 1;
  block.otherwise = thenEnd + 1;
  block.join = join;
}

void Builder::loop(Operand trips, const std::function<void(Operand)> &body) {
  const uint32_t outer = loop_;
  const uint32_t id = loop_ = program_.loops.size();
  const uint32_t header = startBlock();
  program_.loops.push_back({.header = header, .parent = outer});
  jump(header - 1, header);
  const Operand counter = Operand::reg(program_.registerCount++);
  const Operand goesOn = apply(Op::SLt, counter, trips);
  startBlock();
  body(counter);
  const Operand next = apply(Op::Add, counter, number(1));
  const uint32_t latch = program_.loops[id].latch = currentBlock();
  jump(latch, header);
  loop_ = outer;
  const uint32_t after = startBlock();
  Block &block = program_.blocks[header];
  block.phis.push_back({counter.index, 32, {{header - 1, number(0)}, {latch, next}}});
  block.exit = Block::Exit::Branch;
  block.condition = goesOn;
  block.target = header + 1;
  block.otherwise = block.join = after;
}

search::Scenarios Builder::scenarios(uint32_t threads) const {
  return search::chooseScenarios(program_, {}, {.block = Dim3{threads}});
}

Verdict Builder::run(uint32_t threads) const {
  verdict::Experience experience;
  return verdict::judge(program_, scenarios(threads), {}, experience);
}

} // namespace smemlint::execute::test
