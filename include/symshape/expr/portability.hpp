// Compiler-specific attributes.
#pragma once

#ifdef __CUDACC__
#define SYMSHAPE_HOST_DEVICE __host__ __device__
#else
#define SYMSHAPE_HOST_DEVICE
#endif

// For the generated size arithmetic, which must dissolve into its caller on the host and on the device.
#define SYMSHAPE_INLINE [[gnu::always_inline]] SYMSHAPE_HOST_DEVICE

#define SYMSHAPE_COLD [[gnu::cold, gnu::noinline]]
