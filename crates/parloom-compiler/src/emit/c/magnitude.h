
#ifdef PL_NVIDIA
// NVIDIA's assembler takes `fabs(x) >= 0` for true even where `x` is NaN, so it must not see that this is `fabs`.
PL_FN f$ pl_abs_f$(f$ x) {
  u$ bits = pl_bits_f$(x);
  asm("and.b$ %0, %0, %1;" : "+@"(bits) : "@"(~(u$)0 >> 1));
  return pl_from_bits_f$(bits);
}
PL_FN f$ pl_copysign_f$(f$ x, f$ sign) {
  return pl_from_bits_f$(pl_bits_f$(pl_abs_f$(x)) | (pl_bits_f$(sign) & ~(~(u$)0 >> 1)));
}
#else
#define pl_abs_f$ fabs
#define pl_copysign_f$ copysign
#endif
