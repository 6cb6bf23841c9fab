
#define PL_SHUFFLE$(name, primitive)                              \
  PL_FN acc$ name(acc$ a, u32 lanes) {                            \
    u32 words[WORDS$];                                            \
    pack$(a, words);                                              \
    for (int w = 0; w < WORDS$; ++w) words[w] = primitive(words[w], lanes); \
    return unpack$(words);                                        \
  }
PL_SHUFFLE$(shuffle$, pl_shuffle)
PL_SHUFFLE$(shuffle_up$, pl_shuffle_up)
PL_SHUFFLE$(shuffle_down$, pl_shuffle_down)

// Folds the first `lanes` lanes pairwise, rounded up to a power of two. The result is in lane 0.
PL_FN acc$ warp_fold$(acc$ a, u32 lanes) {
#pragma unroll
  for (u32 step = 1; step < lanes; step *= 2) a = combine$(a, shuffle_down$(a, step));
  return a;
}

// Folds the threads pairwise. Every thread receives the result. It ends with a barrier, so `warps` is free again.
PL_FN acc$ block_fold$(acc$ a, PL_SHARED acc$* warps) {
  a = warp_fold$(a, PL_WARP);
  if (pl_lane() == 0) warps[pl_warp()] = a;
  pl_barrier();
  a = empty$();
  if (pl_lane() < PL_WARPS) a = warps[pl_lane()];
  pl_barrier();
  return shuffle$(warp_fold$(a, PL_WARPS), 0);
}

// Gives each lane the fold of the lanes before it, and all of them the warp's total.
PL_FN acc$ warp_scan$(acc$ a, acc$* total) {
#pragma unroll
  for (u32 step = 1; step < PL_WARP; step *= 2) {
    const acc$ earlier = shuffle_up$(a, step);
    if (pl_lane() >= step) a = combine$(earlier, a);
  }
  *total = shuffle$(a, PL_WARP - 1);
  a = shuffle_up$(a, 1);
  return pl_lane() == 0 ? empty$() : a;
}

// Gives each thread the fold of the threads before it, and all of them the block's total.
PL_FN acc$ block_scan$(acc$ a, PL_SHARED acc$* warps, acc$* total) {
  acc$ own_warp, each = empty$();
  a = warp_scan$(a, &own_warp);
  if (pl_lane() == 0) warps[pl_warp()] = own_warp;
  pl_barrier();
  if (pl_lane() < PL_WARPS) each = warps[pl_lane()];
  pl_barrier();
  return combine$(shuffle$(warp_scan$(each, total), pl_warp()), a);
}
