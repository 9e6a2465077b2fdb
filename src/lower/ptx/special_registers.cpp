#include "lower/ptx/emitter.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Support/xxhash.h>

namespace smemlint::lower::ptx {
namespace {

using enum SpecialRegister;

constexpr llvm::StringLiteral kReservedSharedName = "reserved shared memory";
constexpr uint64_t kReservedBytes = 288;

Value *along(Emitter &e, SpecialRegister x, size_t axis) {
  return e.special(static_cast<SpecialRegister>(static_cast<size_t>(x) + axis));
}

Value *readDimension(Emitter &e, llvm::StringRef name, size_t axis) {
  const auto x = llvm::StringSwitch<std::optional<SpecialRegister>>(name)
                     .Case("tid", ThreadX)
                     .Case("ntid", BlockDimX)
                     .Case("ctaid", BlockX)
                     .Case("nctaid", GridDimX)
                     .Case("cluster_ctaid", ClusterBlockX)
                     .Case("cluster_nctaid", ClusterDimX)
                     .Default(std::nullopt);
  if (x) {
    return along(e, *x, axis);
  }
  if (name == "clusterid" || name == "nclusterid") {
    Value *blocks = along(e, name == "clusterid" ? BlockX : GridDimX, axis);
    return e.ir.CreateUDiv(blocks, along(e, ClusterDimX, axis));
  }
  return nullptr;
}

Value *readLaneMask(Emitter &e, llvm::StringRef relation) {
  Value *own = e.ir.CreateShl(e.u32(1), e.special(Lane));
  if (relation == "eq") {
    return own;
  }
  Value *lower = e.ir.CreateSub(own, e.u32(1));
  if (relation == "le" || relation == "gt") {
    lower = e.ir.CreateOr(lower, own);
  }
  return relation.starts_with("g") ? e.ir.CreateNot(lower) : lower;
}

Value *readClusterSize(Emitter &e) {
  Value *size = e.special(ClusterDimX);
  size = e.ir.CreateMul(size, e.special(ClusterDimY));
  return e.ir.CreateMul(size, e.special(ClusterDimZ));
}

/// The driver sets this aside for cooperative groups, whose tiles of several warps meet in it.
/// They clear only their own bits, so it is taken to start as zeros.
Value *reservedSharedMemory(Emitter &e) {
  llvm::Module &module = *e.ir.GetInsertBlock()->getModule();
  return module.getOrInsertGlobal(kReservedSharedName, nullptr, [&] {
    auto *type = llvm::ArrayType::get(e.ir.getInt64Ty(), kReservedBytes / 8);
    return new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::InternalLinkage,
                                    llvm::Constant::getNullValue(type), kReservedSharedName,
                                    nullptr, llvm::GlobalValue::NotThreadLocal,
                                    llvm::NVPTXAS::ADDRESS_SPACE_SHARED);
  });
}

bool startsWithAny(llvm::StringRef name, llvm::ArrayRef<llvm::StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

} // namespace

Value *readSpecialRegister(Emitter &e, llvm::StringRef name) {
  if (name == "WARP_SZ" || name == "%warpsize") {
    return e.u32(32);
  }
  if (!name.consume_front("%")) {
    return nullptr;
  }
  if (const auto [base, axis] = name.split('.'); axis == "x" || axis == "y" || axis == "z") {
    return readDimension(e, base, axis.front() - 'x');
  }
  if (name.consume_front("lanemask_")) {
    return readLaneMask(e, name);
  }
  if (name == "reserved_smem_offset_1") {
    return reservedSharedMemory(e);
  }
  if (name == "cluster_nctarank") {
    return readClusterSize(e);
  }
  if (name == "is_explicit_cluster") {
    return e.ir.CreateICmpUGT(readClusterSize(e), e.u32(1));
  }
  const auto direct = llvm::StringSwitch<std::optional<SpecialRegister>>(name)
                          .Case("laneid", Lane)
                          .Case("warpid", Warp)
                          .Case("cluster_ctarank", ClusterRank)
                          .Case("dynamic_smem_size", DynamicBytes)
                          .Default(std::nullopt);
  if (direct) {
    return e.special(*direct);
  }
  if (startsWithAny(name, {"clock", "globaltimer", "pm"})) {
    return e.op({Op::Fresh}, e.ir.getInt64Ty());
  }
  if (startsWithAny(name, {"smid", "nsmid", "nwarpid", "gridid", "envreg", "total_smem_size",
                           "aggr_smem_size", "reserved_smem_offset", "current_graph_exec"})) {
    return e.op({Op::Opaque, llvm::xxh3_64bits(name)}, e.ir.getInt64Ty());
  }
  return nullptr;
}

} // namespace smemlint::lower::ptx
