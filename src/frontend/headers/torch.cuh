// Stands in for all of PyTorch's headers. It declares what extensions use on the way to a launch,
// and defines almost none of it, so that every size and pointer is an unknown.
#pragma once
#pragma clang system_header

#define SMEMLINT_TORCH_STAND_INS

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <iostream>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "torch_scalars.cuh"

namespace c10 {

template <class T> struct ArrayRef {
  ArrayRef();
  ArrayRef(const T &);
  ArrayRef(const T *, size_t);
  ArrayRef(std::initializer_list<T>);
  ArrayRef(const std::vector<T> &);
  const T &operator[](size_t) const;
  const T &at(size_t) const;
  const T &front() const;
  const T &back() const;
  const T *begin() const;
  const T *end() const;
  const T *data() const;
  size_t size() const;
  bool empty() const;
  bool equals(ArrayRef) const;
  bool operator==(ArrayRef) const;
  bool operator!=(ArrayRef) const;
  ArrayRef slice(size_t, size_t = 0) const;
  std::vector<T> vec() const;
};
using IntArrayRef = ArrayRef<int64_t>;
using IntList = IntArrayRef;
using DeviceIndex = int8_t;

/// Outside of tracing, a symbolic size is a number.
struct SymInt {
  SymInt(int64_t number = 0) : value(number) {}
  operator int64_t() const { return value; }
  int64_t expect_int() const { return value; }
  int64_t as_int_unchecked() const { return value; }
  int64_t guard_int(const char *, int64_t) const { return value; }
  int64_t value;
};
using SymIntArrayRef = ArrayRef<SymInt>;
#if __cplusplus >= 201703L
using std::nullopt;
using std::optional;
#endif

/// A parameter whose value cannot matter to a launch.
struct Ignored {
  Ignored();
  Ignored(std::initializer_list<int64_t>);
  template <class T> Ignored(const T &);
};
#define SMEMLINT_ANY ::c10::Ignored = {}, ::c10::Ignored = {}, ::c10::Ignored = {}, ::c10::Ignored = {}

enum class DeviceType : int8_t { CPU, CUDA };
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
enum class Layout : int8_t { Strided, Sparse };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
constexpr Layout kStrided = Layout::Strided;

struct Device {
  Device(DeviceType, DeviceIndex = -1);
  DeviceType type() const;
  DeviceIndex index() const;
  bool is_cpu() const;
  bool is_cuda() const;
  bool operator==(const Device &) const;
  bool operator!=(const Device &) const;
};

/// What `dtype()` and the older `type()` return.
struct TypeMeta {
  constexpr operator ScalarType() const { return type; }
  constexpr ScalarType scalarType() const { return type; }
  constexpr ScalarType toScalarType() const { return type; }
  constexpr size_t itemsize() const { return elementSize(type); }
  bool is_cuda() const;
  ScalarType type;
};

struct TensorOptions {
  TensorOptions(Ignored = {});
  TypeMeta dtype() const;
  Device device() const;
  TensorOptions dtype(Ignored) const;
  TensorOptions device(Ignored, Ignored = {}) const;
  TensorOptions layout(Ignored) const;
  TensorOptions memory_format(Ignored) const;
  TensorOptions pinned_memory(Ignored) const;
  TensorOptions requires_grad(Ignored) const;
};
TensorOptions dtype(Ignored);
TensorOptions device(Ignored);

struct Scalar {
  template <class T> Scalar(T);
  template <class T> T to() const;
  double toDouble() const;
  float toFloat() const;
  int toInt() const;
  int64_t toLong() const;
};

struct DeviceGuard {
  DeviceGuard(SMEMLINT_ANY);
};
using OptionalDeviceGuard = DeviceGuard;

const char *toString(Ignored);
std::ostream &operator<<(std::ostream &, const TensorOptions &);
[[noreturn]] void fail();

namespace cuda {
struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
  void synchronize() const;
};
CUDAStream getCurrentCUDAStream(DeviceIndex = -1);
CUDAStream getStreamFromPool(SMEMLINT_ANY);
CUDAStream getDefaultCUDAStream(DeviceIndex = -1);
DeviceIndex current_device();
using CUDAGuard = DeviceGuard;
using CUDAStreamGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
} // namespace cuda

} // namespace c10

namespace at {
using namespace c10;

template <class T> struct DefaultPtrTraits { typedef T *PtrType; };
template <class T> struct RestrictPtrTraits { typedef T *__restrict__ PtrType; };

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct TensorAccessor {
  __host__ __device__ TensorAccessor<T, N - 1, Traits, Index> operator[](Index i) const {
    return {data_ + strides_[0] * i, sizes_ + 1, strides_ + 1};
  }
  __host__ __device__ Index size(Index i) const { return sizes_[i]; }
  __host__ __device__ Index stride(Index i) const { return strides_[i]; }
  __host__ __device__ T *data() const { return data_; }
  T *data_;
  const Index *sizes_, *strides_;
};
template <class T, template <class> class Traits, class Index>
struct TensorAccessor<T, 1, Traits, Index> {
  __host__ __device__ T &operator[](Index i) const { return data_[strides_[0] * i]; }
  __host__ __device__ Index size(Index i) const { return sizes_[i]; }
  __host__ __device__ Index stride(Index i) const { return strides_[i]; }
  __host__ __device__ T *data() const { return data_; }
  T *data_;
  const Index *sizes_, *strides_;
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor {
  __host__ __device__ decltype(auto) operator[](Index i) const {
    return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[i];
  }
  __host__ __device__ Index size(Index i) const { return sizes_[i]; }
  __host__ __device__ Index stride(Index i) const { return strides_[i]; }
  __host__ __device__ T *data() const { return data_; }
  T *data_;
  Index sizes_[N], strides_[N];
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;

#define SMEMLINT_TENSOR_OPERATIONS(X)                                                              \
  X(abs) X(add) X(add_) X(clone) X(contiguous) X(copy_) X(cpu) X(cuda) X(cumsum) X(detach) X(div)  \
  X(expand) X(expand_as) X(fill_) X(flatten) X(index) X(index_select) X(matmul) X(max) X(mean)     \
  X(min) X(mul) X(mul_) X(narrow) X(new_empty) X(new_full) X(new_zeros) X(permute) X(repeat)       \
  X(reshape) X(resize_) X(resize_as_) X(select) X(slice) X(squeeze) X(sum) X(t) X(to) X(toType)    \
  X(transpose) X(type_as) X(unsqueeze) X(view) X(view_as) X(zero_)

struct Tensor {
  Tensor();
  int64_t size(int64_t) const;
  int64_t stride(int64_t) const;
  int64_t numel() const;
  SymInt sym_size(int64_t) const;
  SymInt sym_stride(int64_t) const;
  SymInt sym_numel() const;
  SymIntArrayRef sym_sizes() const;
  DeviceIndex get_device_index() const;
  int64_t dim() const;
  int64_t ndimension() const;
  int64_t storage_offset() const;
  int64_t get_device() const;
  size_t nbytes() const;
  IntArrayRef sizes() const;
  IntArrayRef strides() const;
  ScalarType scalar_type() const;
  // A library's bodies are read only where they are constexpr or deduce their type.
  auto dtype() const { return TypeMeta{scalar_type()}; }
  auto type() const { return dtype(); }
  auto itemsize() const { return dtype().itemsize(); }
  auto element_size() const { return int64_t(itemsize()); }
  Device device() const;
  TensorOptions options() const;
  MemoryFormat suggest_memory_format() const;
  bool defined() const;
  bool is_contiguous(Ignored = {}) const;
  bool is_cpu() const;
  bool is_cuda() const;
  bool is_floating_point() const;
  bool requires_grad() const;
  void *data_ptr() const;
  void *mutable_data_ptr() const;
  const void *const_data_ptr() const;
  template <class T> auto data_ptr() const {
    if (!holds<std::remove_const_t<T>>(scalar_type(), 0)) fail();
    return static_cast<T *>(data_ptr());
  }
  template <class T> auto data() const { return data_ptr<T>(); }
  template <class T> auto mutable_data_ptr() const { return data_ptr<T>(); }
  template <class T> auto const_data_ptr() const { return data_ptr<const T>(); }
  template <class T> T item() const;
  Scalar item() const;
  template <class T, size_t N> TensorAccessor<T, N> accessor() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
  PackedTensorAccessor<T, N, Traits, Index> packed_accessor() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor32<T, N, Traits> packed_accessor32() const;
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
  PackedTensorAccessor64<T, N, Traits> packed_accessor64() const;
  Tensor operator[](int64_t) const;
#define SMEMLINT_METHOD(name) Tensor name(SMEMLINT_ANY) const;
  SMEMLINT_TENSOR_OPERATIONS(SMEMLINT_METHOD)
#undef SMEMLINT_METHOD
  int64_t identity_; ///< An assignment changes it, and so ends what was known of the old tensor.
};
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;

Tensor arange(SMEMLINT_ANY), empty(SMEMLINT_ANY), empty_like(SMEMLINT_ANY),
    empty_strided(SMEMLINT_ANY), from_blob(SMEMLINT_ANY), full(SMEMLINT_ANY),
    full_like(SMEMLINT_ANY), matmul(SMEMLINT_ANY), mm(SMEMLINT_ANY), ones(SMEMLINT_ANY),
    ones_like(SMEMLINT_ANY), rand(SMEMLINT_ANY), randn(SMEMLINT_ANY), sum(SMEMLINT_ANY),
    zeros(SMEMLINT_ANY), zeros_like(SMEMLINT_ANY), empty_symint(SMEMLINT_ANY),
    zeros_symint(SMEMLINT_ANY);
Tensor operator+(const Tensor &, Ignored), operator-(const Tensor &, Ignored),
    operator*(const Tensor &, Ignored), operator/(const Tensor &, Ignored);
Device device_of(const Tensor &);

struct TensorArg {
  TensorArg(const Tensor &, const char *, int);
};
using CheckedFrom = const char *;
void checkAllSameGPU(CheckedFrom, ArrayRef<TensorArg>), checkAllSameType(CheckedFrom, ArrayRef<TensorArg>),
    checkAllContiguous(CheckedFrom, ArrayRef<TensorArg>);
Tensor cat(TensorList, int64_t = 0), stack(TensorList, int64_t = 0);

template <class T> __host__ __device__ constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> __host__ __device__ constexpr T round_up(T a, T b) { return ceil_div(a, b) * b; }

namespace cuda {
using namespace c10::cuda;
cudaDeviceProp *getCurrentDeviceProperties();
cudaDeviceProp *getDeviceProperties(DeviceIndex);
constexpr int warp_size() { return 32; }
template <class T> __host__ __device__ constexpr T ATenCeilDiv(T a, T b) { return ceil_div(a, b); }
} // namespace cuda

} // namespace at

namespace torch {
using namespace at;
} // namespace torch

#include "torch_macros.cuh"
#include "torch_stable.cuh"

#undef SMEMLINT_TENSOR_OPERATIONS
#undef SMEMLINT_ANY
