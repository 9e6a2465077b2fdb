// The stand-ins for PyTorch's stable interface, whose types have the same uses as ATen's.
#pragma once

#define STD_TORCH_CHECK TORCH_CHECK
#define STD_CUDA_CHECK AT_CUDA_CHECK
#define STD_CUDA_KERNEL_LAUNCH_CHECK() ((void)0)
#define TORCH_ERROR_CODE_CHECK AT_CUDA_CHECK
#define STABLE_TORCH_LIBRARY TORCH_LIBRARY
#define STABLE_TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define STABLE_TORCH_LIBRARY_IMPL TORCH_LIBRARY_IMPL
#define TORCH_BOX(function) (function)
#define THO_DISPATCH_CASE AT_DISPATCH_CASE
#define THO_DISPATCH_SWITCH AT_DISPATCH_SWITCH

int aoti_torch_get_current_cuda_stream(int32_t device, void **stream);

namespace torch {

namespace headeronly {
using namespace c10;
using IntHeaderOnlyArrayRef = c10::IntArrayRef;
} // namespace headeronly

namespace stable {
using namespace at;
Tensor contiguous(const Tensor &), clone(const Tensor &), zero_(const Tensor &);
Tensor new_empty(const Tensor &, SMEMLINT_ANY), new_zeros(const Tensor &, SMEMLINT_ANY),
    narrow(const Tensor &, SMEMLINT_ANY), reshape(const Tensor &, SMEMLINT_ANY),
    transpose(const Tensor &, SMEMLINT_ANY), view(const Tensor &, SMEMLINT_ANY),
    fill_(const Tensor &, SMEMLINT_ANY), copy_(const Tensor &, SMEMLINT_ANY);
namespace accelerator {
using c10::DeviceGuard;
using c10::DeviceIndex;
DeviceIndex getCurrentDeviceIndex();
} // namespace accelerator
} // namespace stable

} // namespace torch
