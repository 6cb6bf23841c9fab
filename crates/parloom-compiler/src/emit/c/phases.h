
// Replaces each slot by the fold of those before it, and posts the total. One block runs it.
PL_FN void scan_slots$(PL_GLOBAL u64* slots, u32 count, PL_SHARED acc$* cells, PL_GLOBAL u64* mailbox, u32 epoch) {
  acc$ total = empty$();
  for (u32 first = 0; first < count; first += PL_BLOCK) {
    const u64 slot = first + pl_thread();
    acc$ a = empty$(), run;
    if (slot < count) receive$(slots + slot * WORDS$, &a, epoch);
    a = combine$(total, block_scan$(a, cells, &run));
    if (slot < count) publish$(slots + slot * WORDS$, a, epoch);
    total = combine$(total, run);
  }
  if (pl_thread() == 0) publish$(mailbox, total, epoch);
}
