//! The Livermore loops.

mod diff_predict;
mod eos;
mod first_diff;
mod first_min;
mod first_sum;
mod gen_lin_recur;
mod hydro_1d;
mod hydro_2d;
mod int_predict;
mod planckian;
mod tridiag_elim;

use super::Entry;

pub const KERNELS: &[Entry] = &[
    Entry::of::<diff_predict::DiffPredict>(),
    Entry::of::<eos::Eos>(),
    Entry::of::<first_diff::FirstDiff>(),
    Entry::of::<first_min::FirstMin>(),
    Entry::of::<first_sum::FirstSum>(),
    Entry::of::<gen_lin_recur::GenLinRecur>(),
    Entry::of::<hydro_1d::Hydro1d>(),
    Entry::of::<hydro_2d::Hydro2d>(),
    Entry::of::<int_predict::IntPredict>(),
    Entry::of::<planckian::Planckian>(),
    Entry::of::<tridiag_elim::TridiagElim>(),
];
