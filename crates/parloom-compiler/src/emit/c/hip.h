
#define pl_shuffle(word, lane) __shfl(word, lane)
#define pl_shuffle_up(word, lanes) __shfl_up(word, lanes)
#define pl_shuffle_down(word, lanes) __shfl_down(word, lanes)
#define pl_ballot(flag) ((u64)__ballot(flag))
