#include "report/witness_json.h"

#include "report/json_stream.h"
#include "report/names.h"
#include "smemlint/report/formats.h"

namespace smemlint {
namespace {

using llvm::json::ObjectMapper;
using llvm::json::Path;
using llvm::json::Value;

constexpr std::array<std::string_view, 3> kKindNames{"integer", "float", "pointer"};
constexpr std::array<std::string_view, 7> kEffectNames{
    "none", "race", "overrun", "misalignment", "unwrittenRead", "divergence", "refusal"};

template <typename Enum, size_t Size>
bool readName(const Value &value, Enum &out, const std::array<std::string_view, Size> &names,
              Path path) {
  const std::optional<Enum> known = report::named<Enum>(value.getAsString().value_or(""), names);
  if (!known) {
    path.report("unknown name");
  }
  out = known.value_or(out);
  return known.has_value();
}

} // namespace

// ObjectMapper finds these through the namespace of their types.

static bool fromJSON(const Value &value, Witness::Scalar::Kind &out, Path path) {
  return readName(value, out, kKindNames, path);
}

static bool fromJSON(const Value &value, Witness::Effect &out, Path path) {
  return readName(value, out, kEffectNames, path);
}

static bool fromJSON(const Value &value, Dim3 &out, Path path) {
  std::vector<unsigned> numbers;
  if (!llvm::json::fromJSON(value, numbers, path) || numbers.size() != 3) {
    path.report("expected three numbers");
    return false;
  }
  out = {numbers[0], numbers[1], numbers[2]};
  return true;
}

static bool fromJSON(const Value &value, Witness::Datum &out, Path path) {
  ObjectMapper object(value, path);
  return object && object.map("offset", out.offset) && object.map("bytes", out.bytes) &&
         object.map("count", out.count) && object.map("bits", out.bits);
}

static bool fromJSON(const Value &value, Witness::Scalar &out, Path path) {
  ObjectMapper object(value, path);
  return object && object.map("name", out.name) && object.map("parameter", out.parameter) &&
         object.map("offset", out.offset) && object.map("bytes", out.bytes) &&
         object.map("kind", out.kind) && object.map("bits", out.bits) &&
         object.mapOptional("pointeeBytes", out.pointeeBytes) &&
         object.mapOptional("pointsToFloats", out.pointsToFloats) &&
         object.mapOptional("pointeePointers", out.pointeePointers) &&
         object.mapOptional("data", out.data);
}

static bool fromJSON(const Value &value, Witness::Variable &out, Path path) {
  ObjectMapper object(value, path);
  return object && object.map("symbol", out.symbol) && object.map("scalars", out.scalars);
}

static bool fromJSON(const Value &value, Witness::TensorMap &out, Path path) {
  ObjectMapper object(value, path);
  return object && object.map("parameter", out.parameter) && object.map("offset", out.offset) &&
         object.map("rank", out.rank) && object.map("boxBytes", out.boxBytes);
}

namespace report {
namespace {

void writeTriple(JsonStream &json, const Dim3 &triple) {
  json.rawValue([&](llvm::raw_ostream &out) {
    out << '[' << triple.x << ", " << triple.y << ", " << triple.z << ']';
  });
}

void writeTriple(JsonStream &json, llvm::StringRef key, const Dim3 &triple) {
  json.attributeBegin(key);
  writeTriple(json, triple);
  json.attributeEnd();
}

void writePointee(JsonStream &json, const Witness::Scalar &pointer) {
  json.attribute("pointeeBytes", pointer.pointeeBytes);
  json.attribute("pointsToFloats", pointer.pointsToFloats);
  if (!pointer.pointeePointers.empty()) {
    json.attribute("pointeePointers", llvm::json::Array(pointer.pointeePointers));
  }
  if (!pointer.data.empty()) {
    json.objects("data", pointer.data, [&](const Witness::Datum &datum) {
      json.attribute("offset", datum.offset);
      json.attribute("bytes", datum.bytes);
      json.attribute("count", datum.count);
      json.attribute("bits", datum.bits);
    });
  }
}

void writeScalars(JsonStream &json, llvm::StringRef key,
                  const std::vector<Witness::Scalar> &scalars) {
  json.objects(key, scalars, [&](const Witness::Scalar &scalar) {
    json.text("name", scalar.name);
    json.attribute("parameter", scalar.parameter);
    json.attribute("offset", scalar.offset);
    json.attribute("bytes", scalar.bytes);
    json.text("kind", spell(scalar.kind, kKindNames));
    if (scalar.bits) {
      json.attribute("bits", *scalar.bits);
    }
    if (scalar.kind == Witness::Scalar::Kind::Pointer) {
      writePointee(json, scalar);
    }
  });
}

void writeInputs(JsonStream &json, const Witness &witness) {
  writeScalars(json, "arguments", witness.arguments);
  if (!witness.variables.empty()) {
    json.objects("variables", witness.variables, [&](const Witness::Variable &variable) {
      json.text("symbol", variable.symbol);
      writeScalars(json, "scalars", variable.scalars);
    });
  }
  if (!witness.tensorMaps.empty()) {
    json.objects("tensorMaps", witness.tensorMaps, [&](const Witness::TensorMap &map) {
      json.attribute("parameter", map.parameter);
      json.attribute("offset", map.offset);
      json.attribute("rank", map.rank);
      json.attribute("boxBytes", map.boxBytes);
    });
  }
}

} // namespace

void writeWitness(JsonStream &json, const Witness &witness, const std::string &root) {
  json.attributeObject("witness", [&] {
    writeTriple(json, "grid", witness.grid);
    writeTriple(json, "block", witness.block);
    writeTriple(json, "cluster", witness.cluster);
    writeTriple(json, "blockIndex", witness.blockIndex);
    json.attribute("dynamicBytes", witness.dynamicBytes);
    json.attribute("optIn", witness.optIn);
    json.attribute("mayNotEnd", witness.mayNotEnd);
    json.attributeArray("threads", [&] {
      for (const Dim3 &thread : witness.threads) {
        writeTriple(json, thread);
      }
    });
    if (witness.byteOffset) {
      json.attribute("byteOffset", *witness.byteOffset);
    }
    writeInputs(json, witness);
    json.text("unit", displayPath(witness.unit, root));
    json.text("symbol", witness.symbol);
    json.text("effect", spell(witness.effect, kEffectNames));
    json.objects("places", witness.places, [&](const SourceLocation &place) {
      json.text("file", displayPath(place.file, root));
      json.attribute("line", place.line);
      json.attribute("column", place.column);
    });
  });
}

bool readWitness(const Value &value, Witness &witness, Path path) {
  ObjectMapper object(value, path);
  return object && object.map("block", witness.block) && object.mapOptional("grid", witness.grid) &&
         object.mapOptional("cluster", witness.cluster) &&
         object.mapOptional("blockIndex", witness.blockIndex) &&
         object.mapOptional("dynamicBytes", witness.dynamicBytes) &&
         object.mapOptional("optIn", witness.optIn) &&
         object.mapOptional("mayNotEnd", witness.mayNotEnd) &&
         object.mapOptional("threads", witness.threads) &&
         object.map("byteOffset", witness.byteOffset) &&
         object.mapOptional("arguments", witness.arguments) &&
         object.mapOptional("unit", witness.unit) && object.mapOptional("symbol", witness.symbol) &&
         object.mapOptional("variables", witness.variables) &&
         object.mapOptional("tensorMaps", witness.tensorMaps) &&
         object.mapOptional("effect", witness.effect);
}

} // namespace report
} // namespace smemlint
