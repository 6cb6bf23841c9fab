//! Graphs that are a chain of kernels.

use std::ffi::c_void;
use std::ptr;

use super::Handle;
use super::api::{Errors, call};
use super::driver::{Gpu, Vendor, pointers_to, shared};
use crate::backend::gpu::driver::{Call, DriverResult, Graph, Graphs, Stream};

/// Lends the vendor's description of a call.
fn describe<V: Vendor, T>(call: Call<'_>, borrow: impl FnOnce(*const c_void) -> T) -> T {
    let mut pointers = pointers_to(call.parameters);
    borrow(ptr::from_ref(&V::kernel_node(call.function.0, call.grid, pointers.as_mut_ptr())).cast())
}

impl<V: Vendor> Graphs for Gpu<V> {
    unsafe fn build(&self, calls: &mut dyn Iterator<Item = Call<'_>>) -> DriverResult<Graph> {
        self.vendor.enter()?;
        let (mut template, mut executable, mut nodes) = (0, 0, Vec::<Handle>::new());
        // SAFETY: the caller passes valid calls, whose parameters the driver copies. Each node follows the one before.
        unsafe {
            shared!(self, create_graph(&mut template, 0))?;
            let build = || {
                for call in calls {
                    let (mut node, before) = (0, nodes.last().map_or(ptr::null(), ptr::from_ref));
                    let count = usize::from(!before.is_null());
                    describe::<V, _>(call, |call| {
                        shared!(self, add_kernel_node(&mut node, template, before, count, call))
                    })?;
                    nodes.push(node);
                }
                shared!(self, instantiate_graph(&mut executable, template, 0))
            };
            build().inspect_err(|_| _ = (self.calls.destroy_graph.call)(template))?;
        }
        Ok(Graph { template, executable, nodes })
    }

    unsafe fn patch(&self, graph: &Graph, node: usize, call: Call<'_>) -> DriverResult {
        self.vendor.enter()?;
        // SAFETY: the caller passes a live graph and a valid call, whose parameters the driver copies.
        describe::<V, _>(call, |call| unsafe {
            shared!(self, patch_kernel_node(graph.executable, graph.nodes[node], call))
        })
    }

    unsafe fn replay(&self, stream: Stream, graph: &Graph) -> DriverResult {
        self.vendor.enter()?;
        // SAFETY: the caller passes live handles.
        unsafe { shared!(self, launch_graph(graph.executable, stream.0)) }
    }

    unsafe fn destroy(&self, graph: Graph) {
        if self.vendor.enter().is_ok() {
            // SAFETY: the caller passes a live graph that is not running.
            unsafe {
                (self.calls.destroy_executable.call)(graph.executable);
                (self.calls.destroy_graph.call)(graph.template);
            }
        }
    }
}
