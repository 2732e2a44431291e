/* The built-in types and functions of OpenCL C that Drove's kernels use, for NVIDIA's CUDA compiler. See kernels.py. */
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long uintptr_t;
typedef long ptrdiff_t;

#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define barrier(fences) __syncthreads()

/* Only the first dimension has more than one work-item in a group. */
#define get_group_id(dimension) ((size_t)((dimension) ? blockIdx.y : blockIdx.x))
#define get_num_groups(first) ((size_t)gridDim.x)
#define get_local_id(first) ((size_t)threadIdx.x)
#define get_local_size(first) ((size_t)blockDim.x)
#define get_global_id(first) ((size_t)blockIdx.x * blockDim.x + threadIdx.x)
#define get_global_size(first) ((size_t)gridDim.x * blockDim.x)

#define popcount __popc
#define clz __clzll
#define mul_hi __umulhi
#define as_float __uint_as_float
#define as_uint __float_as_uint
#define clamp(value, low, high) min(max(value, low), high)

#define atomic_add atomicAdd
#define atomic_inc(place) atomicAdd(place, 1)
#define atomic_max atomicMax
#define atomic_or atomicOr
#define atomic_xchg atomicExch
#define atomic_cmpxchg atomicCAS
