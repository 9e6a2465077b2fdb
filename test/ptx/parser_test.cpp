#include "lower/ptx/syntax.h"

#include <gtest/gtest.h>

#include <bit>

namespace smemlint::lower::ptx {
namespace {

using Kind = Operand::Kind;

std::vector<Statement> parsed(std::string_view text) { return parse(text).value(); }

TEST(PtxParser, ReadsVectorsAndAddresses) {
  const Statement load = parsed("ld.shared::cta.v2.u32 {$0, _}, [$1+-8];").at(0);
  EXPECT_EQ(load.opcode, "ld.shared::cta.v2.u32");
  EXPECT_EQ(load.operands.at(0).items.at(0).name, "$0");
  EXPECT_EQ(load.operands.at(0).items.at(1).kind, Kind::Sink);
  const Operand &sum = load.operands.at(1).items.at(0);
  EXPECT_EQ(sum.name, "+");
  EXPECT_EQ(sum.items.at(1).bits, -8ULL);
}

TEST(PtxParser, ReadsAWaitLoop) {
  const auto statements = parsed("{ .reg .pred p; // spin\n WAIT_${:uid}: /* again */\n"
                                 "mbarrier.try_wait.b64 p, [$0], ${1:x}; @!p bra WAIT_${:uid}; }");
  ASSERT_EQ(statements.size(), 6U);
  EXPECT_EQ(statements[1].opcode, ".pred");
  EXPECT_EQ(statements[2].kind, Statement::Kind::Label);
  EXPECT_EQ(statements[3].operands.at(2).name, "$1");
  EXPECT_EQ(statements[4].guard->kind, Kind::Not);
  EXPECT_EQ(statements[4].operands.at(0).name, statements[2].opcode);
  EXPECT_EQ(statements[5].kind, Statement::Kind::CloseScope);
}

TEST(PtxParser, ExpandsRegisterRanges) {
  const auto names = parsed(".reg.b32 a, %r<2>;").at(0).operands;
  ASSERT_EQ(names.size(), 3U);
  EXPECT_EQ(names[2].name, "%r1");
}

TEST(PtxParser, ReadsNumbers) {
  const auto numbers = parsed("x 0x10, 7U, 0f3F800000, -1.5, 0b101").at(0).operands;
  EXPECT_EQ(numbers.at(0).bits, 16U);
  EXPECT_EQ(numbers.at(1).bits, 7U);
  EXPECT_EQ(std::bit_cast<double>(numbers.at(2).bits), 1.0);
  EXPECT_EQ(std::bit_cast<double>(numbers.at(3).bits), -1.5);
  EXPECT_EQ(numbers.at(4).bits, 5U);
}

TEST(PtxParser, RejectsMalformedText) {
  for (const char *text : {"ld.u32 $0, [$1;", "mov.u32 $0 $1;", "add $0,,;", "@ ;", "x 0fZ", "x []",
                           ".reg .b32 r<99999999>;"}) {
    EXPECT_FALSE(parse(text)) << text;
  }
}

TEST(PtxParser, RejectsEndlessNesting) {
  EXPECT_FALSE(parse("x " + std::string(100000, '(')));
  std::string sum = "x 1";
  for (int term = 0; term < 100000; ++term) {
    sum += "+1";
  }
  EXPECT_FALSE(parse(sum));
}

} // namespace
} // namespace smemlint::lower::ptx
