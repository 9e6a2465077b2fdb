#include "host/interpreter/device_facts.h"
#include "host/interpreter/interpreter.h"
#include "host/interpreter/library.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace smemlint::host {
namespace {

using program::Op;

// From the runtime's binary interface.
constexpr int64_t kMaxDynamicSharedMemorySize = 8;
constexpr int64_t kClusterDimension = 4;
constexpr int64_t kLaunchAttributeBytes = 72;
constexpr int64_t kLaunchAttributeValue = 8;
constexpr int64_t kMaxLaunchAttributes = 8;
namespace config {
constexpr int64_t kGrid = 0;
constexpr int64_t kBlock = 12;
constexpr int64_t kBytes = 24;
constexpr int64_t kAttributes = 40;
constexpr int64_t kAttributeCount = 48;
} // namespace config

constexpr unsigned kMaxPointerChoices = 4;
constexpr size_t kFirstLaunchArgument = 4;

bool isRuntimeCall(const Function &function, const Type &result) {
  return function.name.starts_with("cuda") && function.owner.empty() && result.isInteger();
}

} // namespace

std::optional<TermId> Interpreter::callLibrary(Function &function, const Invocation &invocation) {
  const Type &result = *invocation.node.type;
  const std::span<const TermId> arguments = invocation.arguments;
  if (isRuntimeCall(function, result)) {
    callRuntime(function, invocation);
    return terms_.constant(0); // cudaSuccess
  }
  if (function.owner == "vector") {
    return callVector(function, invocation);
  }
  const std::string_view name = function.name;
  if (arguments.size() == 1 && result.kind == Type::Kind::Pointer &&
      (name == "move" || name == "forward" || name == "addressof" || name == "__addressof")) {
    return arguments[0];
  }
  if (name.starts_with("getopt") && !arguments.empty() && terms_.constantOf(arguments[0]) == 1) {
    return terms_.constant(-1); // There are no options.
  }
  if (name == "malloc" || name == "calloc") {
    return terms_.object();
  }
  const std::vector<Parameter> &parameters = code_.parametersOf(function);
  if (name == "swap" && function.owner.empty() && arguments.size() == 2 &&
      parameters[0].byAddress && parameters[0].type->isInteger()) {
    const Type &type = *parameters[0].type;
    const TermId first = load(arguments[0], type);
    store(arguments[0], type, load(arguments[1], type));
    store(arguments[1], type, first);
    return kNothing;
  }
  if (!function.owner.empty() || parameters.size() != arguments.size() || parameters.empty() ||
      llvm::any_of(parameters, [](const Parameter &parameter) { return parameter.byAddress; })) {
    return std::nullopt;
  }
  Values values(arguments.begin(), arguments.end());
  for (const auto [value, parameter] : llvm::zip(values, parameters)) {
    value = numbers_.convert(value, *parameter.type,
                             result.kind == Type::Kind::Float ? result : *parameter.type);
  }
  return numbers_.function(name, result, values, *parameters[0].type);
}

/// Of a `std::vector`, only the size is kept, in place of its first member.
std::optional<TermId> Interpreter::callVector(Function &function, const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  const std::vector<Parameter> &parameters = code_.parametersOf(function);
  if (function.name == "size" && arguments.size() == 1) {
    return memory_.load(path_.heap, arguments[0], kSizeType, {invocation.node.origin});
  }
  if ((function.constructor || function.name == "resize") && arguments.size() > 1 &&
      parameters[1].type->isInteger() && !parameters[1].byAddress) {
    memory_.forget(path_.heap, arguments[0], kSizeType);
    store(arguments[0], kSizeType, arguments[1]);
    return kNothing;
  }
  return std::nullopt;
}

void Interpreter::callRuntime(Function &function, const Invocation &invocation) {
  const std::string_view name = function.name;
  const std::span<const TermId> arguments = invocation.arguments;
  if (name == "cudaFuncSetAttribute" && arguments.size() == 3) {
    if (terms_.constantOf(arguments[1]).value_or(kMaxDynamicSharedMemorySize) ==
        kMaxDynamicSharedMemorySize) {
      setAttribute(arguments[0], arguments[2]);
    }
  } else if (configuresLaunch(name)) {
    launchThroughRuntime(function, invocation);
  } else if (name.starts_with("cudaMalloc") && arguments.size() > 1 && !name.ends_with("Pitch") &&
             !name.starts_with("cudaMalloc3D")) {
    store(arguments[0], kPointerType, terms_.object());
  } else if (!name.starts_with("cudaMemcpyToSymbol")) {
    callUnknown(&function, invocation);
    queryDevice(function, invocation);
  }
}

void Interpreter::queryDevice(Function &function, const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  if (arguments.size() < 2) {
    return;
  }
  if (function.name.starts_with("cudaGetDeviceProperties")) {
    for (const Type::Leaf &leaf : code_.parametersOf(function)[0].pointee->leaves) {
      if (const std::optional<int64_t> value = deviceProperty(leaf.path, architecture_)) {
        store(terms_.add(arguments[0], leaf.offset), *leaf.type, terms_.constant(*value));
      }
    }
  } else if (function.name == "cudaDeviceGetAttribute") {
    const std::string_view path = propertyOfAttribute(terms_.constantOf(arguments[1]).value_or(0));
    if (const std::optional<int64_t> value = deviceProperty(path, architecture_)) {
      store(arguments[0], kIntType, terms_.constant(*value));
    }
  }
}

/// The limit is kept in memory at the kernel's address, so that it follows the paths.
void Interpreter::setAttribute(TermId kernel, TermId bytes) {
  if (const Term &term = terms_[kernel]; term.is(Op::Select) && ++steps_ <= limit_) {
    const auto set = [&](unsigned side) {
      setAttribute(term.operands[side], bytes);
      return kNothing;
    };
    branch(term.operands[0], [&] { return set(1); }, [&] { return set(2); });
    return;
  }
  const Function *function = terms_.functionOf(kernel);
  if (function != nullptr || (mode_ <= Mode::OtherSites && !terms_.constantOf(kernel))) {
    sightings_.optedIn.insert(function);
  }
  memory_.setInitial(kernel, {.zeroed = true});
  store(kernel, kIntType, bytes);
}

std::array<TermId, 3> Interpreter::shapeAt(TermId address, const clang::Stmt *origin) {
  const auto extent = [&](int64_t axis, std::string_view suffix) {
    return memory_.load(path_.heap, terms_.add(address, axis * kUnsignedType.bytes), kUnsignedType,
                        {.origin = origin, .suffix = suffix});
  };
  return {extent(0, ".x"), extent(1, ".y"), extent(2, ".z")};
}

void Interpreter::evaluateLaunch(const Node &node) {
  Values operands;
  for (const Node *child : node.children) {
    operands.push_back(evaluate(child));
  }
  const Sighting sighting{.site = node.origin,
                          .grid = shapeAt(operands[1], node.children[1]->origin),
                          .block = shapeAt(operands[2], node.children[2]->origin),
                          .dynamicBytes = operands[3]};
  record(operands[0], sighting, [&](uint32_t index, const Type &type) {
    const size_t at = kFirstLaunchArgument + index;
    return at >= operands.size() || operands[at] == kNothing
               ? kNothing
               : numbers_.convert(operands[at], *node.children[at]->type, type);
  });
}

Sighting Interpreter::configuration(TermId address) {
  Sighting sighting{.grid = shapeAt(terms_.add(address, config::kGrid), nullptr),
                    .block = shapeAt(terms_.add(address, config::kBlock), nullptr),
                    .dynamicBytes = load(terms_.add(address, config::kBytes), kSizeType)};
  const TermId attributes = load(terms_.add(address, config::kAttributes), kPointerType);
  const std::optional<int64_t> count =
      terms_.constantOf(load(terms_.add(address, config::kAttributeCount), kUnsignedType));
  for (int64_t index = 0;
       index < count.value_or(kMaxLaunchAttributes) && index < kMaxLaunchAttributes; ++index) {
    const TermId attribute = terms_.add(attributes, index * kLaunchAttributeBytes);
    if (terms_.constantOf(load(attribute, kIntType)) == kClusterDimension) {
      sighting.cluster = shapeAt(terms_.add(attribute, kLaunchAttributeValue), nullptr);
    }
  }
  return sighting;
}

void Interpreter::launchThroughRuntime(Function &function, const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  const bool configured = function.name.starts_with("cudaLaunchKernelEx");
  const bool packed = function.name != "cudaLaunchKernelEx";
  if (arguments.size() < (!configured ? 5 : packed ? 3 : 2)) {
    return;
  }
  Sighting sighting = configured ? configuration(arguments[0])
                                 : Sighting{.grid = shapeAt(arguments[1], nullptr),
                                            .block = shapeAt(arguments[2], nullptr),
                                            .dynamicBytes = arguments[4]};
  sighting.site = invocation.node.origin;
  record(arguments[configured ? 1 : 0], sighting, [&](uint32_t index, const Type &type) {
    if (packed) {
      const TermId entry = terms_.add(arguments[configured ? 2 : 3], index * kPointerType.bytes);
      return load(load(entry, kPointerType), type);
    }
    if (index + 2 >= arguments.size()) {
      return kNothing;
    }
    const Type &given = *code_.parametersOf(function)[index + 2].type;
    const bool converts =
        (given.kind == Type::Kind::Aggregate || type.kind == Type::Kind::Aggregate) &&
        &given != &type;
    return converts ? kNothing : numbers_.convert(load(arguments[index + 2], given), given, type);
  });
}

void Interpreter::record(TermId kernel, Sighting sighting, ArgumentReader argument) {
  if (const Term &term = terms_[kernel]; term.is(Op::Select) && ++steps_ <= limit_) {
    const auto launch = [&](unsigned side) {
      record(term.operands[side], sighting, argument);
      return kNothing;
    };
    branch(term.operands[0], [&] { return launch(1); }, [&] { return launch(2); });
    return;
  }
  Function *function = terms_.functionOf(kernel);
  if (function == nullptr || !function->kernel || !path_.live) {
    return;
  }
  sighting.reached = mode_ == Mode::Faithful || mode_ == Mode::OtherSites;
  addArguments(sighting, *function, argument);
  if (const auto known = sightings_.launches.find(function);
      known != sightings_.launches.end() && !addsTo(known->second, sighting)) {
    return;
  }
  for (const Frame &frame : llvm::reverse(frames_)) {
    if (frame.call != nullptr) {
      sighting.callers.push_back(frame.call);
    }
  }
  sighting.outerCaller = outerCaller_;
  for (const Path::Guard &guard : path_.guards) {
    sighting.guards.push_back(guard.condition);
  }
  sighting.optInBytes = memory_.hasInitial(kernel) ? load(kernel, kIntType) : kNothing;
  sighting.run = runs_;
  sightings_.add(*function, std::move(sighting));
}

bool Interpreter::addsTo(const std::vector<Sighting> &known, const Sighting &sighting) const {
  if (summarising_ || (known.front().reached && !sighting.reached)) {
    return false;
  }
  return mode_ != Mode::OtherSites || llvm::none_of(known, [&](const Sighting &other) {
           return other.site == sighting.site && other.run != runs_;
         });
}

void Interpreter::addArguments(Sighting &sighting, Function &kernel, ArgumentReader argument) {
  uint32_t index = 0;
  const auto add = [&](uint32_t offset, const Type &type, TermId value) {
    const bool pointer = type.kind == Type::Kind::Pointer;
    if (type.kind == Type::Kind::Float) {
      const auto real = std::bit_cast<double>(terms_[value].value);
      const int64_t bits = type.bytes == sizeof(float)
                               ? std::bit_cast<uint32_t>(static_cast<float>(real))
                               : terms_[value].value;
      value = terms_[value].kind == Term::Kind::Real ? terms_.constant(bits) : kNothing;
    }
    if (pointer && terms_.isAddress(value)) {
      memory_.forget(path_.heap, value, kVoidType); // The kernel may write managed memory.
    }
    if (value != kNothing && (pointer || type.isInteger() || type.kind == Type::Kind::Float)) {
      sighting.arguments.push_back(
          {index, offset, type.bytes, pointer ? isNonNull(value, 0) : value, pointer});
    }
  };
  for (const Parameter &parameter : code_.parametersOf(kernel)) {
    const Type &type = *parameter.type;
    const bool reference = parameter.byAddress && type.kind != Type::Kind::Aggregate;
    const TermId value = reference ? kNothing : argument(index, type);
    add(0, type, value);
    for (const Type::Leaf &leaf : type.leaves) {
      if (value != kNothing) {
        const Source source{.name = parameter.name, .suffix = leaf.path};
        add(leaf.offset, *leaf.type,
            memory_.load(path_.heap, terms_.add(value, leaf.offset), *leaf.type, source));
      }
    }
    ++index;
  }
}

TermId Interpreter::isNonNull(TermId pointer, unsigned depth) {
  const TermId root = terms_.root(pointer);
  const Term &term = terms_[root];
  if (!term.is(Op::Select) || depth == kMaxPointerChoices) {
    return terms_.truth(root == kNothing ? numbers_.fresh(kPointerType) : root);
  }
  const TermId first = isNonNull(term.operands[1], depth + 1);
  return terms_.select(term.operands[0], first, isNonNull(term.operands[2], depth + 1));
}

} // namespace smemlint::host
