#include "checks/source_text.h"

#include <gtest/gtest.h>

namespace smemlint::checks {
namespace {

using Texts = std::vector<std::string>;

size_t offsetOf(const std::string &text, const SourceLocation &location) {
  size_t offset = 0;
  for (unsigned line = 1; line < location.line; ++line) {
    offset = text.find('\n', offset) + 1;
  }
  return offset + location.column - 1;
}

/// The token `HERE`.
size_t markOf(const SourceText &source) {
  size_t token = 0;
  while (source.spelling(token) != "HERE") {
    ++token;
  }
  return token;
}

/// The text with `SYNC;` before each statement around `HERE`, the innermost first.
Texts insertions(const std::string &text) {
  const SourceText source("a.cu", text);
  Texts results;
  for (const size_t start : source.enclosingStatements(markOf(source))) {
    const Edit edit = source.insertBefore(start, "SYNC;");
    results.push_back(std::string(text).insert(offsetOf(text, edit.begin), edit.text));
  }
  return results;
}

TEST(SourceText, LeavesAnUnbracedBodyWithItsHeader) {
  EXPECT_EQ(insertions("void f() { a; for (;;) if (b) HERE; }"),
            Texts{"void f() { a; SYNC; for (;;) if (b) HERE; }"});
}

TEST(SourceText, KeepsElseWithItsIf) {
  EXPECT_EQ(insertions("void f() { if (a) { b; } else { HERE; } }"),
            (Texts{"void f() { if (a) { b; } else { SYNC; HERE; } }",
                   "void f() { SYNC; if (a) { b; } else { HERE; } }"}));
}

TEST(SourceText, KeepsWhileWithItsDo) {
  EXPECT_EQ(insertions("void f() { do { a; } while (HERE); }"),
            Texts{"void f() { SYNC; do { a; } while (HERE); }"});
}

TEST(SourceText, PassesOverAnInitializer) {
  EXPECT_EQ(insertions("void f() { a = T{1} + HERE; }"),
            Texts{"void f() { SYNC; a = T{1} + HERE; }"});
}

TEST(SourceText, StopsAtTheFunctionsBody) {
  EXPECT_EQ(insertions("namespace n { void f() { HERE; } }"),
            Texts{"namespace n { void f() { SYNC; HERE; } }"});
}

TEST(SourceText, KeepsPragmaAndCommentWithTheirLoop) {
  EXPECT_EQ(
      insertions("void f() {\n\ta; // }\n\t// Sum.\n#pragma unroll\n\tfor (;;) HERE;\n}"),
      Texts{"void f() {\n\ta; // }\n\tSYNC;\n\t// Sum.\n#pragma unroll\n\tfor (;;) HERE;\n}"});
}

TEST(SourceText, IndentsTheEndOfABlockLikeItsStart) {
  const SourceText source("a.cu", "void f() {\r\n    HERE;\r\n}\r\n");
  const Edit edit = source.insertBefore(*source.tokenAt({"a.cu", 3, 1}), "SYNC;");
  EXPECT_EQ(edit.begin, (SourceLocation{"a.cu", 3, 1}));
  EXPECT_EQ(edit.text, "    SYNC;\n");
}

TEST(SourceText, FindsTheStartOfAnExpression) {
  const SourceText source("a.cu", "void f() { if (a) (*p)[g(i)].HERE += 1; }");
  const size_t mark = markOf(source);
  EXPECT_EQ(source.between(source.expressionStart(mark), mark), "(*p)[g(i)].HERE");
}

TEST(SourceText, SurvivesUnbalancedAndMissingText) {
  EXPECT_TRUE(insertions(") } HERE ( {").empty());
  EXPECT_FALSE(SourceText("a.cu", "").tokenAt({"a.cu", 1, 1}));
  EXPECT_FALSE(SourceText("a.cu", "a;\n\nb;").tokenAt({"a.cu", 2, 1}));
  EXPECT_FALSE(SourceText("a.cu", "a;").tokenAt({"a.cu", 9, 1}));
}

} // namespace
} // namespace smemlint::checks
