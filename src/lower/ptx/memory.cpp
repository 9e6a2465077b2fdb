#include "lower/ptx/emitter.h"

#include <llvm/ADT/StringSwitch.h>

namespace smemlint::lower::ptx {
namespace {

uint16_t orderingFlags(Emitter &e) {
  uint16_t flags = 0;
  if (e.has("acquire") || e.has("acq_rel")) {
    flags |= kAtomic | kAcquire;
  }
  if (e.has("release") || e.has("acq_rel")) {
    flags |= kAtomic | kRelease;
  }
  if (e.has("relaxed")) {
    flags |= kAtomic;
  }
  if (e.has("volatile")) {
    flags |= kVolatile;
  }
  return flags;
}

OpCall access(Emitter &e, Op op, size_t elements) {
  const ValueType type = e.type();
  if (type.bits < 8) {
    e.fail();
  }
  const uint16_t flags = orderingFlags(e) | (type.isFloat() ? kFloat : 0);
  return {op, 0, flags, static_cast<uint32_t>(elements * type.bits / 8)};
}

void load(Emitter &e) {
  const llvm::ArrayRef<Operand> destinations = e.elements(0);
  const OpCall call = access(e, Op::Load, destinations.size());
  llvm::Type *element = e.type().inIr(e.ir.getContext());
  if (destinations.size() == 1) {
    e.write(e.op(call, element, {e.address(1)}), e.type().isSigned());
    return;
  }
  Value *all = e.op(call, llvm::FixedVectorType::get(element, destinations.size()), {e.address(1)});
  for (const auto [index, destination] : llvm::enumerate(destinations)) {
    e.write(destination, e.ir.CreateExtractElement(all, index), e.type().isSigned());
  }
}

void store(Emitter &e) {
  Values operands{e.address(0)};
  for (const Operand &source : e.elements(1)) {
    operands.push_back(e.read(source, e.type()));
  }
  e.effect(access(e, Op::Store, operands.size() - 1), operands);
}

void storeZeros(Emitter &e) {
  e.effect({Op::Fill, 0, 0, 8}, {e.address(0), e.ir.getInt8(0), e.read(1, kU64)});
}

AtomicKind atomicKind(Emitter &e) {
  using enum AtomicKind;
  const ValueType type = e.type();
  if (!type.isInteger() && !e.has("exch")) {
    return type.isFloat() && e.has("add") ? FAdd : Other;
  }
  for (const llvm::StringRef modifier : e.modifiers()) {
    const AtomicKind kind = llvm::StringSwitch<AtomicKind>(modifier)
                                .Case("exch", Exchange)
                                .Case("cas", CompareExchange)
                                .Case("add", Add)
                                .Case("and", And)
                                .Case("or", Or)
                                .Case("xor", Xor)
                                .Case("min", type.isSigned() ? SMin : UMin)
                                .Case("max", type.isSigned() ? SMax : UMax)
                                .Case("inc", Increment)
                                .Case("dec", Decrement)
                                .Default(Other);
    if (kind != Other) {
      return kind;
    }
  }
  return Other;
}

/// `atom`, and `red`, which has no destination.
void atomic(Emitter &e) {
  const unsigned first = e.name() == "atom" ? 1 : 0;
  const AtomicKind kind = atomicKind(e);
  Values operands{e.address(first)};
  if (kind == AtomicKind::CompareExchange) {
    operands.push_back(e.read(first + 2, e.type()));
  }
  operands.push_back(e.read(first + 1, e.type()));
  OpCall call = access(e, Op::Atomic, 1);
  call.detail = static_cast<uint64_t>(kind);
  Value *old = e.op(call, operands.back()->getType(), operands);
  if (first == 1) {
    e.write(old);
  }
}

/// An address means the same in every space.
void convertAddress(Emitter &e) { e.write(e.read(e.operand(1))); }

void isInSpace(Emitter &e) {
  for (const auto &[name, space] :
       {std::pair{"shared", Space::Shared}, std::pair{"local", Space::Local},
        std::pair{"param", Space::Parameter}, std::pair{"global", Space::Global}}) {
    if (e.has(name)) {
      e.write(e.op(opWith(Op::InSpace, space), e.ir.getInt1Ty(), {e.address(1)}));
      return;
    }
  }
  e.writeOpaque();
}

void mapToBlock(Emitter &e) {
  Value *address = e.address(1);
  e.write(e.op({Op::MapShared}, address->getType(), {address, e.read(2, kU32)}));
}

constexpr uint32_t kTensorMapBytes = 128;

/// One field changes, and the map is opaque: take its first word for it.
void replaceInTensorMap(Emitter &e) {
  e.effect({Op::Store, 0, 0, kTensorMapBytes},
           {e.address(0), e.op({Op::Fresh}, e.ir.getInt64Ty())});
}

/// `[to], [from], 128`: a warp copies a tensor map from shared to global memory.
void publishTensorMap(Emitter &e) {
  e.op({Op::LoadTile, 0, 0, kTensorMapBytes}, e.ir.getInt32Ty(),
       {e.address(1), e.u32(kTensorMapBytes), e.u32(1), e.u32(0)});
}

/// `results, [texture, {coordinates}]`: input data, at a place that the coordinates choose.
void fetchTexture(Emitter &e) {
  const llvm::ArrayRef<Operand> parts = e.operand(1).items;
  if (parts.empty() || e.operand(0).kind != Operand::Kind::Vector) {
    e.fail();
    return;
  }
  Values coordinates = e.readAll(2, e.count());
  for (const Operand &coordinate : parts.back().items) {
    coordinates.push_back(e.read(coordinate));
  }
  const llvm::ArrayRef<Operand> destinations = e.elements(0);
  const OpCall load = access(e, Op::Load, 1);
  Value *texel =
      e.ir.CreateZExt(e.op(e.opaque(), e.ir.getInt32Ty(), coordinates), e.ir.getInt64Ty());
  Value *first = e.ir.CreateMul(texel, e.ir.getInt64(destinations.size()));
  Value *texture = e.convert(e.read(parts.front()), e.ir.getPtrTy());
  llvm::Type *element = e.type().inIr(e.ir.getContext());
  for (const auto [index, destination] : llvm::enumerate(destinations)) {
    Value *place = e.ir.CreateGEP(element, texture, e.ir.CreateAdd(first, e.ir.getInt64(index)));
    e.write(destination, e.op(load, element, {place}));
  }
}

void cachePolicy(Emitter &e) { e.writeResults(e.opaque(), {}); }

void nothing(Emitter & /*unused*/) {}

} // namespace

llvm::ArrayRef<Handler> memoryHandlers() {
  static constexpr Handler kHandlers[] = {{"ld", load},
                                          {"ldu", load},
                                          {"tex", fetchTexture},
                                          {"tld4", fetchTexture},
                                          {"st", store},
                                          {"st.bulk", storeZeros},
                                          {"atom", atomic},
                                          {"red", atomic},
                                          {"cvta", convertAddress},
                                          {"isspacep", isInSpace},
                                          {"mapa", mapToBlock},
                                          {"getctarank", [](Emitter &e) { e.writeOpaque(); }},
                                          {"tensormap.replace", replaceInTensorMap},
                                          {"tensormap.cp_fenceproxy", publishTensorMap},
                                          {"createpolicy", cachePolicy},
                                          {"prefetch", nothing},
                                          {"prefetchu", nothing},
                                          {"applypriority", nothing},
                                          {"discard", nothing},
                                          {"cp.async.bulk.prefetch", nothing}};
  return kHandlers;
}

} // namespace smemlint::lower::ptx
