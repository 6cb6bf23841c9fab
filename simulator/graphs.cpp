// Graphs. Only a chain of kernels is simulated, so a missing dependency is an error.

#include "core.h"

namespace simulator {
namespace {

using Chain = std::vector<std::shared_ptr<const Call>>;

struct Executable {
  const void* graph;
  Chain calls;
};

// A node's handle is its graph's, above its number.
constexpr int NODE_BITS = 20;

void* node_of(const void* graph, size_t number) { return reinterpret_cast<void*>(uintptr_t(graph) << NODE_BITS | number); }

}  // namespace

void* create_graph() { return create(Kind::Graph, std::make_shared<Chain>()); }

void* add_node(const void* graph, const void* before, size_t dependencies, const Call& call) {
  const auto chain = object_of<Chain>(Kind::Graph, graph);
  if (!chain || dependencies != !chain->empty()) return nullptr;
  if (dependencies != 0 && before != node_of(graph, chain->size() - 1)) return nullptr;
  chain->push_back(std::make_shared<Call>(call));
  return node_of(graph, chain->size() - 1);
}

void* instantiate(const void* graph) {
  const auto chain = object_of<Chain>(Kind::Graph, graph);
  if (setting("SIMULATOR_GRAPHS", "on") == "refused") return nullptr;
  return chain ? create(Kind::Executable, std::make_shared<Executable>(Executable{graph, *chain})) : nullptr;
}

bool patch(const void* handle, const void* node, const Call& call) {
  const auto executable = object_of<Executable>(Kind::Executable, handle);
  const size_t number = uintptr_t(node) % (1 << NODE_BITS);
  if (!executable || !object_of<Chain>(Kind::Graph, executable->graph)) return false;
  if (node != node_of(executable->graph, number) || number >= executable->calls.size()) return false;
  if (executable->calls[number]->kernel != call.kernel) return false;
  return executable->calls[number] = std::make_shared<Call>(call), true;
}

bool replay(const void* handle, const void* stream) {
  const auto executable = object_of<Executable>(Kind::Executable, handle);
  // A later patch does not reach this copy of the calls.
  return executable && enqueue(stream, [handle, calls = executable->calls] {
    if (!object_of<Executable>(Kind::Executable, handle, ANY_GPU)) fail("a graph was destroyed during a replay");
    for (const auto& call : calls) call->run();
  });
}

}  // namespace simulator
