// What a compiled kernel and the scheduler share. Kernels include it, so it includes nothing.

namespace simulator {

struct Index {
  unsigned x, y, z;
};

// Why a lane has stopped.
enum class Stop { Shuffle, ShuffleUp, ShuffleDown, Ballot, Barrier, BarrierOr, End };

}  // namespace simulator

// One launch runs at a time, so these can be plain variables.
extern "C" {
extern simulator::Index threadIdx, blockIdx, blockDim, gridDim;
extern unsigned simulator_warp;

// Dynamic shared memory, under the name that the emitter gives it.
extern thread_local unsigned char on_chip[];

// Waits until the rest of the block, or the warp's lanes in `mask`, have reached the same line, and gives this lane's
// result. With no mask, it meets whichever lanes of the warp are at that line once nothing else can move, as on AMD.
unsigned long long simulator_meet(simulator::Stop stop, unsigned line, unsigned long long mask, unsigned value,
                                  unsigned operand);
}
