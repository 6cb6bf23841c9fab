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

// Dynamic shared memory, under the name that the emitter gives it.
extern thread_local unsigned char on_chip[];

// Waits until the rest of the warp or block has reached the same line, and gives this lane's result.
unsigned long long simulator_meet(simulator::Stop stop, unsigned line, unsigned value, unsigned operand);
}
