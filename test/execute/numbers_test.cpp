#include "execute/values/numbers.h"

#include <gtest/gtest.h>

namespace smemlint::execute {
namespace {

using program::Op;

std::vector<uint64_t> samples(unsigned width, bool negativeToo) {
  std::vector<uint64_t> values{0, 1, 2, 7, 8, 31, 32, 100, program::maskOf(width - 1)};
  if (negativeToo) {
    values.insert(values.end(), {program::maskOf(width), program::maskOf(width) - 6,
                                 program::maskOf(width - 1) + 1});
  }
  return values;
}

void expectSameAsOneByOne(Operation operation, const std::vector<uint64_t> &many, uint64_t one) {
  Terms terms;
  Numbers result{std::vector<uint64_t>(many.size())};
  const auto last = static_cast<ThreadId>(many.size() - 1);
  const Column array{many.data()};
  const Column number{nullptr, {one}};
  for (const auto &[a, b] : {std::pair(array, number), {number, array}, {array, array}}) {
    ASSERT_TRUE(applyToColumns(operation, a, b, 0, last, result));
    for (ThreadId thread = 0; thread <= last; ++thread) {
      EXPECT_EQ(result[thread], terms.apply(operation, {a[thread]}, {b[thread]}))
          << "operation " << static_cast<int>(operation.op) << " of " << a[thread] << " and "
          << b[thread];
    }
  }
}

TEST(Numbers, ALoopOverThreadsComputesWhatEachThreadWould) {
  for (const Op op : {Op::Add, Op::Sub, Op::Mul, Op::UDiv, Op::SDiv, Op::URem, Op::SRem, Op::Shl,
                      Op::AShr, Op::SMin, Op::SLt, Op::ULe}) {
    for (const uint8_t width : {8, 32, 64}) {
      for (const uint64_t one : samples(width, true)) {
        expectSameAsOneByOne({op, width}, samples(width, false), one);
        expectSameAsOneByOne({op, width}, samples(width, true), one);
      }
    }
  }
}

} // namespace
} // namespace smemlint::execute
