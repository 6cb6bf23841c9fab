
// A scan by two sweeps of the pairwise tree, whose bits do not depend on how it is cut into tiles and runs.
// After the sweep up, each cell or slot holds the largest subtree that ends there. A prefix is then the fold of one
// subtree for each bit that is set in its position, the highest first.

// The cell of a tile's k-th iteration. A thread sweeps a run of PL_ITEMS, and runs are spaced to fall in different banks.
#define pl_cell(k) ((k) / PL_ITEMS * PL_RUN + (k) % PL_ITEMS)
#define pl_run_end(thread) ((thread) * PL_RUN + PL_ITEMS - 1)

// Gives the tile's total.
PL_FN acc$ sweep_up$(PL_SHARED acc$* tree) {
  const u32 thread = pl_thread();
  PL_SHARED acc$* run = tree + thread * PL_RUN;
  pl_barrier();
#pragma unroll
  for (u32 step = 1; step < PL_ITEMS; step *= 2) {
#pragma unroll
    for (u32 k = 2 * step - 1; k < PL_ITEMS; k += 2 * step) run[k] = combine$(run[k - step], run[k]);
  }
  for (u32 step = 1; step < PL_BLOCK; step *= 2) {
    pl_barrier();
    if (((thread + 1) & (2 * step - 1)) == 0) {
      run[PL_ITEMS - 1] = combine$(tree[pl_run_end(thread - step)], run[PL_ITEMS - 1]);
    }
  }
  pl_barrier();
  return tree[pl_run_end(PL_BLOCK - 1)];
}

// Leaves each cell with its prefix. `earlier` holds the subtree for each bit that is set in `tile`.
PL_FN void sweep_down$(PL_SHARED acc$* tree, PL_SHARED acc$* earlier, u32 tile) {
  const u32 thread = pl_thread();
  PL_SHARED acc$* run = tree + thread * PL_RUN;
  acc$ before = empty$();
  pl_barrier();
  for (u32 bits = tile; bits != 0;) {
    const u32 bit = 31 - pl_leading_zeros_u32(bits);
    before = combine$(before, earlier[bit]);
    bits ^= 1u << bit;
  }
  for (u32 step = PL_BLOCK / 2; step > 0; step /= 2) {
    if (thread & step) before = combine$(before, tree[pl_run_end((thread & (0u - step)) - 1)]);
  }
  pl_barrier();
  run[PL_ITEMS - 1] = before;
#pragma unroll
  for (u32 step = PL_ITEMS / 2; step > 0; step /= 2) {
#pragma unroll
    for (u32 k = 2 * step - 1; k < PL_ITEMS; k += 2 * step) {
      const acc$ left = run[k - step], prefix = run[k];
      run[k - step] = prefix;
      run[k] = combine$(prefix, left);
    }
  }
  pl_barrier();
}

// Fetches the subtrees for those bits of `tile` that are in `bits`. In one launch, tiles are numbered by ticket, so
// those waited for are running. In phases, every slot is whole already.
PL_FN void fetch_earlier$(PL_SHARED acc$* earlier, u32 tile, u32 bits, PL_GLOBAL u64* slots, u32 epoch, bool wait) {
  for (u32 bit = pl_thread(); bit < 31; bit += PL_BLOCK) {
    if (((tile & bits) >> bit & 1) == 0) continue;
    acc$ subtree;
    while (!receive$(slots + (u64)((tile >> bit << bit) - 1) * WORDS$, &subtree, epoch) && wait) continue;
    earlier[bit] = subtree;
  }
}

// A tile publishes its subtree before it waits for anything outside that, so no chain of waits is longer than the
// tree is deep.
PL_FN void look_back$(acc$ total, PL_SHARED acc$* earlier, u32 tile, PL_GLOBAL u64* slots, u32 epoch) {
  const u32 inside = tile & ~(tile + 1);
  fetch_earlier$(earlier, tile, inside, slots, epoch, true);
  pl_barrier();
  if (pl_thread() == 0) {
    for (u32 bit = 0; inside >> bit != 0; ++bit) total = combine$(earlier[bit], total);
    publish$(slots + (u64)tile * WORDS$, total, epoch);
  }
  pl_barrier();
  fetch_earlier$(earlier, tile, ~inside, slots, epoch, true);
}

// The sweep up over the tiles' totals. One block runs it.
PL_FN void sweep_slots$(PL_GLOBAL u64* slots, u32 count, u32 epoch) {
  for (u64 step = 1; step < count; step *= 2) {
    for (u64 slot = (pl_thread() + 1) * 2 * step - 1; slot < count; slot += PL_BLOCK * 2 * step) {
      acc$ left, right;
      receive$(slots + (slot - step) * WORDS$, &left, epoch);
      receive$(slots + slot * WORDS$, &right, epoch);
      publish$(slots + slot * WORDS$, combine$(left, right), epoch);
    }
    pl_barrier();
  }
}
