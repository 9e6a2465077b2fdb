// The libraries that most files include, to be precompiled once for all of them. The file that
// includes this one says how many with SMEMLINT_LIBRARIES, a frontend::Libraries.
#pragma clang system_header

#include <algorithm>
#include <array>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#if SMEMLINT_LIBRARIES >= 2
#define SMEMLINT_TOOLKIT_LIBRARIES
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>
#if __CUDA_ARCH__ >= 700
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#endif
#endif

#if SMEMLINT_LIBRARIES >= 3
#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#endif
