// The stand-ins for PyTorch's element types and for its helpers in device code.
#pragma once

namespace c10 {

// A 16-bit float that computes as a `float`.
#define SMEMLINT_OPERATOR(Name, op)                                                                \
  friend __host__ __device__ Name operator op(Name a, Name b) { return float(a) op float(b); }     \
  template <class T, Arithmetic<T> = 0>                                                            \
  friend __host__ __device__ Mixed<Name, T> operator op(Name a, T b) { return float(a) op b; }     \
  template <class T, Arithmetic<T> = 0>                                                            \
  friend __host__ __device__ Mixed<Name, T> operator op(T a, Name b) { return a op float(b); }     \
  __host__ __device__ Name &operator op##=(float b) { return *this = float(*this) op b; }
#define SMEMLINT_COMPARISON(Name, op)                                                              \
  friend __host__ __device__ bool operator op(Name a, Name b) { return float(a) op float(b); }     \
  template <class T, Arithmetic<T> = 0>                                                            \
  friend __host__ __device__ bool operator op(Name a, T b) { return float(a) op b; }               \
  template <class T, Arithmetic<T> = 0>                                                            \
  friend __host__ __device__ bool operator op(T a, Name b) { return a op float(b); }
#define SMEMLINT_SHORT_FLOAT(Name, Native, fromFloat, toFloat)                                     \
  struct alignas(2) Name {                                                                         \
    unsigned short x;                                                                              \
    Name() = default;                                                                              \
    __host__ __device__ Name(float value) : Name(fromFloat(value)) {}                              \
    __host__ __device__ Name(const Native &value) : x(Native##_raw(value).x) {}                    \
    __host__ __device__ operator float() const { return toFloat(operator Native()); }              \
    __host__ __device__ operator Native() const { return Native##_raw{x}; }                        \
    __host__ __device__ Name operator-() const { return -float(*this); }                           \
    SMEMLINT_OPERATOR(Name, +) SMEMLINT_OPERATOR(Name, -)                                          \
    SMEMLINT_OPERATOR(Name, *) SMEMLINT_OPERATOR(Name, /)                                          \
    SMEMLINT_COMPARISON(Name, ==) SMEMLINT_COMPARISON(Name, !=) SMEMLINT_COMPARISON(Name, <)       \
    SMEMLINT_COMPARISON(Name, <=) SMEMLINT_COMPARISON(Name, >) SMEMLINT_COMPARISON(Name, >=)       \
  };
template <class T> using Arithmetic = std::enable_if_t<std::is_arithmetic<T>::value, int>;
template <class Short, class T>
using Mixed = std::conditional_t<std::is_integral<T>::value, Short, T>;
SMEMLINT_SHORT_FLOAT(Half, __half, __float2half, __half2float)
SMEMLINT_SHORT_FLOAT(BFloat16, __nv_bfloat16, __float2bfloat16, __bfloat162float)
#undef SMEMLINT_SHORT_FLOAT
#undef SMEMLINT_COMPARISON
#undef SMEMLINT_OPERATOR

// A storage-only 8-bit float.
template <int kExponentBits, bool kUnsignedZero = false> struct Float8 {
  uint8_t x;
  Float8() = default;
  __host__ __device__ Float8(float value) : x(uint8_t(value)) {}
  __host__ __device__ operator float() const { return x; }
};
using Float8_e4m3fn = Float8<4>;
using Float8_e5m2 = Float8<5>;
using Float8_e4m3fnuz = Float8<4, true>;
using Float8_e5m2fnuz = Float8<5, true>;
using Float8_e8m0fnu = Float8<8>;

#define SMEMLINT_SCALARS(X)                                                                        \
  X(Byte, uint8_t) X(Char, int8_t) X(Short, int16_t) X(Int, int) X(Long, int64_t) X(Half, Half)    \
  X(Float, float) X(Double, double) X(Bool, bool) X(BFloat16, BFloat16)                            \
  X(Float8_e4m3fn, Float8_e4m3fn) X(Float8_e5m2, Float8_e5m2) X(UInt16, uint16_t)                  \
  X(UInt32, uint32_t) X(UInt64, uint64_t) X(Float8_e4m3fnuz, Float8_e4m3fnuz)                      \
  X(Float8_e5m2fnuz, Float8_e5m2fnuz) X(Float8_e8m0fnu, Float8_e8m0fnu)
#define SMEMLINT_ENUMERATOR(name, Type) name,
enum class ScalarType : int8_t { SMEMLINT_SCALARS(SMEMLINT_ENUMERATOR) Undefined };
namespace impl {
template <ScalarType> struct ScalarTypeToCPPType;
template <ScalarType kType> using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<kType>::type;
} // namespace impl
template <class T> struct CppTypeToScalarType;
#define SMEMLINT_SCALAR(name, Type)                                                                \
  constexpr ScalarType k##name = ScalarType::name;                                                 \
  template <> struct impl::ScalarTypeToCPPType<k##name> { using type = Type; };                    \
  template <> struct CppTypeToScalarType<Type> : std::integral_constant<ScalarType, k##name> {};
SMEMLINT_SCALARS(SMEMLINT_SCALAR)
#undef SMEMLINT_SCALAR
#define SMEMLINT_SIZE(name, Type) type == k##name ? sizeof(Type):
constexpr size_t elementSize(ScalarType type) { return SMEMLINT_SCALARS(SMEMLINT_SIZE) 1; }
#undef SMEMLINT_SIZE
/// Whether a tensor may be read as `T`. Types that are not listed here always pass.
template <class T, ScalarType kType = CppTypeToScalarType<T>::value>
constexpr bool holds(ScalarType type, int) { return type == kType; }
template <class T> constexpr bool holds(ScalarType, ...) { return true; }
#undef SMEMLINT_ENUMERATOR
#undef SMEMLINT_SCALARS
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                     kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble, kF16 = kHalf,
                     kF32 = kFloat, kF64 = kDouble, kI32 = kInt, kI64 = kLong;
using Dtype = ScalarType;

} // namespace c10

namespace at {
template <class T>
using opmath_type = std::conditional_t<
    std::is_same<T, c10::Half>::value || std::is_same<T, c10::BFloat16>::value, float, T>;
template <class T, bool kIsCuda>
using acc_type = std::conditional_t<
    std::is_integral<T>::value, int64_t,
    std::conditional_t<std::is_same<T, float>::value && !kIsCuda, double, opmath_type<T>>>;

template <class T> struct numeric_limits {
  using Wide = std::numeric_limits<opmath_type<T>>;
  static __host__ __device__ T lowest() { return Wide::lowest(); }
  static __host__ __device__ T max() { return Wide::max(); }
  static __host__ __device__ T lower_bound() {
    return Wide::has_infinity ? -Wide::infinity() : Wide::lowest();
  }
  static __host__ __device__ T upper_bound() {
    return Wide::has_infinity ? Wide::infinity() : Wide::max();
  }
};

struct PhiloxCudaState {
  uint64_t seed_;
  uint64_t offset_;
};
namespace cuda::philox {
__host__ __device__ inline std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state) {
  return {state.seed_, state.offset_};
}
} // namespace cuda::philox
} // namespace at

#define SMEMLINT_SHUFFLE(name, intrinsic)                                                          \
  template <class T>                                                                               \
  __device__ __forceinline__ T name(T value, int lane, int width = 32, unsigned mask = ~0U) {      \
    return intrinsic(mask, at::opmath_type<T>(value), lane, width);                                \
  }
SMEMLINT_SHUFFLE(WARP_SHFL, __shfl_sync)
SMEMLINT_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
SMEMLINT_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
SMEMLINT_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
#undef SMEMLINT_SHUFFLE
__device__ __forceinline__ unsigned WARP_BALLOT(int vote, unsigned mask = ~0U) {
  return __ballot_sync(mask, vote);
}
__device__ __forceinline__ void WARP_SYNC(unsigned mask = ~0U) { __syncwarp(mask); }

#if __CUDA_ARCH__ >= 700
__device__ __forceinline__ c10::Half atomicAdd(c10::Half *address, c10::Half value) {
  return atomicAdd(reinterpret_cast<__half *>(address), value.operator __half());
}
#endif
#if __CUDA_ARCH__ >= 800
__device__ __forceinline__ c10::BFloat16 atomicAdd(c10::BFloat16 *address, c10::BFloat16 value) {
  return atomicAdd(reinterpret_cast<__nv_bfloat16 *>(address), value.operator __nv_bfloat16());
}
#endif
// A template, so that an extension's own overload for one of these types wins.
template <class T, std::enable_if_t<std::is_integral<T>::value && sizeof(T) != sizeof(int), int> = 0>
__device__ __forceinline__ T atomicAdd(T *address, std::common_type_t<T> value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}
template <class T, class Value> __device__ __forceinline__ T gpuAtomicAdd(T *address, Value value) {
  return atomicAdd(address, T(value));
}
template <class T, class Value>
__device__ __forceinline__ void gpuAtomicAddNoReturn(T *address, Value value) {
  gpuAtomicAdd(address, value);
}
