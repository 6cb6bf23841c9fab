//! Small loops that each test one feature.

mod array_of_ptrs;
mod copy8;
mod daxpy;
mod empty;
mod if_quad;
mod index_list;
mod init_view;
mod mat_mat_shared;
mod multi_reduce;
mod nested_init;
mod pi;
mod reduce3_int;
mod reduce_struct;
mod three_outputs;
mod trap_int;

use super::Entry;

pub const KERNELS: &[Entry] = &[
    Entry::of::<array_of_ptrs::ArrayOfViews>(),
    Entry::of::<copy8::Copy8>(),
    Entry::of::<daxpy::Daxpy<false>>(),
    Entry::of::<daxpy::Daxpy<true>>(),
    Entry::of::<empty::Empty>(),
    Entry::of::<if_quad::IfQuad>(),
    Entry::of::<index_list::IndexList<false>>(),
    Entry::of::<index_list::IndexList<true>>(),
    Entry::of::<three_outputs::ThreeOutputs<false>>(),
    Entry::of::<init_view::InitView<false>>(),
    Entry::of::<init_view::InitView<true>>(),
    Entry::of::<mat_mat_shared::MatMatShared>(),
    Entry::of::<three_outputs::ThreeOutputs<true>>(),
    Entry::of::<nested_init::NestedInit>(),
    Entry::of::<pi::Pi<true>>(),
    Entry::of::<pi::Pi<false>>(),
    Entry::of::<reduce3_int::Reduce3Int>(),
    Entry::of::<reduce_struct::ReduceStruct>(),
    Entry::of::<trap_int::TrapInt>(),
    Entry::of::<multi_reduce::MultiReduce>(),
];
