#include "report/repro_program.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/bit.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

namespace smemlint::report {
namespace {

using Scalar = Witness::Scalar;

/// It can divide, and as a stride in bytes it keeps every access aligned.
constexpr uint64_t kHarmlessInteger = 16;
constexpr uint64_t kHalfOne = 0x3c00;

std::string shape(const Dim3 &dim) {
  return llvm::formatv("dim3({}, {}, {})", dim.x, dim.y, dim.z);
}

/// For a scalar that the finding does not depend on.
uint64_t harmlessValue(const Scalar &scalar) {
  if (scalar.kind != Scalar::Kind::Float) {
    return scalar.bytes == sizeof(bool) ? 1 : kHarmlessInteger;
  }
  if (scalar.bytes == sizeof(double)) {
    return llvm::bit_cast<uint64_t>(1.0);
  }
  return scalar.bytes == sizeof(float) ? llvm::bit_cast<uint32_t>(1.0F) : kHalfOne;
}

/// Anything but a plain number is filled with 4-byte ones.
uint32_t elementBytes(const Scalar &pointer) {
  const uint32_t bytes = pointer.pointeeBytes;
  return bytes == 1 || bytes == 2 || bytes == sizeof(uint64_t) ? bytes : sizeof(uint32_t);
}

std::string initializer(const Scalar &scalar) {
  const uint64_t bits = scalar.bits.value_or(harmlessValue(scalar));
  if (scalar.kind == Scalar::Kind::Pointer && bits != 0) {
    return llvm::formatv("{}, {}, {}, {}",
                         scalar.pointsToFloats ? "kFloatBuffer" : "kIntegerBuffer",
                         scalar.parameter, scalar.offset, elementBytes(scalar));
  }
  return llvm::formatv("kValue, {}, {}, {}, {}U", scalar.parameter, scalar.offset,
                       std::min<uint32_t>(scalar.bytes, sizeof bits), bits);
}

/// What is in an unnamed namespace is found without it.
std::string spellKernel(llvm::StringRef name) {
  return llvm::join(llvm::split(name, "(anonymous namespace)::"), "");
}

} // namespace

std::string_view reproRuntime() {
  return
#include "repro_runtime.inc"
      ;
}

std::string reproProgram(const Finding &finding, const std::vector<std::string> &directives) {
  const Witness &witness = *finding.witness;
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "// Replays " << finding.rule << " at line " << finding.location.line << ".\n"
      << "#include \"" << kReproRuntimeName << "\"\n\n"
      << "namespace smemlint_repro {\n"
      << "const Launch smemlintLaunch = {\n"
      << "    " << shape(witness.grid) << ", // grid\n"
      << "    " << shape(witness.block) << ", // block\n"
      << "    " << shape(witness.cluster) << ", // cluster\n"
      << "    " << witness.dynamicBytes << "U, // dynamic bytes\n"
      << "    " << llvm::toStringRef(witness.optIn) << ", // raise the limit on them\n"
      << "    " << llvm::toStringRef(finding.rule == "pointer-escape" || finding.rule == "launch")
      << ", // search the buffers for shared addresses\n"
      << "};\n"
      << "// Kind, parameter, offset, bytes, value.\n"
      << "const Scalar smemlintArguments[] = {\n";
  for (const Scalar &scalar : witness.arguments) {
    out << "    {" << initializer(scalar) << "}, // " << scalar.name << '\n';
  }
  out << "    {kEnd}};\n"
      << "} // namespace smemlint_repro\n\n"
      << "#define main smemlintUnusedMain\n"
      << llvm::join(directives, "\n") << '\n'
      << "#undef main\n\n"
      << "int main() {\n"
      << "  return smemlint_repro::replay(&" << spellKernel(finding.kernel)
      << ", smemlint_repro::smemlintLaunch,\n"
      << "                                smemlint_repro::smemlintArguments);\n"
      << "}\n";
  return text;
}

} // namespace smemlint::report
