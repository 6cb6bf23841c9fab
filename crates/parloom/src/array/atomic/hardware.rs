//! Atomic operations on the host's memory.

use std::mem::transmute_copy;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{
    AtomicBool, AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64,
};

use parloom_compiler::ir::{AtomicOp, Fold};
use parloom_compiler::scalar::Scalar;
use parloom_compiler::syntax::Type;

use crate::backend::Words;
use crate::reducer::{Folds, Max, Min, Product};
use crate::value::{Number, Portable};

/// What a cell that holds `old` holds after the operation.
#[inline(always)]
pub(super) fn after<T: Number>(old: T, op: AtomicOp, operand: T) -> T {
    let (a, b) = (old.to_word(), operand.to_word());
    match op {
        AtomicOp::Load => old,
        AtomicOp::Store | AtomicOp::Swap => operand,
        AtomicOp::Add => old.sum_with(operand),
        AtomicOp::Sub if T::SCALAR.is_float() => old - operand,
        AtomicOp::Sub => T::from_word(a.wrapping_sub(b)),
        AtomicOp::Mul => Product::combine(old, operand),
        AtomicOp::Min | AtomicOp::Max if old.partial_cmp(&old).is_none() => operand,
        AtomicOp::Min => Min::combine(old, operand),
        AtomicOp::Max => Max::combine(old, operand),
        AtomicOp::And => T::from_word(a & b),
        AtomicOp::Or => T::from_word(a | b),
        AtomicOp::Xor => T::from_word(a ^ b),
    }
}

/// Gives the old value.
///
/// # Safety
/// `cell` is a live number, which other threads touch only through this module.
#[inline(always)]
pub(super) unsafe fn update<T: Number>(cell: *mut T, op: AtomicOp, operand: T) -> T {
    macro_rules! through {
        ($atomic:ident) => {{
            // SAFETY: the caller's promise. On a 64-bit target the number is aligned as the atomic is.
            let (cell, bits) = (unsafe { $atomic::from_ptr(cell.cast()) }, operand.to_word() as _);
            let old = match op {
                AtomicOp::Add if T::SCALAR.is_integer() => cell.fetch_add(bits, Relaxed),
                AtomicOp::Sub if T::SCALAR.is_integer() => cell.fetch_sub(bits, Relaxed),
                AtomicOp::Min if T::SCALAR.is_integer() => cell.fetch_min(bits, Relaxed),
                AtomicOp::Max if T::SCALAR.is_integer() => cell.fetch_max(bits, Relaxed),
                AtomicOp::And => cell.fetch_and(bits, Relaxed),
                AtomicOp::Or => cell.fetch_or(bits, Relaxed),
                AtomicOp::Xor => cell.fetch_xor(bits, Relaxed),
                _ => {
                    let changed = |old| {
                        Some(after(T::from_word(old as u64), op, operand).to_word() as _).filter(|new| *new != old)
                    };
                    let (Ok(old) | Err(old)) = cell.fetch_update(Relaxed, Relaxed, changed);
                    old
                }
            };
            T::from_word(old as u64)
        }};
    }
    match T::SCALAR {
        Scalar::I8 => through!(AtomicI8),
        Scalar::I16 => through!(AtomicI16),
        Scalar::I32 => through!(AtomicI32),
        Scalar::I64 => through!(AtomicI64),
        Scalar::Bool | Scalar::U8 => through!(AtomicU8),
        Scalar::U16 => through!(AtomicU16),
        Scalar::U32 | Scalar::F32 => through!(AtomicU32),
        Scalar::U64 | Scalar::F64 => through!(AtomicU64),
    }
}

/// What to do with a whole value.
#[derive(Clone, Copy)]
pub(super) enum Exchange<T> {
    Load,
    Store(T),
    Swap(T),
    Replace { expected: T, by: T },
}

#[inline(always)]
pub(super) fn same_bits<T: Portable>(a: T, b: T) -> bool {
    if const { T::TYPE.uniform_scalar().is_some() } {
        // SAFETY: such a type has no padding.
        let bytes = |value: &T| unsafe { std::slice::from_raw_parts((&raw const *value).cast::<u8>(), size_of::<T>()) };
        return bytes(&a) == bytes(&b);
    }
    let [a, b] = [a, b].map(|value| {
        let mut words = Words::default();
        value.write_words(&mut words);
        words
    });
    *a == *b
}

impl<T: Portable> Exchange<T> {
    /// Gives the old value, or for a store any value.
    ///
    /// # Safety
    /// `cell` is live, and no other thread touches it meanwhile.
    #[inline(always)]
    pub unsafe fn alone(self, cell: *mut T) -> T {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Store(new) | Self::Swap(new) => cell.replace(new),
                Self::Replace { expected, by } if same_bits(*cell, expected) => cell.replace(by),
                Self::Load | Self::Replace { .. } => *cell,
            }
        }
    }

    /// # Safety
    /// `cell` is live. Other threads touch it only through this module, and as a `T` unless it is one scalar.
    #[inline(always)]
    pub unsafe fn shared(self, cell: *mut T) -> T {
        macro_rules! through {
            ($atomic:ident) => {{
                let (cell, bits) = ($atomic::from_ptr(cell.cast()), |value: T| transmute_copy(&value));
                transmute_copy(&match self {
                    Self::Load => cell.load(Relaxed),
                    Self::Store(new) => {
                        cell.store(bits(new), Relaxed);
                        bits(new)
                    }
                    Self::Swap(new) => cell.swap(bits(new), Relaxed),
                    Self::Replace { expected, by } => {
                        let (Ok(old) | Err(old)) = cell.compare_exchange(bits(expected), bits(by), Relaxed, Relaxed);
                        old
                    }
                })
            }};
        }
        // SAFETY: the caller's promise. One scalar is aligned as its atomic is, and any other value has its lock.
        unsafe {
            match const { if T::TYPE.is_one_word() { size_of::<T>() } else { 0 } } {
                1 => through!(AtomicU8),
                2 => through!(AtomicU16),
                4 => through!(AtomicU32),
                8 => through!(AtomicU64),
                _ => Lock::of(cell.addr()).hold(|| self.alone(cell)),
            }
        }
    }
}

/// # Safety
/// `cell` is live, and other threads touch it only through this module, one scalar at a time.
#[inline(always)]
pub(super) unsafe fn store_parts<T: Portable>(cell: *mut T, value: T) {
    let (to, from) = (cell.cast::<u8>(), (&raw const value).cast::<u8>());
    // SAFETY: the caller's promise, and both addresses hold the type's scalars.
    unsafe {
        match const { T::TYPE.uniform_scalar() } {
            Some(scalar) => {
                (0..size_of::<T>()).step_by(scalar.size()).for_each(|at| store_scalar(scalar, to.add(at), from.add(at)))
            }
            None => store_scalars(&T::TYPE, to, from),
        }
    }
}

/// # Safety
/// As for [`store_parts`], and both addresses hold a `ty`.
unsafe fn store_scalars(ty: &Type, to: *mut u8, from: *const u8) {
    // SAFETY: each part lies within the whole.
    let part = |ty: &Type, at: usize| unsafe { store_scalars(ty, to.add(at), from.add(at)) };
    match ty {
        // SAFETY: the caller's promise.
        Type::Scalar(scalar) => unsafe { store_scalar(*scalar, to, from) },
        Type::Array { element, len } => (0..*len).for_each(|item| part(element, item * element.size())),
        Type::Record { fields, .. } => fields.iter().for_each(|field| part(&field.ty, field.offset)),
    }
}

/// # Safety
/// As for [`store_parts`], and both addresses hold a `scalar`.
#[inline(always)]
unsafe fn store_scalar(scalar: Scalar, to: *mut u8, from: *const u8) {
    // SAFETY: the caller's promise. A scalar is aligned as its atomic is.
    unsafe {
        match scalar.size() {
            1 => AtomicU8::from_ptr(to).store(*from, Relaxed),
            2 => AtomicU16::from_ptr(to.cast()).store(*from.cast(), Relaxed),
            4 => AtomicU32::from_ptr(to.cast()).store(*from.cast(), Relaxed),
            _ => AtomicU64::from_ptr(to.cast()).store(*from.cast(), Relaxed),
        }
    }
}

/// On a cache line of its own.
#[repr(align(64))]
struct Lock(AtomicBool);

impl Lock {
    fn of(address: usize) -> &'static Self {
        static LOCKS: [Lock; 256] = [const { Lock(AtomicBool::new(false)) }; 256];
        &LOCKS[address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56]
    }

    /// `work` does not panic.
    #[inline(always)]
    fn hold<R>(&self, work: impl FnOnce() -> R) -> R {
        while self.0.swap(true, Acquire) {
            std::thread::yield_now();
        }
        let result = work();
        self.0.store(false, Release);
        result
    }
}

/// Applies what one thread gathered in `copy`, and leaves alone what it never touched.
///
/// # Safety
/// Both hold `bytes` of the fold's numbers, and no other thread touches those that the copy changed.
pub(super) unsafe fn merge(first: *mut u8, copy: *const u8, bytes: usize, fold: Fold) {
    macro_rules! as_numbers {
        ($($scalar:ident $ty:ident)*) => {
            match fold.ty {
                // SAFETY: the caller's promise.
                $(Scalar::$scalar => unsafe { merge_numbers::<$ty>(first.cast(), copy.cast(), bytes, fold) },)*
                Scalar::Bool => unreachable!("no update of a `bool` is gathered"),
            }
        };
    }
    as_numbers!(I8 i8 I16 i16 I32 i32 I64 i64 U8 u8 U16 u16 U32 u32 U64 u64 F32 f32 F64 f64);
}

/// # Safety
/// As for [`merge`].
unsafe fn merge_numbers<T: Number>(first: *mut T, copy: *const T, bytes: usize, fold: Fold) {
    for offset in 0..bytes / size_of::<T>() {
        // SAFETY: the caller's promise.
        unsafe {
            let (cell, gathered) = (first.add(offset), *copy.add(offset));
            if gathered.to_word() != fold.atomic_identity().word {
                *cell = after(*cell, fold.op.applying(), gathered);
            }
        }
    }
}
