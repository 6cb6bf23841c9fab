
// Guards values that no instruction can take at once. A lock is held for a few loads and stores.
__device__ u32 pl_locks[4096];

PL_FN u32* pl_lock_of(const void* cell) { return pl_locks + ((u64)cell * 0x9e3779b97f4a7c15ull >> 52); }
