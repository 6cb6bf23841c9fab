
PL_FN $ pl_wrapping_pow_$($ base, u32 power) {
  $ result = 1;
  for (; power != 0; power /= 2, base *= base) {
    if (power & 1) result *= base;
  }
  return result;
}
