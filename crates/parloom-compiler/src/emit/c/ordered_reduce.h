
// Folds the slots pairwise, whatever the block's size, and posts the total. One block runs it, and overwrites slots.
PL_FN void post_pairwise$(PL_GLOBAL u64* slots, u32 count, PL_SHARED acc$* cells, PL_GLOBAL u64* mailbox, u32 epoch) {
  u32 each = 1;
  while (each * PL_BLOCK < count) each *= 2;
  const u32 first = pl_thread() * each;
  acc$ a = empty$(), b;
  for (u32 half_span = 1; half_span < each; half_span *= 2) {
    for (u32 left = first; left < first + each && left + half_span < count; left += 2 * half_span) {
      receive$(slots + left * WORDS$, &a, epoch);
      receive$(slots + (left + half_span) * WORDS$, &b, epoch);
      publish$(slots + left * WORDS$, combine$(a, b), epoch);
    }
  }
  if (first < count) receive$(slots + first * WORDS$, &a, epoch);
  a = block_fold$(a, cells);
  if (pl_thread() == 0) publish$(mailbox, a, epoch);
}
