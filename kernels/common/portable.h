/* The few words that differ between C11 and OpenCL C 1.2, so that one source serves host and device. CONSTANT and
 * UNROLL are for models too. */
#ifndef DROVE_COMMON_PORTABLE_H
#define DROVE_COMMON_PORTABLE_H

#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define uint32_t uint
#define uint64_t ulong
#define int64_t long
#define DROVE_IS_KNOWN(value) false
#define DROVE_GLOBAL __global
#define CONSTANT __constant
#define UNROLL _Pragma("unroll")
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define DROVE_GLOBAL
#define CONSTANT static const
#define DROVE_IS_KNOWN __builtin_constant_p
#define UNROLL _Pragma("GCC unroll 16")
#endif

/* Inlining is what lets a model's constants reach the driver's loops. */
#define DROVE_INLINE static inline __attribute__((always_inline, unused))

#endif
