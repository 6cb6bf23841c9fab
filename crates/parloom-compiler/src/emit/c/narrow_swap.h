
// Devices compare and swap only whole words, so this leaves the word's other bytes as it finds them.
PL_FN u$ pl_swap_if_u$_@(@ u$* cell, u$ expected, u$ value) {
  const u32 byte = (u32)(u64)cell & 3, shift = 8 * byte, mask = ((1u << $) - 1) << shift;
  @ u32* word = (@ u32*)((@ u8*)cell - byte);
  u32 seen = *(volatile @ u32*)word;
  while ((seen & mask) >> shift == expected) {
    const u32 before = seen;
    seen = pl_swap_if_u32(word, before, (before & ~mask) | (u32)value << shift);
    if (seen == before) break;
  }
  return (u$)(seen >> shift);
}
