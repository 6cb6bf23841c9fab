
// Takes room for an entry and gives its first word, or zero once the log is full. The count stops growing soon after
// that, so it cannot wrap.
PL_COLD u32 pl_log(PL_GLOBAL u64* log, u32 words, u32 capacity) {
  PL_GLOBAL u32* taken = (PL_GLOBAL u32*)log;
  if (*(volatile PL_GLOBAL u32*)taken > capacity) return 0;
  const u32 before = pl_advance(taken, words);
  if (before + words <= capacity) return 1 + before;
  if (before < capacity) log[1 + before] = 0;
  return 0;
}
