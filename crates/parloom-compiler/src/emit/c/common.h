
#define PL_WARPS (PL_BLOCK / PL_WARP)
#define pl_lane() (pl_thread() % PL_WARP)
#define pl_warp() (pl_thread() / PL_WARP)
#define pl_group_start(width) (pl_lane() / (width) * (width))
#define pl_group_bits(votes, width) ((u64)(votes) >> pl_group_start(width) & ~(u64)0 >> (64 - (width)))
#define pl_trailing_zeros_u32(x) pl_count_ones_u32(~(x) & ((x) - 1))
#define pl_trailing_zeros_u64(x) pl_count_ones_u64(~(x) & ((x) - 1))

#if defined(__CUDA_ARCH__) || defined(cl_nv_pragma_unroll)
#define PL_NVIDIA
// Keeps arithmetic from being narrowed to 16 bits, in which NVIDIA's compiler negates -32768 to +32768.
PL_FN u32 pl_in_32_bits(u32 x) {
  asm("mov.b32 %0, %0;" : "+r"(x));
  return x;
}
#else
#define pl_in_32_bits(x) (x)
#endif

// x / d for x below 2^31, where `reciprocal` holds d's multiplier and above it the shift.
PL_FN u32 pl_divide(u32 x, u64 reciprocal) { return (pl_mul_high(x, (u32)reciprocal) + x) >> (u32)(reciprocal >> 32); }

// Numbers the blocks in the order in which they ask. The last leaves the counter at zero for the next launch.
PL_FN u32 pl_take_ticket(PL_GLOBAL u32* control) {
  const u32 ticket = pl_advance(control, 1u);
  if (ticket == pl_blocks() - 1) *(volatile PL_GLOBAL u32*)control = 0;
  return ticket;
}

// Whether every other block has come here too. If so, this one sees what their first threads wrote before that.
PL_FN bool pl_finishes_last(PL_SHARED u32* ticket, PL_GLOBAL u32* control) {
  if (pl_thread() == 0) {
    pl_fence();
    *ticket = pl_take_ticket(control);
    pl_fence();
  }
  pl_barrier();
  return *ticket == pl_blocks() - 1;
}
