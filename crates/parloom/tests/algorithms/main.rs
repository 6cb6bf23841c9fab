//! Algorithms and containers, checked against the standard library on whichever device `PARLOOM_DEVICE` names.
//!
//! The ignored tests, named `large_*`, take larger sizes.

mod containers;
mod inputs;
mod maps;
mod random;
mod sort;
mod standard;
