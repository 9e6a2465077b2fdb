#include "smemlint/frontend/inputs.h"

#include "smemlint/checks/checks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/FileSystem.h>

#include <gtest/gtest.h>

namespace smemlint::frontend {
namespace {

/// Parses unsaved files again and again, as the language server does.
class Preamble : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> folder;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("smemlint-preamble", folder));
    request_.cacheDirectory = std::string(folder);
    header_ = request_.cacheDirectory + "/kernels.cuh";
    request_.command = {request_.cacheDirectory + "/main.cu", request_.cacheDirectory};
    request_.cudaPath = llvm::cantFail(findToolkit(""));
    request_.inspect = checks::checkAst;
    request_.keepPreamble = true;
    request_.buffers[request_.command.file] = "#define THREADS 64\n"
                                              "#include \"kernels.cuh\"\n"
                                              "void run() { ns::fill<int><<<1, THREADS>>>(); }\n";
  }

  void TearDown() override {
    EXPECT_FALSE(llvm::sys::fs::remove_directories(request_.cacheDirectory));
  }

  ParsedUnit parseWith(const std::string &statement) {
    request_.buffers[header_] = "namespace ns { template <class T> __global__ void fill() {\n"
                                "  __shared__ T tile[THREADS];\n  " +
                                statement + "\n} }\n";
    return parse(request_, context_);
  }

  llvm::LLVMContext context_;
  ParseRequest request_;
  std::string header_;
};

TEST_F(Preamble, KeepsTheKernelsFindingsAndDependenciesOfHeaders) {
  for (int round = 0; round < 2; ++round) {
    const ParsedUnit unit = parseWith("tile[0] >> 1;");
    ASSERT_EQ(unit.kernels.size(), 1U);
    EXPECT_EQ(unit.kernels[0].report.name, "ns::fill<int>");
    EXPECT_NE(unit.kernels[0].symbol, "");
    ASSERT_EQ(unit.kernels[0].launches.size(), 1U);
    EXPECT_EQ(unit.kernels[0].launches[0].location.line, 3U);
    ASSERT_EQ(unit.findings.size(), 1U);
    EXPECT_EQ(unit.findings[0].location.file, header_);
    EXPECT_TRUE(llvm::is_contained(unit.dependencies, header_));
  }
  EXPECT_TRUE(parseWith("tile[0] >>=1;").findings.empty());
}

TEST_F(Preamble, ReportsAHeadersErrorsEveryTime) {
  for (int round = 0; round < 2; ++round) {
    const ParsedUnit unit = parseWith("lib::sync();");
    ASSERT_EQ(unit.kernels.size(), 1U);
    EXPECT_EQ(unit.kernels[0].report.status, KernelStatus::Skipped);
    EXPECT_EQ(unit.errors.size(), 1U);
  }
}

} // namespace
} // namespace smemlint::frontend
