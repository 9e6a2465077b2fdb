#include "lower/intrinsics/spelling.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>

namespace smemlint::lower {
namespace {

using llvm::StringRef;

/// libdevice, without `__nv_`, and the functions that nvcc implements itself.
const llvm::StringMap<StringRef> &spellings() {
  static const llvm::StringMap<StringRef> kSpellings = {
      {"min", "min.s32 r0, $0, $1"},
      {"max", "max.s32 r0, $0, $1"},
      {"umin", "min.u32 r0, $0, $1"},
      {"umax", "max.u32 r0, $0, $1"},
      {"llmin", "min.s64 r0, $0, $1"},
      {"llmax", "max.s64 r0, $0, $1"},
      {"ullmin", "min.u64 r0, $0, $1"},
      {"ullmax", "max.u64 r0, $0, $1"},
      {"abs", "abs.s32 r0, $0"},
      {"llabs", "abs.s64 r0, $0"},
      {"mul24", "mul24.lo.s32 r0, $0, $1"},
      {"umul24", "mul24.lo.u32 r0, $0, $1"},
      {"mulhi", "mul.hi.s32 r0, $0, $1"},
      {"umulhi", "mul.hi.u32 r0, $0, $1"},
      {"mul64hi", "mul.hi.s64 r0, $0, $1"},
      {"umul64hi", "mul.hi.u64 r0, $0, $1"},
      {"popc", "popc.b32 r0, $0"},
      {"popcll", "popc.b64 r0, $0"},
      {"clz", "clz.b32 r0, $0"},
      {"clzll", "clz.b64 r0, $0"},
      {"brev", "brev.b32 r0, $0"},
      {"brevll", "brev.b64 r0, $0"},
      {"ffs", ".reg .b32 t; neg.s32 t, $0; and.b32 t, t, $0; clz.b32 t, t; sub.s32 r0, 32, t"},
      {"ffsll", ".reg .b64 t; neg.s64 t, $0; and.b64 t, t, $0; clz.b64 t, t; sub.s32 r0, 64, t"},
      {"byte_perm", ".reg .b32 t; and.b32 t, $2, 0x7777; prmt.b32 r0, $0, $1, t"},
      {"float_as_int", "mov.b32 r0, $0"},
      {"float_as_uint", "mov.b32 r0, $0"},
      {"int_as_float", "mov.b32 r0, $0"},
      {"uint_as_float", "mov.b32 r0, $0"},
      {"double_as_longlong", "mov.b64 r0, $0"},
      {"longlong_as_double", "mov.b64 r0, $0"},
      {"double2loint", "mov.b64 {r0, _}, $0"},
      {"double2hiint", "mov.b64 {_, r0}, $0"},
      {"hiloint2double", "mov.b64 r0, {$1, $0}"},
      {"fast_fdividef", "div.f32 r0, $0, $1"},
      {"fmaf", "fma.f32 r0, $0, $1, $2"},
      {"fma", "fma.f64 r0, $0, $1, $2"},

      {"isShared_impl", "isspacep.shared r0, $0"},
      {"isClusterShared_impl", "isspacep.shared::cluster r0, $0"},
      {"isGlobal_impl", "isspacep.global r0, $0"},
      {"isLocal_impl", "isspacep.local r0, $0"},
      {"isConstant_impl", "isspacep.const r0, $0"},
      {"isGridConstant_impl", "isspacep.param r0, $0"},
      {"associate_access_property_impl", "cvta r0, $0"},
      {"memcpy_async_shared_global_4_impl", "cp.async $0, $1, 4"},
      {"memcpy_async_shared_global_8_impl", "cp.async $0, $1, 8"},
      {"memcpy_async_shared_global_16_impl", "cp.async $0, $1, 16"},

      {"clusterDimIsSpecifed_impl", "mov.pred r0, %is_explicit_cluster"},
      {"clusterRelativeBlockRank_impl", "mov.u32 r0, %cluster_ctarank"},
      {"clusterSizeInBlocks_impl", "mov.u32 r0, %cluster_nctarank"},
      {"cluster_query_shared_rank_impl", "getctarank r0, $0"},
      {"cluster_map_shared_rank_impl", "mapa r0, $0, $1"},
      {"cluster_barrier_arrive_impl", "barrier.cluster.arrive"},
      {"cluster_barrier_arrive_relaxed_impl", "barrier.cluster.arrive.relaxed"},
      {"cluster_barrier_wait_impl", "barrier.cluster.wait"},
      {"threadfence_cluster_impl", "fence.sc.cluster"},

      {"__nvvm_get_smem_pointer", "cvta r0, $0"},
      {"__barrier_sync", "barrier.sync $0"},
      {"__barrier_sync_count", "barrier.sync $0, $1"},
      {"__nanosleep", "nanosleep"}};
  return kSpellings;
}

/// The functions that store a special register's three dimensions through their arguments.
std::string storeDimensions(StringRef name) {
  const std::string source = llvm::StringSwitch<std::string>(name)
                                 .Case("clusterDim_impl", "%cluster_nctaid")
                                 .Case("clusterRelativeBlockIdx_impl", "%cluster_ctaid")
                                 .Case("clusterGridDimInClusters_impl", "%nclusterid")
                                 .Case("clusterIdx_impl", "%clusterid")
                                 .Default("");
  if (source.empty()) {
    return "";
  }
  return "st.u32 $0, " + source + ".x; st.u32 $1, " + source + ".y; st.u32 $2, " + source + ".z";
}

std::string ptxType(StringRef name) {
  return llvm::StringSwitch<std::string>(name)
      .Case("int", ".s32")
      .Case("uint", ".u32")
      .Case("ll", ".s64")
      .Case("ull", ".u64")
      .Case("float", ".f32")
      .Case("double", ".f64")
      .Default("");
}

/// `float2int_rd`, `fadd_rn` and their kin.
std::string roundedOperation(StringRef name) {
  const auto [operation, rounding] = name.rsplit("_r");
  if (rounding.size() != 1) {
    return "";
  }
  const auto [from, to] = operation.split('2');
  if (!ptxType(from).empty() && !ptxType(to).empty()) {
    const std::string mode = llvm::StringSwitch<std::string>(rounding)
                                 .Case("d", ".rmi")
                                 .Case("u", ".rpi")
                                 .Case("n", ".rni")
                                 .Default("");
    const bool toInteger = to != "float" && to != "double";
    return "cvt" + (toInteger ? mode : "") + ptxType(to) + ptxType(from) + " r0, $0";
  }
  const StringRef stem = operation.substr(1);
  if (stem == "add" || stem == "sub" || stem == "mul" || stem == "div") {
    return stem.str() + (operation.front() == 'f' ? ".f32" : ".f64") + " r0, $0, $1";
  }
  return "";
}

} // namespace

std::string ptxForLibraryCall(const CallShape &call) {
  StringRef name = call.name;
  if (!name.consume_front("__nv_")) {
    return name.starts_with("__") ? spellings().lookup(name).str() : "";
  }
  if (const StringRef fixed = spellings().lookup(name); !fixed.empty()) {
    return fixed.str();
  }
  if (name.starts_with("cvta_")) {
    return "cvta r0, $0";
  }
  return name.starts_with("cluster") ? storeDimensions(name) : roundedOperation(name);
}

} // namespace smemlint::lower
