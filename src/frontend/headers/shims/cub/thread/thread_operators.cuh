// Brings back the functors that CUB 3 removed, for code written against CUDA 12.
#pragma once

#include_next <cub/thread/thread_operators.cuh>

#if CUB_VERSION >= 300000
#include <cuda/functional>
#include <cuda/std/functional>

CUB_NAMESPACE_BEGIN
using Difference = ::cuda::std::minus<>;
using Division = ::cuda::std::divides<>;
using Equality = ::cuda::std::equal_to<>;
using Inequality = ::cuda::std::not_equal_to<>;
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;
using Sum = ::cuda::std::plus<>;
CUB_NAMESPACE_END
#endif
