#include "frontend/nvcc_options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <vector>

namespace smemlint::frontend {
namespace {

using Kind = NvccOption::Kind;

constexpr NvccOption kMeaningful[] = {
    {"Werror", "Werror", Kind::IgnoredWithWord},
    {"compiler-options", "Xcompiler", Kind::HostOptions},
    {"define-macro", "D", Kind::Macros, "-D"},
    {"device-c", "dc", Kind::Defines, "__CUDACC_RDC__"},
    {"expt-extended-lambda", "expt-extended-lambda", Kind::Defines, "__CUDACC_EXTENDED_LAMBDA__"},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Kind::Defines,
     "__CUDACC_RELAXED_CONSTEXPR__"},
    {"extended-lambda", "extended-lambda", Kind::Defines, "__CUDACC_EXTENDED_LAMBDA__"},
    {"ftemplate-depth", "ftemplate-depth", Kind::Joined, "-ftemplate-depth="},
    {"generate-code", "gencode", Kind::Pairs},
    {"gpu-architecture", "arch", Kind::Architectures},
    {"gpu-code", "code", Kind::Codes},
    {"include-path", "I", Kind::Paths, "-I"},
    {"options-file", "optf", Kind::OptionsFiles},
    {"pre-include", "include", Kind::Paths, "-include"},
    {"relocatable-device-code", "rdc", Kind::Relocatable, "__CUDACC_RDC__"},
    {"std", "std", Kind::Joined, "-std="},
    {"system-include", "isystem", Kind::Paths, "-isystem"},
    {"undefine-macro", "U", Kind::Macros, "-U"},
    {"x", "x", Kind::Language},
};

// The other options of nvcc 12 and 13, as `long/short`, or as one name if it serves for both.
constexpr llvm::StringLiteral kIgnored =
    "Wdefault-stream-launch Wext-lambda-captures-this Wmissing-launch-bounds "
    "Wno-deprecated-declarations Wno-deprecated-gpu-targets Wreorder allow-unsupported-compiler "
    "augment-host-linker-script/aug-hls clean-targets/clean compile-as-tools-patch/astoolspatch "
    "compile/c cubin cuda debug/g device-debug/G device-link/dlink device-w/dw "
    "disable-warnings/w display-error-number/err-no dlink-time-opt/dlto dont-use-profile/noprof "
    "dryrun extensible-whole-program/ewp extra-device-vectorization fatbin fdevice-syntax-only "
    "force-cl-env-setup forward-unknown-opts forward-unknown-to-host-compiler "
    "forward-unknown-to-host-linker gen-opt-lto generate-dependencies-with-compile/MD "
    "generate-dependencies/M generate-dependency-targets/MP generate-line-info/lineinfo "
    "generate-nonsystem-dependencies-with-compile/MMD generate-nonsystem-dependencies/MM "
    "jobserver keep keep-device-functions lib link list-gpu-arch/arch-ls list-gpu-code/code-ls "
    "lto ltoir m64 no-align-double no-compress no-device-link/nodlink "
    "no-display-error-number/no-err-no no-exceptions/noeh "
    "no-host-device-initializer-list/nohdinitlist no-host-device-move-forward/nohdmoveforward "
    "objdir-as-tempdir/objtemp optix-ir preprocess/E profile/pg ptx qpp-config "
    "relocatable-link/r relocatable-ptx/reloc-ptx resource-usage/res-usage restrict run "
    "save-temps shared source-in-ptx/src-in-ptx use-local-env use_fast_math verbose/v ";
constexpr llvm::StringLiteral kIgnoredWithValue =
    "Ofast-compile/Ofc Xnvvm archive-options/Xarchive archiver-binary/arbin "
    "brief-diagnostics/brief-diag cicc-options/Xcicc compiler-bindir/ccbin compress-mode "
    "cudadevrt cudafe-options/Xcudafe cudart default-stream dependency-drive-prefix/ddp "
    "dependency-output/MF dependency-target-name/MT device-entity-has-hidden-visibility "
    "device-stack-protector diag-error diag-suppress diag-warn dopt drive-prefix/dp entries/e "
    "fatbin-options/Xfatbin fdevice-time-trace fmad frandom-seed ftemplate-backtrace-limit ftz "
    "host-linker-script/hls input-drive-prefix/idp jump-table-density/jtd keep-dir "
    "libdevice-directory/ldir library-path/L library/l linker-options/Xlinker machine/m "
    "maxrregcount nvasm-options/Xnvasm nvlink-options/Xnvlink optimization-info/opt-info "
    "optimize/O output-directory/odir output-file/o prec-div prec-sqrt ptxas-options/Xptxas "
    "run-args sanitize split-compile split-compile-extended static-global-template-stub "
    "target-directory/target-dir threads/t time ";

llvm::StringMap<NvccOption> optionsBySpelling() {
  std::vector<NvccOption> options(std::begin(kMeaningful), std::end(kMeaningful));
  for (const Kind kind : {Kind::Ignored, Kind::IgnoredWithValue}) {
    const llvm::StringRef list = kind == Kind::Ignored ? kIgnored : kIgnoredWithValue;
    for (const llvm::StringRef names : llvm::split(list.rtrim(), ' ')) {
      const auto [longName, shortName] = names.split('/');
      options.push_back({longName, shortName.empty() ? longName : shortName, kind});
    }
  }
  llvm::StringMap<NvccOption> table;
  for (const NvccOption &option : options) {
    table[("--" + option.longName).str()] = option;
    table[("-" + option.shortName).str()] = option;
  }
  return table;
}

} // namespace

const NvccOption *findNvccOption(llvm::StringRef name) {
  static const llvm::StringMap<NvccOption> table = optionsBySpelling();
  const auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

} // namespace smemlint::frontend
