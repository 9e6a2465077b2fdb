// The stand-ins for PyTorch's checks, dispatch macros and bindings.
#pragma once

#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_HOST_DEVICE __host__ __device__
#define C10_ALWAYS_INLINE __attribute__((always_inline)) inline
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_WARP_SIZE 32
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
#define CUDA_KERNEL_LOOP(i, n)                                                                     \
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += blockDim.x * gridDim.x)

#define TORCH_CHECK(condition, ...)                                                                \
  if (!(condition)) {                                                                              \
    ::c10::fail();                                                                                 \
  }
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_CHECK TORCH_CHECK
#define TORCH_CHECK_TYPE TORCH_CHECK
#define TORCH_CHECK_VALUE TORCH_CHECK
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define AT_ERROR(...) ::c10::fail()
#define TORCH_WARN(...) ((void)0)
#define TORCH_WARN_ONCE(...) ((void)0)
#define AT_CUDA_CHECK(...) ((void)(__VA_ARGS__))
#define C10_CUDA_CHECK AT_CUDA_CHECK
#define THCudaCheck AT_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ((void)0)

#define AT_DISPATCH_CASE(type, ...)                                                                \
  case type: {                                                                                     \
    using scalar_t = ::c10::impl::ScalarTypeToCPPTypeT<type>;                                      \
    return __VA_ARGS__();                                                                          \
  }
#define AT_DISPATCH_SWITCH(type, name, ...)                                                        \
  [&] {                                                                                            \
    switch (::c10::ScalarType(type)) {                                                             \
      __VA_ARGS__                                                                                  \
    default:                                                                                       \
      ::c10::fail();                                                                               \
    }                                                                                              \
  }()
#define AT_DISPATCH_CASE_FLOATING_TYPES(...)                                                       \
  AT_DISPATCH_CASE(::c10::kDouble, __VA_ARGS__) AT_DISPATCH_CASE(::c10::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...)                                               \
  AT_DISPATCH_CASE(::c10::kHalf, __VA_ARGS__) AT_DISPATCH_CASE(::c10::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...)                                                       \
  AT_DISPATCH_CASE(::c10::kByte, __VA_ARGS__) AT_DISPATCH_CASE(::c10::kChar, __VA_ARGS__)          \
  AT_DISPATCH_CASE(::c10::kShort, __VA_ARGS__) AT_DISPATCH_CASE(::c10::kInt, __VA_ARGS__)          \
  AT_DISPATCH_CASE(::c10::kLong, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...)                                                            \
  AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)

#define SMEMLINT_DISPATCH(cases, type, name, ...) AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__))
#define SMEMLINT_DISPATCH_AND(cases, a, type, name, ...)                                           \
  AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__))
#define SMEMLINT_DISPATCH_AND2(cases, a, b, type, name, ...)                                       \
  AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__)               \
                     AT_DISPATCH_CASE(b, __VA_ARGS__))
#define SMEMLINT_DISPATCH_AND3(cases, a, b, c, type, name, ...)                                    \
  AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__)               \
                     AT_DISPATCH_CASE(b, __VA_ARGS__) AT_DISPATCH_CASE(c, __VA_ARGS__))
#define AT_DISPATCH_ALL_TYPES(...)                                                                 \
  SMEMLINT_DISPATCH(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...)                                                             \
  SMEMLINT_DISPATCH_AND(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...)                                                            \
  SMEMLINT_DISPATCH_AND2(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...)                                                            \
  SMEMLINT_DISPATCH_AND3(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES(...)                                                            \
  SMEMLINT_DISPATCH(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...)                                                        \
  SMEMLINT_DISPATCH_AND(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...)                                                       \
  SMEMLINT_DISPATCH_AND2(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...)                                                       \
  SMEMLINT_DISPATCH_AND3(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...)                                                            \
  SMEMLINT_DISPATCH(AT_DISPATCH_CASE_INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...)                                                        \
  SMEMLINT_DISPATCH_AND(AT_DISPATCH_CASE_INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...)                                                    \
  SMEMLINT_DISPATCH(AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...)                                                   \
  AT_DISPATCH_FLOATING_TYPES_AND(::c10::kHalf, __VA_ARGS__)

namespace pybind11 {
struct module_ {
  template <class... Arguments> module_ &def(const Arguments &...);
  template <class... Arguments> module_ &impl(const Arguments &...);
  std::string &doc();
};
using module = module_;
struct arg {
  arg(const char *);
  template <class T> arg operator=(const T &) const;
};
} // namespace pybind11
namespace py = pybind11;

#define SMEMLINT_JOIN(a, b) a##b
#define SMEMLINT_MODULE(number, m) static void SMEMLINT_JOIN(smemlintModule, number)(py::module_ & m)
#define PYBIND11_MODULE(name, m) SMEMLINT_MODULE(__COUNTER__, m)
#define TORCH_LIBRARY PYBIND11_MODULE
#define TORCH_LIBRARY_FRAGMENT PYBIND11_MODULE
#define TORCH_LIBRARY_IMPL(name, key, m) PYBIND11_MODULE(name, m)
