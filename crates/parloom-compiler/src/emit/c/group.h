
// A group is `width` neighbouring lanes of a warp. Its collectives leave the warp's other groups alone.
PL_FN acc$ group_shuffle$(acc$ a, u32 lane, u32 width) {
  u32 words[WORDS$];
  pack$(a, words);
  for (int w = 0; w < WORDS$; ++w) words[w] = pl_group_shuffle(words[w], lane, width);
  return unpack$(words);
}

// Folds every `first_step`-th lane pairwise. Every lane receives the result.
PL_FN acc$ group_fold$(acc$ a, u32 first_step, u32 width) {
#pragma unroll
  for (u32 step = first_step; step < width; step *= 2) a = combine$(a, group_shuffle$(a, pl_thread() + step, width));
  return group_shuffle$(a, 0, width);
}

// Gives each lane the fold of the lanes before it, and all of them the group's total.
PL_FN acc$ group_scan$(acc$ a, u32 width, acc$* total) {
#pragma unroll
  for (u32 step = 1; step < width; step *= 2) {
    const acc$ earlier = group_shuffle$(a, pl_thread() - step, width);
    if (pl_thread() % width >= step) a = combine$(earlier, a);
  }
  *total = group_shuffle$(a, width - 1, width);
  a = group_shuffle$(a, pl_thread() - 1, width);
  return pl_thread() % width == 0 ? empty$() : a;
}
