// Compiler-specific attributes.
#pragma once

#ifdef __CUDACC__
#define SYMSHAPE_HOST_DEVICE __host__ __device__
#else
#define SYMSHAPE_HOST_DEVICE
#endif

// Goes before a host-device template that calls host code for some arguments. Only the host can pass those, so
// nvcc's check is turned off.
#ifdef __NVCC__
#define SYMSHAPE_MAY_CALL_HOST _Pragma("nv_exec_check_disable")
#else
#define SYMSHAPE_MAY_CALL_HOST
#endif

// An empty constant that device code may pass by reference.
#ifdef __CUDA_ARCH__
#define SYMSHAPE_CONSTANT static constexpr __device__
#else
#define SYMSHAPE_CONSTANT inline constexpr
#endif

// For the generated size arithmetic, which must be inlined into its caller on the host and on the device.
#define SYMSHAPE_INLINE [[gnu::always_inline]] SYMSHAPE_HOST_DEVICE

// Until a second thread starts, counts of references need no atomic instructions.
#if defined(SYMSHAPE_STARTS_NO_THREAD)
#define SYMSHAPE_HAS_ONE_THREAD true
#elif __has_include(<sys/single_threaded.h>) && !defined(__CUDACC__)
#include <sys/single_threaded.h>
#define SYMSHAPE_HAS_ONE_THREAD (__libc_single_threaded != 0)
#else
#define SYMSHAPE_HAS_ONE_THREAD false
#endif

#define SYMSHAPE_COLD [[gnu::cold, gnu::noinline]]
