#include "host/interpreter/interpreter.h"

#include <llvm/ADT/STLExtras.h>

namespace smemlint::host {
namespace {

using program::Op;

// From the binary interface of the runtime and the driver.
constexpr int64_t kMaxDynamicSharedMemorySize = 8;
constexpr int64_t kMaxRank = 5;
/// By CUtensorMapDataType. Packed types that are padded take a byte for each element.
constexpr std::array<int64_t, 16> kElementBits{8,  16, 32, 32, 64, 64, 16, 32,
                                               64, 16, 32, 32, 32, 4,  8,  8};
constexpr int64_t kMostActiveBlocks = 32;
constexpr int64_t kPitchAlignment = 32;

size_t leastArguments(Api api) {
  switch (api) {
  case Api::EncodeTiled:
    return 12;
  case Api::EncodeIm2col:
    return 14;
  case Api::DriverLaunch:
    return 10;
  case Api::DriverBestBlock:
    return 6;
  case Api::Launch:
  case Api::BestBlock:
    return 5;
  case Api::EntryPoint:
  case Api::AllocatePitched:
  case Api::Copy:
  case Api::CopyToSymbol:
  case Api::SetAttribute:
  case Api::SetKernelAttribute:
  case Api::ConfiguredLaunch:
    return 3;
  default:
    return 2;
  }
}

} // namespace

/// `function` is null for a function of the driver that is called through a pointer.
void Interpreter::callRuntime(Api api, Function *function, const Invocation &invocation) {
  const std::span<const TermId> arguments = invocation.arguments;
  ++effects_;
  switch (arguments.size() < leastArguments(api) ? Api::Other : api) {
  case Api::Allocate:
    store(arguments[0], kPointerType, terms_.object());
    return;
  case Api::AllocatePitched: {
    const TermId padding = device_.chosen(0, INT16_MAX, kPitchAlignment, "padding");
    const TermId width = terms_.apply(Op::And, terms_.add(arguments[2], kPitchAlignment - 1),
                                      terms_.constant(-kPitchAlignment));
    store(arguments[0], kPointerType, terms_.object());
    store(arguments[1], kSizeType, terms_.apply(Op::Add, width, padding));
    return;
  }
  case Api::Copy:
    copyToDevice(arguments[0], arguments[1], arguments[2]);
    return;
  case Api::CopyToSymbol:
    if (terms_.globalOf(terms_.root(arguments[0])) == nullptr) {
      for (Global *variable : deviceVariables_) {
        memory_.forget(path_.heap, terms_.global(*variable), kVoidType);
      }
    }
    copyToDevice(arguments.size() > 3 ? terms_.apply(Op::Add, arguments[0], arguments[3])
                                      : arguments[0],
                 arguments[1], arguments[2]);
    return;
  case Api::EntryPoint:
    store(arguments[1], kPointerType, terms_.object());
    if (terms_.isAddress(arguments.back())) {
      store(arguments.back(), kIntType, terms_.constant(0)); // It was found.
    }
    return;
  case Api::Alias:
    store(arguments[0], kPointerType, arguments[1]);
    return;
  case Api::EncodeTiled:
  case Api::EncodeIm2col:
    encodeTensorMap(api, arguments);
    return;
  case Api::SetAttribute:
    setAttribute(arguments[0], arguments[1], arguments[2]);
    return;
  case Api::SetKernelAttribute:
    setAttribute(arguments[2], arguments[0], arguments[1]);
    return;
  case Api::Other:
    callUnknown(function, invocation);
    return;
  default:
    if (configuresLaunch(api)) {
      launchThroughRuntime(*function, invocation);
    } else {
      callUnknown(function, invocation);
      answerQuery(api, *function, arguments);
    }
  }
}

void Interpreter::answerQuery(Api api, Function &function, std::span<const TermId> arguments) {
  const auto answer = [&](TermId address, const Type &type, TermId value) {
    if (value != kNothing) {
      store(address, type, value);
    }
  };
  sightings_.askedForDevice |= api == Api::DeviceProperties || api == Api::DeviceAttribute;
  switch (api) {
  case Api::DeviceProperties:
  case Api::FunctionAttributes:
    for (const Type::Leaf &leaf : code_.parametersOf(function)[0].pointee->leaves) {
      const std::string_view member = std::string_view(leaf.path).substr(1);
      const TermId value = api == Api::DeviceProperties     ? device_.property(member)
                           : member == "maxThreadsPerBlock" ? device_.blockSize(terms_.constant(0))
                                                            : kNothing;
      answer(terms_.add(arguments[0], leaf.offset), *leaf.type, value);
    }
    break;
  case Api::DeviceAttribute:
    answer(arguments[0], kIntType, device_.attribute(terms_.constantOf(arguments[1]).value_or(0)));
    break;
  case Api::ActiveBlocks:
    answer(arguments[0], kIntType, device_.chosen(1, kMostActiveBlocks));
    break;
  default:
    answer(arguments[0], kIntType,
           terms_.apply(Op::Mul, device_.chosen(1, kMostActiveBlocks, 1, "activeBlocks"),
                        device_.property("multiProcessorCount")));
    answer(arguments[1], kIntType, device_.blockSize(arguments[api == Api::BestBlock ? 4 : 5]));
  }
}

/// Only variables on the device keep what is copied. Any other destination becomes unknown.
void Interpreter::copyToDevice(TermId destination, TermId source, TermId bytes) {
  const auto [base, offset] = terms_.split(destination);
  const Global *variable = terms_.globalOf(base);
  const int64_t count = terms_.constantOf(bytes).value_or(0);
  if (variable == nullptr || !variable->onDevice || count <= 0 || count > INT32_MAX) {
    memory_.forget(path_.heap, destination, kVoidType);
    return;
  }
  Type range{.kind = Type::Kind::Aggregate, .bytes = static_cast<uint32_t>(count), .partial = true};
  std::vector<Type::Leaf> leaves = variable->type->leaves;
  if (variable->type->kind != Type::Kind::Aggregate) {
    leaves.push_back({0, variable->type});
  }
  for (const Type::Leaf &leaf : leaves) {
    if (leaf.offset >= offset && leaf.offset + leaf.type->bytes <= offset + count) {
      range.leaves.push_back({static_cast<uint32_t>(leaf.offset - offset), leaf.type});
    }
  }
  memory_.copy(path_.heap, destination, source, range, nullptr);
}

void Interpreter::encodeTensorMap(Api api, std::span<const TermId> arguments) {
  const auto times = [&](TermId a, TermId b) { return terms_.apply(Op::Mul, a, b); };
  const TermId bits = terms_.mapChoices(arguments[1], [&](TermId type) {
    const auto index = static_cast<uint64_t>(terms_.constantOf(type).value_or(-1));
    return index < kElementBits.size() ? terms_.constant(kElementBits[index])
                                       : numbers_.fresh(kIntType);
  });
  TermId elements = terms_.constant(1);
  for (int64_t axis = 0; api == Api::EncodeTiled && axis < kMaxRank; ++axis) {
    const auto entry = [&](TermId array) {
      return load(terms_.add(array, axis * kUnsignedType.bytes), kUnsignedType);
    };
    const TermId step = entry(arguments[7]);
    const TermId extent = terms_.apply(
        Op::UDiv, terms_.add(terms_.apply(Op::Add, entry(arguments[6]), step), -1), step);
    const TermId used = terms_.apply(Op::SLt, terms_.constant(axis), arguments[2]);
    elements = terms_.select(used, times(elements, extent), elements);
  }
  if (api == Api::EncodeIm2col) {
    elements = times(arguments[8], arguments[9]);
  }
  store(arguments[0], kBoxType, terms_.apply(Op::UDiv, times(elements, bits), terms_.constant(8)));
}

/// The limit is kept in memory at the kernel's address, so that it follows the paths.
void Interpreter::setAttribute(TermId kernel, TermId attribute, TermId bytes) {
  if (terms_.constantOf(attribute).value_or(kMaxDynamicSharedMemorySize) !=
      kMaxDynamicSharedMemorySize) {
    return;
  }
  forEachChoice(kernel, [&](TermId choice) {
    Function *function = terms_.functionOf(choice);
    if (entry_->mode == Mode::Faithful && !terms_.constantOf(choice) && !isInput(choice)) {
      sightings_.optIns.push_back({function, &entry_->function, bytes});
    }
    if (function != nullptr) {
      memory_.setInitial(choice, {.cells = {{0, &kIntType, terms_.constant(kNoOptIn)}}});
      store(choice, kIntType, bytes);
    }
    return kNothing;
  });
}

} // namespace smemlint::host
