// Paddle's CPU build will not put an op into a program unless some kernel is registered for it. Empty entries let it
// build GPU-only ops, and so run their InferMeta. The entries are never executed.
#include <paddle/phi/core/kernel_factory.h>

extern "C" void declare_kernel(const char* op) {
  for (const auto dtype : {phi::DataType::FLOAT16, phi::DataType::FLOAT32, phi::DataType::INT8}) {
    phi::KernelFactory::Instance().kernels()[op][{phi::Backend::GPU, phi::DataLayout::ALL_LAYOUT, dtype}];
  }
}
