
#define pl_shuffle(word, lane) __shfl(word, lane)
#define pl_shuffle_up(word, lanes) __shfl_up(word, lanes)
#define pl_shuffle_down(word, lanes) __shfl_down(word, lanes)
#define pl_ballot(flag) ((u64)__ballot(flag))

// A group's lanes run in step, so only the compiler has to be kept from moving accesses.
#define pl_group_shuffle(word, lane, width) __shfl(word, (lane) % (width), width)
#define pl_group_ballot(flag, width) pl_group_bits(__ballot(flag), width)
#define pl_group_barrier(width) \
  (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"), __builtin_amdgcn_wave_barrier(), \
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"))
