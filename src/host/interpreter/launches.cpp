#include "host/interpreter/interpreter.h"

#include <llvm/ADT/STLExtras.h>

#include <bit>

namespace smemlint::host {
namespace {

using program::Op;

// From the binary interface, in which the runtime and the driver agree.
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
namespace graph {
constexpr int64_t kKernelInNode = 16;
constexpr int64_t kGrid = 8;
constexpr int64_t kBlock = 20;
constexpr int64_t kBytes = 32;
constexpr int64_t kArguments = 40;
} // namespace graph

constexpr size_t kFirstLaunchArgument = 4;
/// A variable with more scalars is a table of data.
constexpr size_t kMaxVariableScalars = 256;

} // namespace

std::array<TermId, 3> Interpreter::shapeAt(TermId address, const clang::Stmt *origin) {
  const auto extent = [&](int64_t axis, std::string_view suffix) {
    return memory_.load(path_.heap, terms_.add(address, axis * kUnsignedType.bytes), kUnsignedType,
                        {.expression = origin, .suffix = suffix});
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

Sighting Interpreter::configuration(TermId address, const clang::Stmt *site) {
  Sighting sighting{.site = site,
                    .grid = shapeAt(terms_.add(address, config::kGrid), nullptr),
                    .block = shapeAt(terms_.add(address, config::kBlock), nullptr)};
  const TermId attributes = load(terms_.add(address, config::kAttributes), kPointerType);
  const TermId count = load(terms_.add(address, config::kAttributeCount), kUnsignedType);
  for (int64_t index = 0; index < kMaxLaunchAttributes; ++index) {
    const TermId attribute = terms_.add(attributes, index * kLaunchAttributeBytes);
    const TermId listed = terms_.apply(Op::SLt, terms_.constant(index), count);
    const TermId id = terms_.select(listed, load(attribute, kIntType), terms_.constant(0));
    const TermId setsCluster = terms_.apply(Op::Eq, id, terms_.constant(kClusterDimension));
    if (terms_.anyChoice(id, [&](TermId choice) { return !terms_.constantOf(choice); })) {
      sighting.unknownAttributes = true;
    } else if (terms_.constantOf(setsCluster) != 0) {
      const auto shape = shapeAt(terms_.add(attribute, kLaunchAttributeValue), nullptr);
      for (const auto [extent, given] : llvm::zip(sighting.cluster, shape)) {
        extent =
            terms_.select(setsCluster, given, extent != kNothing ? extent : terms_.constant(1));
      }
    }
  }
  return sighting;
}

void Interpreter::launchThroughRuntime(Function &function, const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  const clang::Stmt *site = invocation.node.origin;
  if (function.api == Api::Launch) {
    recordPacked(arguments[0],
                 {.site = site,
                  .grid = shapeAt(arguments[1], nullptr),
                  .block = shapeAt(arguments[2], nullptr),
                  .dynamicBytes = arguments[4]},
                 arguments[3]);
  } else if (function.api == Api::DriverLaunch) {
    recordPacked(arguments[0],
                 {.site = site,
                  .grid = {arguments[1], arguments[2], arguments[3]},
                  .block = {arguments[4], arguments[5], arguments[6]},
                  .dynamicBytes = arguments[7]},
                 arguments[9]);
  } else if (function.api == Api::KernelNode) {
    launchAsNode(arguments.back(), site);
  } else if (function.api == Api::GraphNode) {
    if (terms_.constantOf(load(arguments.back(), kIntType)).value_or(0) == 0) {
      launchAsNode(terms_.add(arguments.back(), graph::kKernelInNode), site);
    }
  } else {
    const bool runtime = function.name.starts_with("cuda");
    Sighting sighting = configuration(arguments[0], site);
    sighting.dynamicBytes =
        load(terms_.add(arguments[0], config::kBytes), runtime ? kSizeType : kUnsignedType);
    if (function.api == Api::ConfiguredLaunch) {
      recordPacked(arguments[1], sighting, arguments[2]);
      return;
    }
    record(arguments[1], sighting, [&](uint32_t index, const Type &type) {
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
}

void Interpreter::launchAsNode(TermId parameters, const clang::Stmt *site) {
  recordPacked(load(parameters, kPointerType),
               {.site = site,
                .grid = shapeAt(terms_.add(parameters, graph::kGrid), nullptr),
                .block = shapeAt(terms_.add(parameters, graph::kBlock), nullptr),
                .dynamicBytes = load(terms_.add(parameters, graph::kBytes), kUnsignedType),
                .deferred = true},
               load(terms_.add(parameters, graph::kArguments), kPointerType));
}

void Interpreter::recordPacked(TermId kernel, const Sighting &sighting, TermId arguments) {
  record(kernel, sighting, [&](uint32_t index, const Type &type) {
    const TermId entry = terms_.add(arguments, int64_t{index} * kPointerType.bytes);
    return load(load(entry, kPointerType), type);
  });
}

void Interpreter::record(TermId kernel, const Sighting &sighting, ArgumentReader argument) {
  forEachChoice(kernel, [&](TermId choice) {
    Function *function = terms_.functionOf(choice);
    if (function != nullptr && function->kernel) {
      record(*function, sighting, argument);
    } else if (entry_->mode == Mode::Faithful && !terms_.constantOf(choice) && !isInput(choice)) {
      sightings_.gaps.push_back({Gap::Kind::UnknownKernel, nullptr, sighting.site});
    }
    return kNothing;
  });
  forgetWhatKernelsWrite();
}

void Interpreter::record(Function &kernel, Sighting sighting, ArgumentReader argument) {
  sighting.kernel = &kernel;
  sighting.entryPoint = &entry_->function;
  sighting.reached = entry_->mode == Mode::Faithful;
  sighting.guards = path_.guards;
  const TermId attributes = terms_.function(kernel);
  sighting.optInBytes =
      memory_.hasInitial(attributes) ? load(attributes, kIntType) : terms_.constant(kNoOptIn);
  for (const Frame &frame : llvm::reverse(frames_)) {
    if (frame.call != nullptr) {
      sighting.callers.push_back(frame.call);
    }
  }
  if (entry_->call != nullptr) {
    sighting.outerCaller = entry_->call->location;
  }
  uint32_t index = 0;
  for (const Parameter &parameter : code_.parametersOf(kernel)) {
    const Type &type = *parameter.type;
    if (!parameter.byAddress || type.kind == Type::Kind::Aggregate) {
      addScalars(sighting, {.parameter = index, .type = &type, .value = argument(index, type)});
    }
    ++index;
  }
  for (Global *variable : deviceVariables_) {
    const TermId address = terms_.global(*variable);
    const size_t written = memory_.contentsOf(path_.heap, address).cells.size();
    if (!sighting.deferred && written != 0 && written <= kMaxVariableScalars) {
      const Type &type = *variable->type;
      addScalars(sighting, {.variable = variable, .type = &type, .value = load(address, type)});
    }
  }
  sightings_.launches.push_back(std::move(sighting));
}

/// Adds a scalar, or the scalars of the aggregate at the address `whole.value`.
void Interpreter::addScalars(Sighting &sighting, Scalar whole) {
  const Type &type = *whole.type;
  if (whole.value == kNothing || type.kind == Type::Kind::Void) {
    return;
  }
  if (type.kind == Type::Kind::Aggregate) {
    for (const Cell &cell : memory_.scalarsOf(path_.heap, whole.value, type, {})) {
      addScalars(sighting, {whole.variable, whole.parameter, static_cast<uint32_t>(cell.offset),
                            cell.type, cell.value});
    }
    return;
  }
  if (type.kind == Type::Kind::Float) {
    const std::optional<double> real = terms_.realOf(whole.value);
    if (!real) {
      return;
    }
    whole.value = terms_.constant(type.bytes == sizeof(float)
                                      ? std::bit_cast<uint32_t>(static_cast<float>(*real))
                                      : std::bit_cast<int64_t>(*real));
  } else if (type.kind == Type::Kind::Pointer) {
    // The kernel may write managed memory.
    for (const TermId object : memory_.objectsOf(whole.value)) {
      if (!memory_.contentsOf(path_.heap, object).cells.empty()) {
        memory_.forget(path_.heap, object, kVoidType);
      }
    }
    whole.value = isNonNull(whole.value);
  }
  sighting.scalars.push_back(whole);
}

void Interpreter::forgetWhatKernelsWrite() {
  for (Global *variable : deviceVariables_) {
    if (variable->kernelsWrite) {
      memory_.forget(path_.heap, terms_.global(*variable), kVoidType);
    }
  }
}

TermId Interpreter::isNonNull(TermId pointer) {
  return terms_.mapChoices(terms_.root(pointer), [&](TermId choice) {
    const TermId root = terms_.root(choice);
    return terms_.truth(root == kNothing ? numbers_.fresh(kPointerType) : root);
  });
}

} // namespace smemlint::host
