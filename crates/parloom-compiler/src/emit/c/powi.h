
// By repeated squaring, with the same roundings as on the host.
PL_FN $ pl_powi_$($ base, i32 power) {
  $ result = 1;
  for (u32 left = power < 0 ? 0u - (u32)power : (u32)power; left != 0; left /= 2, base *= base) {
    if (left & 1) result *= base;
  }
  return power < 0 ? 1 / result : result;
}
