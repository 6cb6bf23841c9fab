
// A power that is at most x / base can be raised once more without passing x, so nothing overflows.
PL_FN u32 pl_integer_log_$($ x, $ base) {
  const $ limit = x / base;
  u32 count = 0;
  for ($ power = 1; power <= limit; power *= base) count++;
  return count;
}
