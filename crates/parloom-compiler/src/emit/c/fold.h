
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

// Folds the first `lanes` lanes in order, rounded up to a power of two. The result is in lane 0.
PL_FN acc$ warp_fold$(acc$ a, u32 lanes) {
#pragma unroll
  for (u32 step = 1; step < lanes; step *= 2) a = combine$(a, shuffle_down$(a, step));
  return a;
}

// Every thread receives the result. It ends with a barrier, so `warps` is free again.
PL_FN acc$ block_fold$(acc$ a, PL_SHARED acc$* warps) {
  a = warp_fold$(a, PL_WARP);
  if (pl_lane() == 0) warps[pl_warp()] = a;
  pl_barrier();
  a = empty$();
  if (pl_lane() < PL_WARPS) a = warps[pl_lane()];
  pl_barrier();
  return shuffle$(warp_fold$(a, PL_WARPS), 0);
}

// Each half of a published word carries the launch's epoch or a piece of the value, so a reader needs no fence to
// know that the value is whole, and no slot needs clearing between launches.
PL_FN void publish$(volatile PL_GLOBAL u64* slot, acc$ a, u32 epoch) {
  u32 words[WORDS$];
  pack$(a, words);
  for (int w = 0; w < WORDS$; ++w) slot[w] = (u64)epoch << 32 | words[w];
}

PL_FN bool receive$(volatile PL_GLOBAL u64* slot, acc$* a, u32 epoch) {
  u32 words[WORDS$];
  bool whole = true;
  for (int w = 0; w < WORDS$; ++w) {
    const u64 word = slot[w];
    words[w] = (u32)word;
    whole &= (u32)(word >> 32) == epoch;
  }
  *a = unpack$(words);
  return whole;
}
