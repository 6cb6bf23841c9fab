
#define pl_shuffle(word, lane) __shfl_sync(~0u, word, lane)
#define pl_shuffle_up(word, lanes) __shfl_up_sync(~0u, word, lanes)
#define pl_shuffle_down(word, lanes) __shfl_down_sync(~0u, word, lanes)
#define pl_ballot(flag) ((u64)__ballot_sync(~0u, flag))

#define pl_group_mask(width) (~0u >> (32 - (width)) << pl_group_start(width))
#define pl_group_shuffle(word, lane, width) __shfl_sync(pl_group_mask(width), word, (lane) % (width), width)
#define pl_group_ballot(flag, width) pl_group_bits(__ballot_sync(pl_group_mask(width), flag), width)
#define pl_group_barrier(width) __syncwarp(pl_group_mask(width))
