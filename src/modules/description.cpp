#include "modules/description.h"

#include "smemlint/program/targets.h"
#include "smemlint/support/json_nesting.h"
#include "smemlint/symbolic/expressions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <nlohmann/json.hpp>

#include <bit>
#include <stdexcept>

namespace smemlint::modules {
namespace {

using Json = nlohmann::json;

constexpr int64_t kVersion = 1;
constexpr int64_t kLargest = INT32_MAX;
constexpr size_t kMostDimensions = 32;

struct BadField : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A JSON value that knows its own name, such as `kernels[0].launches[1].block`.
class Field {
public:
  Field(const Json &value, std::string name) : value_(&value), name_(std::move(name)) {}

  [[noreturn]] void fail(const std::string &problem) const {
    throw BadField((name_.empty() ? "the file" : "'" + name_ + "'") + " " + problem);
  }

  /// Requires an object that has no other keys.
  void allow(std::initializer_list<llvm::StringRef> keys) const {
    for (const auto &member : object().items()) {
      if (!llvm::is_contained(keys, member.key())) {
        child(member.value(), member.key())
            .fail("is not a known field; here there are " + llvm::join(keys, ", "));
      }
    }
  }

  [[nodiscard]] std::optional<Field> find(const std::string &key) const {
    const auto found = object().find(key);
    return found == value_->end() ? std::nullopt : std::optional(child(*found, key));
  }

  Field operator[](const std::string &key) const {
    const std::optional<Field> found = find(key);
    if (!found) {
      child(*value_, key).fail("is missing");
    }
    return *found;
  }

  [[nodiscard]] std::vector<Field> items() const {
    require(value_->is_array(), "a list");
    std::vector<Field> fields;
    for (const Json &item : *value_) {
      fields.emplace_back(item, name_ + "[" + std::to_string(fields.size()) + "]");
    }
    return fields;
  }

  [[nodiscard]] std::vector<Field> itemsOf(const std::string &key) const {
    return find(key) ? (*this)[key].items() : std::vector<Field>{};
  }

  /// A single value stands for the list of it.
  [[nodiscard]] std::vector<Field> oneOrMore() const {
    require(!value_->is_array() || !value_->empty(), "one value, or a list that is not empty");
    return value_->is_array() ? items() : std::vector{*this};
  }

  [[nodiscard]] std::string text() const {
    require(value_->is_string() && !value_->get_ref<const std::string &>().empty(),
            "a string that is not empty");
    return value_->get<std::string>();
  }

  [[nodiscard]] std::string textOf(const std::string &key) const {
    return find(key) ? (*this)[key].text() : "";
  }

  [[nodiscard]] int64_t integer(int64_t min, uint64_t max) const {
    const bool fits =
        value_->is_number_unsigned()
            ? value_->get<uint64_t>() <= max && std::cmp_greater_equal(value_->get<uint64_t>(), min)
            : value_->is_number_integer() && value_->get<int64_t>() >= min;
    require(fits, "an integer from " + std::to_string(min) + " to " + std::to_string(max));
    return value_->get<int64_t>();
  }

  [[nodiscard]] int64_t countOf(const std::string &key) const {
    return find(key) ? (*this)[key].integer(0, kLargest) : 0;
  }

  [[nodiscard]] double number() const {
    require(value_->is_number(), "a number");
    return value_->get<double>();
  }

  template <typename Value>
  [[nodiscard]] Value oneOf(std::initializer_list<std::pair<llvm::StringRef, Value>> names) const {
    for (const auto &[name, value] : names) {
      if (name == text()) {
        return value;
      }
    }
    fail("must be one of " + llvm::join(llvm::make_first_range(names), ", "));
  }

private:
  void require(bool holds, const std::string &what) const {
    if (!holds) {
      fail("must be " + what);
    }
  }

  [[nodiscard]] const Json &object() const {
    require(value_->is_object(), "an object");
    return *value_;
  }

  [[nodiscard]] Field child(const Json &value, const std::string &key) const {
    return {value, name_.empty() ? key : name_ + "." + key};
  }

  const Json *value_;
  std::string name_;
};

struct Scalar {
  enum class Kind : uint8_t { Integer, Float, Pointer, TensorMap };
  Kind kind = Kind::Integer;
  uint32_t bytes = 0; ///< 0 for as many as the parameter has.
};

int64_t readBits(const Field &value, Scalar type) {
  if (type.kind == Scalar::Kind::Float) {
    return type.bytes == sizeof(float) ? std::bit_cast<uint32_t>(static_cast<float>(value.number()))
                                       : std::bit_cast<int64_t>(value.number());
  }
  const unsigned bits = type.bytes == 0 ? 64 : type.bytes * 8;
  const int64_t integer = value.integer(llvm::minIntN(bits), llvm::maxUIntN(bits));
  return type.kind == Scalar::Kind::Pointer ? static_cast<int64_t>(integer != 0) : integer;
}

void readArgument(const Field &field, symbolic::Launch &launch) {
  using enum Scalar::Kind;
  field.allow({"parameter", "offset", "type", "value"});
  const Scalar type = !field.find("type")
                          ? Scalar{}
                          : field["type"].oneOf<Scalar>({{"i8", {Integer, 1}},
                                                         {"i16", {Integer, 2}},
                                                         {"i32", {Integer, 4}},
                                                         {"i64", {Integer, 8}},
                                                         {"f32", {Float, 4}},
                                                         {"f64", {Float, 8}},
                                                         {"pointer", {Pointer, 8}},
                                                         {"tensorMap", {TensorMap, 4}}});
  const auto parameter = static_cast<uint32_t>(field["parameter"].integer(0, kLargest));
  const auto offset = static_cast<uint32_t>(field.countOf("offset"));
  const symbolic::ExprId value = symbolic::addConstant(launch, readBits(field["value"], type));
  if (type.kind == TensorMap) {
    launch.tensorMaps.push_back({parameter, offset, value});
  } else {
    launch.arguments.push_back({parameter, offset, type.bytes, value, type.kind == Pointer});
  }
}

Dim3 readShape(const Field &field) {
  const std::vector<Field> extents = field.oneOrMore();
  if (extents.size() > 3) {
    field.fail("must have at most 3 extents");
  }
  const auto extent = [&](size_t axis) -> uint32_t {
    return axis < extents.size() ? extents[axis].integer(1, kLargest) : 1;
  };
  return {extent(0), extent(1), extent(2)};
}

std::array<symbolic::ExprId, 3> addShape(symbolic::Launch &launch, Dim3 shape) {
  return {symbolic::addConstant(launch, shape.x), symbolic::addConstant(launch, shape.y),
          symbolic::addConstant(launch, shape.z)};
}

class Reader {
public:
  explicit Reader(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] Description read(const Field &file) const {
    using enum program::Language;
    if (const int64_t version = file["version"].integer(1, kLargest); version != kVersion) {
      file["version"].fail("is " + std::to_string(version) + ", but this smemlint reads only " +
                           std::to_string(kVersion));
    }
    file.allow({"version", "language", "module", "source", "flags", "architecture", "libraries",
                "arrays", "kernels"});
    Description description{
        .language = file["language"].oneOf<program::Language>(
            {{"cuda", Cuda}, {"fortran", Fortran}, {"julia", Julia}, {"python", Python}}),
        .architecture = file.textOf("architecture")};
    if (!description.architecture.empty() &&
        !llvm::Regex("^sm_[0-9]{2,3}[af]?$").match(description.architecture)) {
      file["architecture"].fail("must be like sm_90");
    }
    readCode(file, description);
    for (const Field &folder : file.itemsOf("libraries")) {
      description.libraries.push_back(readPath(folder));
    }
    for (const Field &array : file.itemsOf("arrays")) {
      description.arrays.push_back(readArray(array));
    }
    for (const Field &kernel : file["kernels"].items()) {
      description.kernels.push_back(readKernel(kernel));
    }
    return description;
  }

private:
  [[nodiscard]] std::string readPath(const Field &field) const {
    llvm::SmallString<256> path(field.text());
    llvm::sys::path::make_absolute(llvm::sys::path::parent_path(path_), path);
    llvm::sys::path::remove_dots(path, true);
    return std::string(path);
  }

  void readCode(const Field &file, Description &description) const {
    if (file.find("module").has_value() == file.find("source").has_value()) {
      file.fail("must have either 'module' or 'source'");
    }
    if (const std::optional<Field> modules = file.find("module")) {
      if (file.find("flags")) {
        file["flags"].fail("goes with 'source', not with 'module'");
      }
      for (const Field &module : modules->oneOrMore()) {
        description.modules.push_back(readPath(module));
      }
      return;
    }
    if (description.language != program::Language::Cuda) {
      file["language"].fail("must be cuda where there is a 'source'");
    }
    description.source = readPath(file["source"]);
    for (const Field &flag : file.itemsOf("flags")) {
      description.flags.push_back(flag.text());
    }
  }

  static ArrayDescription readArray(const Field &field) {
    field.allow({"symbol", "name", "element", "shape"});
    ArrayDescription array{field["symbol"].text(), field.textOf("name"), field.textOf("element")};
    for (const Field &extent : field.itemsOf("shape")) {
      array.shape.push_back(extent.integer(1, kLargest));
    }
    if (array.shape.size() > kMostDimensions) {
      field["shape"].fail("must have at most " + std::to_string(kMostDimensions) + " extents");
    }
    return array;
  }

  [[nodiscard]] KernelDescription readKernel(const Field &field) const {
    field.allow({"symbol", "name", "parameters", "launches"});
    KernelDescription kernel{field["symbol"].text(), field.textOf("name")};
    for (const Field &parameter : field.itemsOf("parameters")) {
      parameter.allow({"name", "bytes"});
      kernel.parameters.push_back(
          {parameter["name"].text(), static_cast<uint64_t>(parameter.countOf("bytes"))});
    }
    for (const Field &launch : field.itemsOf("launches")) {
      kernel.launches.push_back(readLaunch(launch));
    }
    return kernel;
  }

  [[nodiscard]] symbolic::Launch readLaunch(const Field &field) const {
    field.allow(
        {"grid", "block", "cluster", "sharedBytes", "optInBytes", "arguments", "file", "line"});
    symbolic::Launch launch;
    launch.stated = true;
    launch.location = {path_, 1};
    if (field.find("file") || field.find("line")) {
      launch.location = {readPath(field["file"]),
                         static_cast<unsigned>(field["line"].integer(1, kLargest))};
    }
    const Dim3 block = readShape(field["block"]);
    if (std::max({block.x, block.y, block.z}) > program::kMostThreads ||
        block.volume() > program::kMostThreads) {
      field["block"].fail("must have at most " + std::to_string(program::kMostThreads) +
                          " threads");
    }
    launch.grid = addShape(launch, readShape(field["grid"]));
    launch.block = addShape(launch, block);
    if (const std::optional<Field> cluster = field.find("cluster")) {
      launch.cluster = addShape(launch, readShape(*cluster));
    }
    launch.dynamicBytes = symbolic::addConstant(launch, field.countOf("sharedBytes"));
    if (field.find("optInBytes")) {
      launch.optInBytes = symbolic::addConstant(launch, field.countOf("optInBytes"));
    }
    for (const Field &argument : field.itemsOf("arguments")) {
      readArgument(argument, launch);
    }
    return launch;
  }

  std::string path_;
};

} // namespace

llvm::Expected<Description> parseDescription(std::string_view text, const std::string &path) {
  if (llvm::Error error = checkJsonNesting(text)) {
    return error;
  }
  try {
    return Reader(path).read(Field(Json::parse(text), ""));
  } catch (const Json::exception &error) {
    return llvm::createStringError("not valid JSON: " +
                                   llvm::StringRef(error.what()).split("] ").second);
  } catch (const BadField &error) {
    return llvm::createStringError(llvm::Twine(error.what()));
  }
}

} // namespace smemlint::modules
