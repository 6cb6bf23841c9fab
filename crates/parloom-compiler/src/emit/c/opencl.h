#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

typedef char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef float f32;

#if PL_SHUFFLES
#define PL_SUBGROUPS __attribute__((intel_reqd_sub_group_size(PL_WARP)))
#else
#define PL_SUBGROUPS
#endif
#define PL_KERNEL __kernel __attribute__((reqd_work_group_size(PL_BLOCK, 1, 1))) PL_SUBGROUPS void
#define PL_FN static inline __attribute__((always_inline))
#define PL_COLD static
#define PL_GLOBAL __global
#define PL_SHARED __local
#define PL_DECLARE_SHARED __local
#define PL_DYNAMIC_SHARED(name) __local u8* const name = (__local u8*)dynamic_shared
#define PL_DECLARE_VOTE __local u32 vote
#define PL_RESTRICT restrict

#define pl_thread() ((u32)get_local_id(0))
#define pl_block() ((u32)get_group_id(0))
#define pl_blocks() ((u32)get_num_groups(0))
#define pl_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define pl_barrier_any(flag) pl_vote(&vote, flag)
// OpenCL C 1.2 does not say how far `mem_fence` reaches, and NVIDIA's stops at the block.
#if defined(cl_nv_pragma_unroll)
#define pl_fence() asm volatile("membar.gl;" ::: "memory")
#elif __OPENCL_C_VERSION__ >= 300 && defined(__opencl_c_atomic_scope_device) && defined(__opencl_c_atomic_order_seq_cst)
#define pl_fence() atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)
#else
#define pl_fence() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif
#define pl_fence_host() pl_fence()
#define pl_may_not_end() do { volatile u8 alive = 0; } while (0)

PL_FN bool pl_vote(__local u32* vote, bool flag) {
  pl_barrier();
  if (pl_thread() == 0) *vote = 0;
  pl_barrier();
  if (flag) atomic_or(vote, 1u);
  pl_barrier();
  return *vote != 0;
}

#define pl_shuffle(word, lane) intel_sub_group_shuffle(word, lane)
#define pl_shuffle_up(word, lanes) intel_sub_group_shuffle_up(word, word, lanes)
#define pl_shuffle_down(word, lanes) intel_sub_group_shuffle_down(word, word, lanes)

#define pl_swap_if_u32(cell, expected, value) atomic_cmpxchg(cell, expected, value)
#define pl_swap_if_u64(cell, expected, value) atom_cmpxchg(cell, expected, value)
#define pl_advance(cell, by) atomic_add(cell, by)

// OpenCL C 1.2 has no atomic add of floats. NVIDIA's compiler takes PTX, and others offer an extension to 3.0.
#if defined(cl_nv_pragma_unroll)
PL_FN f32 pl_ptx_add_f32(__global f32* cell, f32 value) {
  __asm__ volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(value) : "l"(cell), "f"(value) : "memory");
  return value;
}
#define PL_ADD_F32_GLOBAL pl_ptx_add_f32
PL_FN f64 pl_ptx_add_f64(__global f64* cell, f64 value) {
  __asm__ volatile("atom.global.add.f64 %0, [%1], %2;" : "=d"(value) : "l"(cell), "d"(value) : "memory");
  return value;
}
#define PL_ADD_F64_GLOBAL pl_ptx_add_f64
#elif __OPENCL_C_VERSION__ >= 300 && defined(__opencl_c_atomic_scope_device)
#define PL_ADD(type, cell, value) \
  atomic_fetch_add_explicit((volatile __global type*)(cell), value, memory_order_relaxed, memory_scope_device)
#ifdef __opencl_c_ext_fp32_global_atomic_add
#define PL_ADD_F32_GLOBAL(cell, value) PL_ADD(atomic_float, cell, value)
#endif
#ifdef __opencl_c_ext_fp64_global_atomic_add
#define PL_ADD_F64_GLOBAL(cell, value) PL_ADD(atomic_double, cell, value)
#endif
#endif

#define pl_bits_f32(x) as_uint(x)
#define pl_bits_f64(x) as_ulong(x)
#define pl_from_bits_f32(x) as_float((u32)(x))
#define pl_from_bits_f64(x) as_double((u64)(x))
// Intel's `fmod` can be wrong for a subnormal and itself, and gives a subnormal divisor for its multiples. For an
// infinity `a - a` is the NaN that is wanted.
#define pl_remainder(a, b) \
  ((fabs(a) == fabs(b) && (a) != 0) || fabs(fmod(a, b)) == fabs(b) ? copysign((a) - (a), a) : fmod(a, b))
// Intel's optimiser takes `x * (0.0 / n)` for zero where `n` was an integer, although it may be NaN. It also takes
// a float's trip through an integer for `trunc`, which can give -0.0. These hide the values, and add no bit.
#ifdef cl_intel_subgroups
#define pl_divisor(type, x) pl_from_bits_##type(pl_bits_##type(x) | (get_work_dim() - 1))
#define pl_whole(type, x) ((type)((x) | (type)(get_work_dim() - 1)))
#else
#define pl_divisor(type, x) (x)
#define pl_whole(type, x) (x)
#endif
#define pl_mul_high(a, b) mul_hi(a, b)
#define pl_mul_high_u64(a, b) mul_hi((u64)(a), (u64)(b))
#define pl_count_ones_u32(x) ((u32)popcount(x))
#define pl_count_ones_u64(x) ((u32)popcount(x))
#define pl_leading_zeros_u32(x) ((u32)clz(x))
#define pl_leading_zeros_u64(x) ((u32)clz(x))
