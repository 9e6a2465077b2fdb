#include "report/repro_program.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/bit.h>
#include <llvm/Demangle/Demangle.h>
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
std::string spellName(llvm::StringRef name) {
  return llvm::join(llvm::split(name, "(anonymous namespace)::"), "");
}

/// Whether the name of a symbol can be written outside any function. Those of lambdas, local types
/// and local variables, and of instances for them, hold a function's.
bool isNamedAtFileScope(const std::string &symbol) {
  const std::string name = spellName(llvm::demangle(symbol));
  return llvm::none_of(std::array{")::", " const::", "main::", "'lambda", "$_"},
                       [&](const char *sign) { return llvm::StringRef(name).contains(sign); });
}

std::vector<Witness::Variable> settableVariables(const Witness &witness) {
  std::vector<Witness::Variable> variables;
  llvm::copy_if(witness.variables, std::back_inserter(variables), [](const auto &variable) {
    return !variable.scalars.empty() && isNamedAtFileScope(variable.symbol);
  });
  return variables;
}

void writeLaunch(llvm::raw_ostream &out, const Finding &finding) {
  const Witness &witness = *finding.witness;
  out << "const Launch smemlintLaunch = {\n"
      << "    " << shape(witness.grid) << ", // grid\n"
      << "    " << shape(witness.block) << ", // block\n"
      << "    " << shape(witness.cluster) << ", // cluster\n"
      << "    " << witness.dynamicBytes << "U, // dynamic bytes\n"
      << "    " << llvm::toStringRef(witness.optIn) << ", // raise the limit on them\n"
      << "    " << llvm::toStringRef(finding.rule == "pointer-escape" || finding.rule == "launch")
      << ", // search the buffers for shared addresses\n"
      << "};\n";
}

void writeScalars(llvm::raw_ostream &out, const std::vector<Scalar> &scalars,
                  const std::vector<Witness::TensorMap> &maps) {
  out << "// Kind, parameter, offset, bytes, value.\n"
      << "const Scalar smemlintScalars[] = {\n";
  for (const Scalar &scalar : scalars) {
    out << "    {" << initializer(scalar) << "}, // " << scalar.name << '\n';
  }
  for (const Witness::TensorMap &map : maps) {
    out << llvm::formatv("    {{kTensorMap, {}, {}, {}, {}U},\n", map.parameter, map.offset,
                         map.rank, map.boxBytes);
  }
  out << "    {kEnd}};\n";
}

/// Of a pointer in a buffer, the run knows only whether it is null.
bool isSetPointer(const Scalar &buffer, const Witness::Datum &datum) {
  return datum.bits != 0 && buffer.pointeeBytes != 0 &&
         llvm::is_contained(buffer.pointeePointers, datum.offset % buffer.pointeeBytes);
}

void writeData(llvm::raw_ostream &out, const std::vector<Scalar> &scalars) {
  out << "// Bytes, the pointer's parameter and offset, offset from it, count, value, stride.\n"
      << "const Datum smemlintData[] = {\n";
  for (const Scalar &buffer : scalars) {
    const auto write = [&](const Witness::Datum &datum, uint32_t pointerStride) {
      out << llvm::formatv("    {{{}, {}, {}, {}, {}, {}U, {}}, // in {}\n", datum.bytes,
                           buffer.parameter, buffer.offset, datum.offset, datum.count, datum.bits,
                           pointerStride, buffer.name);
    };
    for (const uint32_t offset : buffer.pointeePointers) {
      write({offset, sizeof(uint64_t)}, buffer.pointeeBytes);
    }
    for (const Witness::Datum &datum : buffer.data) {
      if (!isSetPointer(buffer, datum)) {
        write(datum, 0);
      }
    }
  }
  out << "    {0}};\n";
}

/// Where the name is overloaded, the first function drops out.
void writeReplay(llvm::raw_ostream &out, const Finding &finding) {
  const std::string &symbol = finding.witness->symbol;
  if (isNamedAtFileScope(symbol)) {
    const std::string call = "smemlint_repro::replay(&" + spellName(finding.kernel) + ", witness)";
    out << "template <typename Witness>\n"
        << "auto smemlintReplay(const Witness &witness, int)\n"
        << "    -> decltype(" << call << ") {\n"
        << "  return " << call << ";\n"
        << "}\n\n";
  }
  out << "int smemlintReplay(const smemlint_repro::Witness &witness, long) {\n"
      << "  return smemlint_repro::replaySymbol(\"" << symbol << "\", witness);\n"
      << "}\n\n";
}

void writeMain(llvm::raw_ostream &out, const std::vector<Witness::Variable> &variables) {
  out << "int main() {\n"
      << "  const smemlint_repro::Variable smemlintVariables[] = {\n";
  for (const Witness::Variable &variable : variables) {
    out << "      {(const void *)&" << spellName(llvm::demangle(variable.symbol)) << ", "
        << variable.scalars.front().parameter << "},\n";
  }
  out << "      {nullptr}};\n"
      << "  const smemlint_repro::Witness smemlintWitness = {\n"
      << "      smemlint_repro::smemlintLaunch, smemlint_repro::smemlintScalars,\n"
      << "      smemlint_repro::smemlintData, smemlintVariables};\n"
      << "  return smemlintReplay(smemlintWitness, 0);\n"
      << "}\n";
}

} // namespace

std::string_view reproRuntime() {
  return
#include "repro_runtime.inc"
      ;
}

std::string reproProgram(const Finding &finding, const std::vector<std::string> &directives) {
  const Witness &witness = *finding.witness;
  const std::vector<Witness::Variable> variables = settableVariables(witness);
  std::vector<Scalar> scalars = witness.arguments;
  for (const Witness::Variable &variable : variables) {
    llvm::append_range(scalars, variable.scalars);
  }

  std::string text;
  llvm::raw_string_ostream out(text);
  out << "// Replays " << finding.rule << " at line " << finding.location.line << ".\n"
      << "#include \"" << kReproRuntimeName << "\"\n\n"
      << "namespace smemlint_repro {\n";
  writeLaunch(out, finding);
  writeScalars(out, scalars, witness.tensorMaps);
  writeData(out, scalars);
  out << "} // namespace smemlint_repro\n\n"
      << "#define main smemlintUnusedMain\n"
      << llvm::join(directives, "\n") << '\n'
      << "#undef main\n\n";
  writeReplay(out, finding);
  writeMain(out, variables);
  return text;
}

} // namespace smemlint::report
