
// The block that finishes last folds the partial results, always in the same order, and posts the total. It alone
// gives `true`.
PL_FN bool finish_reduction$(acc$ a, PL_SHARED acc$* warps, PL_SHARED u32* ticket, PL_GLOBAL u32* control,
                             PL_GLOBAL u64* slots, PL_GLOBAL u64* mailbox, u32 epoch) {
  a = block_fold$(a, warps);
  if (pl_blocks() > 1) {
    if (pl_thread() == 0) publish$(slots + pl_block() * WORDS$, a, epoch);
    if (!pl_finishes_last(ticket, control)) return false;
    a = block_fold$(fold_slots$(slots, pl_blocks()), warps);
  }
  if (pl_thread() == 0) publish$(mailbox, a, epoch);
  return true;
}
