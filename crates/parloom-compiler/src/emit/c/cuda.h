
#define pl_shuffle(word, lane) __shfl_sync(~0u, word, lane)
#define pl_shuffle_up(word, lanes) __shfl_up_sync(~0u, word, lanes)
#define pl_shuffle_down(word, lanes) __shfl_down_sync(~0u, word, lanes)
#define pl_ballot(flag) ((u64)__ballot_sync(~0u, flag))
