
PL_FN void keep$(PL_GLOBAL u8* values, u64 position, acc$ a) {
  u32 words[WORDS$];
  pack$(a, words);
  for (int w = 0; w < WORDS$; ++w) ((PL_GLOBAL u32*)values)[position * WORDS$ + w] = words[w];
}

PL_FN acc$ kept$(PL_GLOBAL u8* values, u64 position) {
  u32 words[WORDS$];
  for (int w = 0; w < WORDS$; ++w) words[w] = ((PL_GLOBAL u32*)values)[position * WORDS$ + w];
  return unpack$(words);
}
