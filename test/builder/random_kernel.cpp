#include "random_kernel.h"

namespace smemlint::execute::test {
namespace {

using enum Statement::Kind;
using program::AtomicKind;
using program::Reduction;

void meet(Builder &b, Statement::Kind kind) {
  const Operand all = number(UINT32_MAX);
  const Operand odd = b.apply(Op::Ne, b.apply(Op::And, b.thread(), number(1)), number(0));
  const auto exchange = [&](Op op, auto detail, std::vector<Operand> operands) {
    b.emit({.op = op,
            .width = 32,
            .detail = static_cast<uint64_t>(detail),
            .operands = std::move(operands)},
           true);
  };
  switch (kind) {
  case Shuffle:
    exchange(Op::Shuffle, program::ShuffleMode::Butterfly,
             {all, b.thread(), number(1), number(31)});
    break;
  case Vote:
    exchange(Op::Vote, Reduction::Ballot, {all, odd});
    break;
  case Match:
    exchange(Op::Match, 0, {all, b.thread()});
    break;
  case WarpReduce:
    exchange(Op::WarpReduce, Op::Add, {all, b.thread()});
    break;
  case SyncHalfWarp:
    b.syncWarp(b.apply(Op::Shl, number(0xFFFF), b.apply(Op::And, b.thread(), number(16))));
    break;
  case SyncWarp:
    b.syncWarp();
    break;
  case BarrierPerWarp:
    b.emit({.op = Op::Barrier,
            .operands = {b.apply(Op::Add, b.apply(Op::LShr, b.thread(), number(5)), number(2)),
                         number(32)}});
    break;
  case NamedBarrier:
    b.barrier(1, kThreads);
    break;
  case CountingBarrier:
    exchange(Op::Barrier, Reduction::Count, {number(0), number(0), odd});
    break;
  default:
    b.barrier();
  }
}

void access(Builder &b, uint32_t array, const Statement &statement, Operand trip) {
  const Operand moved = b.apply(Op::Add, b.apply(Op::Mul, b.thread(), number(statement.scale)),
                                b.apply(Op::Mul, trip, number(statement.drift)));
  const Operand index =
      b.apply(Op::URem, b.apply(Op::Add, moved, number(statement.shift)), number(statement.cells));
  switch (statement.kind) {
  case Store:
    b.store(array, index, b.input(b.thread()));
    break;
  case Fill:
    b.emit(
        {.op = Op::Fill,
         .operands = {b.cell(array, index), b.apply(Op::Add, b.thread(), number(1)), number(4)}});
    break;
  case AtomicAdd:
    b.atomicAdd(array, index);
    break;
  case AtomicExchange:
    b.emit({.op = Op::Atomic,
            .width = 32,
            .detail = static_cast<uint64_t>(AtomicKind::Exchange),
            .operands = {b.cell(array, index), b.thread()}},
           true);
    break;
  default:
    b.load(array, index);
  }
}

} // namespace

RandomKernel generate(std::mt19937 &random, bool usesArgument) {
  const auto pick = [&]<typename T>(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  };
  RandomKernel kernel{
      .trips = pick({1U, 3U, usesArgument ? kArgument : 1U, usesArgument ? kArgument : 2U})};
  for (uint32_t count = 2 + random() % 6; count > 0; --count) {
    const Statement::Kind rare =
        pick({Fill, AtomicExchange, Shuffle, Vote, Match, WarpReduce, SyncHalfWarp, BarrierPerWarp,
              NamedBarrier, CountingBarrier});
    kernel.body.push_back(
        {pick({Load, Load, Store, Store, AtomicAdd, Barrier, SyncWarp, rare, rare, rare}),
         pick({kThreads, usesArgument ? kArgument : kThreads, 32U, 16U, 1U}),
         pick({1U, 1U, 1U, 2U, 0U}), pick({0U, 0U, 64U, 1U}), pick({0U, 0U, 1U, 16U, 32U, 64U}),
         pick({kCells, kCells, kCells, 32U, 64U, kCells + 1})});
  }
  return kernel;
}

Builder build(const RandomKernel &kernel) {
  Builder b;
  const uint32_t array = b.shared(kCells);
  const Operand argument = b.parameter();
  const auto valueOf = [&](uint32_t value) {
    return value == kArgument ? argument : number(value);
  };
  b.loop(valueOf(kernel.trips), [&](Operand trip) {
    for (const Statement &statement : kernel.body) {
      if (statement.accesses()) {
        b.branch(b.apply(Op::SLt, b.thread(), valueOf(statement.belowThread)),
                 [&] { access(b, array, statement, trip); });
      } else {
        meet(b, statement.kind);
      }
    }
  });
  return b;
}

} // namespace smemlint::execute::test
