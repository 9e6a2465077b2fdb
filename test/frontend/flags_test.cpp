#include "frontend/flags.h"

#include <llvm/ADT/StringExtras.h>

#include <gtest/gtest.h>

namespace smemlint::frontend {
namespace {

llvm::Expected<Flags> read(const char *line, Syntax syntax = Syntax::Nvcc) {
  return translateFlags(splitCommandLine(line), "/project/build", syntax);
}

/// Clang's flags, separated by `|`, or the error.
std::string translate(const char *line, Syntax syntax = Syntax::Nvcc) {
  llvm::Expected<Flags> flags = read(line, syntax);
  return flags ? llvm::join(flags->clang, "|") : llvm::toString(flags.takeError());
}

std::string architecture(const char *line) { return llvm::cantFail(read(line)).architecture; }

TEST(Flags, ReadsEverySpellingOfAPath) {
  for (const char *line : {"-I../inc", "-I ../inc", "-I=../inc", "--include-path ../inc",
                           "--include-path=/project/inc", "-Xcompiler -I../inc"}) {
    EXPECT_EQ(translate(line), "-I|/project/inc") << line;
  }
  for (const char *line :
       {"-isystem=/opt/x", "-isystem /opt/x", "-isystem/opt/x", "--system-include /opt/x"}) {
    EXPECT_EQ(translate(line), "-isystem|/opt/x") << line;
  }
}

TEST(Flags, SplitsOnlyNvccsLists) {
  EXPECT_EQ(translate("-I/a,/b -DA=1,B -UC,D"), "-I|/a|-I|/b|-DA=1|-DB|-UC|-UD");
  EXPECT_EQ(translate("-I/a,/b -DA=1,B", Syntax::Gcc), "-I|/a,/b|-DA=1,B");
}

TEST(Flags, KeepsCommasInsideAMacro) {
  EXPECT_EQ(translate(R"(-DA=x\\,y)"), "-DA=x,y");
  EXPECT_EQ(translate("-DSHAPE=16,16 '-DF(a,b,c)=a'"), "-DSHAPE=16,16|-DF(a,b,c)=a");
  EXPECT_EQ(translate(R"('-DS="a,b"')"), R"(-DS="a,b")");
}

TEST(Flags, DropsOptionsWithTheirValues) {
  EXPECT_EQ(
      translate("-ccbin g++ -Xptxas -O3,-v -Xlinker -Dx -Xcudafe --display_error_number -o -Dy "
                "-Werror all-warnings -t 0 -m64 -O3 -lineinfo -MD -MT a.o -MF a.d -lm -L/lib "
                "--use_fast_math -maxrregcount=64 -c a.cu -DKEPT"),
      "-DKEPT");
  EXPECT_EQ(
      translate("-MF -Dx -Xclang -fcc1-only -fplugin=p.so -Wall -fno-gcc-only -DKEPT", Syntax::Gcc),
      "-DKEPT");
}

TEST(Flags, TranslatesWhatChangesTheLanguage) {
  EXPECT_EQ(translate("--std c++20 -ftemplate-depth 900"), "-std=c++20|-ftemplate-depth=900");
  EXPECT_EQ(translate("-rdc=true"), "-D__CUDACC_RDC__");
  EXPECT_EQ(translate("-rdc false"), "");
  EXPECT_EQ(translate("--expt-relaxed-constexpr"), "-D__CUDACC_RELAXED_CONSTEXPR__");
  EXPECT_EQ(translate("-Xcompiler=-fPIC,-DA '-Xcompiler=-Wall -funsigned-char'"),
            "-DA|-funsigned-char");
  EXPECT_EQ(translate("--pre-include config.h"), "-include|config.h");
  EXPECT_EQ(llvm::cantFail(read("-x cu")).language, Flags::Language::Cuda);
  EXPECT_EQ(llvm::cantFail(read("-x c++")).language, Flags::Language::Other);
}

TEST(Flags, ChoosesTheNewestArchitecture) {
  EXPECT_EQ(architecture("-gencode arch=compute_86,code=sm_86 -gencode=arch=compute_70,code=sm_70"),
            "sm_86");
  EXPECT_EQ(architecture("--generate-code=arch=compute_90a,code=[compute_90a,sm_90a] -arch sm_90"),
            "sm_90a");
  EXPECT_EQ(architecture("-arch=compute_80 -code=sm_80,sm_120"), "sm_120");
  EXPECT_EQ(architecture("--cuda-gpu-arch=sm_75 --offload-arch=sm_61,sm_89"), "sm_89");
  EXPECT_EQ(architecture("-arch=sm_100f"), "sm_100f");
  EXPECT_EQ(architecture("-arch=sm_100a -gencode arch=compute_100f,code=sm_100f"), "sm_100a");
  EXPECT_EQ(architecture("-arch=native"), "");
}

TEST(Flags, TellsTheCodesFromTheArchitecturesThatTheyAreCompiledFor) {
  using Targets = std::map<std::string, std::string>;
  const auto targets = [](const char *line) { return llvm::cantFail(read(line)).targets; };
  EXPECT_EQ(
      targets("-gencode arch=compute_75,code=[sm_80,sm_86] -gencode code=sm_90,arch=compute_89"),
      (Targets{{"sm_80", "sm_75"}, {"sm_86", "sm_75"}, {"sm_90", "sm_89"}}));
  EXPECT_EQ(targets("-code=sm_90 -arch=compute_80"), (Targets{{"sm_90", "sm_80"}}));
  EXPECT_EQ(targets("--offload-arch=sm_70,sm_89"),
            (Targets{{"sm_70", "sm_70"}, {"sm_89", "sm_89"}}));
}

TEST(Flags, ReadsWhatIsHandedOn) {
  EXPECT_EQ(translate("-Werror -DA -t0 -Wp,-DB,-UC -Werror"), "-DA|-DB|-UC");
  EXPECT_TRUE(llvm::cantFail(read("-t0 -Xclang -cc1-only")).unknown.empty());
  EXPECT_EQ(translate("-Xarch_device -DA -Xarch_host -DB", Syntax::Gcc), "-DA");
  EXPECT_EQ(
      translate("-Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h", Syntax::Gcc),
      "-include|p.h");
}

TEST(Flags, NamesWhatIsWrong) {
  EXPECT_EQ(translate("-DA -I"), "compiler flag '-I' needs a value");
  EXPECT_EQ(translate("-iquote"), "compiler flag '-iquote' needs a value");
  EXPECT_EQ(translate("-arch=sm_7"),
            "unknown GPU architecture 'sm_7'; write it as sm_80 or sm_90a");
  EXPECT_TRUE(
      translate("-optf x.rsp").starts_with("cannot read the response file '/project/build/x.rsp'"));
  EXPECT_EQ(llvm::cantFail(read("--no-such-flag -fgcc-only")).unknown,
            std::vector<std::string>{"--no-such-flag"});
}

} // namespace
} // namespace smemlint::frontend
