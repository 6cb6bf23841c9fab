
// Without shuffles, a block folds and scans through shared memory. Both end with a barrier, so `cells` is free again.

// Folds the threads pairwise. Every thread receives the result.
PL_FN acc$ block_fold$(acc$ a, PL_SHARED acc$* cells) {
  const u32 thread = pl_thread();
  cells[thread] = a;
  pl_barrier();
  for (u32 step = 1; step < PL_BLOCK; step *= 2) {
    const u32 left = thread * 2 * step;
    if (left + step < PL_BLOCK) cells[left] = combine$(cells[left], cells[left + step]);
    pl_barrier();
  }
  a = cells[0];
  pl_barrier();
  return a;
}

// Gives each thread the fold of the threads before it, and all of them the block's total.
PL_FN acc$ block_scan$(acc$ a, PL_SHARED acc$* cells, acc$* total) {
  const u32 thread = pl_thread();
  cells[thread] = a;
  pl_barrier();
  for (u32 step = 1; step < PL_BLOCK; step *= 2) {
    if (thread >= step) a = combine$(cells[thread - step], a);
    pl_barrier();
    cells[thread] = a;
    pl_barrier();
  }
  *total = cells[PL_BLOCK - 1];
  a = empty$();
  if (thread > 0) a = cells[thread - 1];
  pl_barrier();
  return a;
}
