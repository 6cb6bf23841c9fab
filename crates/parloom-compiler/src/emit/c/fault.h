
// The first failure on a queue closes the gate behind it, and leaves its record in host memory.
PL_FN bool pl_fails_first(PL_GLOBAL u32* control) {
  PL_GLOBAL u32* gate = control + 1;
  return *(volatile PL_GLOBAL u32*)gate == 0 && pl_swap_if_u32(gate, 0u, 1u) == 0;
}

PL_FN void pl_seal(volatile PL_GLOBAL u64* record, u64 serial, u32 site) {
  record[1] = site;
  pl_fence_host();
  record[0] = serial;
  pl_fence_host();
}

PL_COLD void pl_fail(PL_GLOBAL u32* control, volatile PL_GLOBAL u64* record, u64 serial, u32 site, u64 index, u64 extent) {
  if (!pl_fails_first(control)) return;
  record[2] = index;
  record[3] = extent;
  pl_seal(record, serial, site);
}
