//! For, reduce and scan: their signatures, and their loops on the host.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use parloom_compiler::syntax::{self, Definition, Parallel, Signature};

use super::Capture;
use super::callee::Stateless;
use super::carry::{Carry, Room};
use super::launch::Kernel;
use crate::backend::{Arguments, Context, HostLaunch, Share, Words};
use crate::error::Result;
use crate::reducer::{Accumulator, Reducer, Tree, fold_on_host};
use crate::space::{IndexSpace, Space, for_each_row};
use crate::value::Portable;

/// What every pattern has. `D` is the closure that gives the definition.
struct Common<S, C, D> {
    space: S,
    captures: C,
    definition: PhantomData<D>,
}

impl<S: Space, C: Capture, D: Copy + Fn() -> Definition> Common<S, C, D> {
    fn signature(parallel: Parallel) -> Signature {
        let mut captures = Vec::new();
        C::describe(&mut captures);
        Signature { parallel, space: S::KIND, captures, definition: Stateless::<D>::get()() }
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) -> u64 {
        self.space.write_words(&mut arguments.inputs);
        self.captures.pass(arguments);
        self.space.count()
    }

    /// Copies for one thread. Holding them by value keeps them in registers across the kernel's stores.
    #[inline]
    fn for_share(&self, share: &Share<'_>) -> (S, C) {
        let mut captures = self.captures;
        captures.privatise(&mut share.private_copies());
        (self.space.clone(), captures)
    }

    fn result<V, R: Reducer<V, S::Index>>(&self, accumulator: R::Accumulator) -> R::Output {
        R::finish(accumulator, &|position| self.space.index_at(position))
    }
}

/// A copy made before the loop. LLVM would otherwise sink the load of each array's label into every failed check, in
/// time quadratic in their number.
#[inline(always)]
fn loaded<C: Capture>(captures: C) -> C {
    captures
}

struct For<S, C, D, Body>(Common<S, C, D>, Body);

#[inline]
pub fn parallel_for<S: Space, C: Capture>(
    space: S,
    captures: C,
    body: impl Copy + Fn(Context, C::Open, S::Index),
    definition: impl Copy + Fn() -> Definition,
) -> impl Kernel<Output = ()> {
    For(common(space, captures, definition), body)
}

fn common<S, C, D>(space: S, captures: C, _: D) -> Common<S, C, D> {
    Common { space, captures, definition: PhantomData }
}

impl<S: Space, C: Capture, D: Copy + Fn() -> Definition, Body: Copy + Fn(Context, C::Open, S::Index)> Kernel
    for For<S, C, D, Body>
{
    type Output = ();

    fn signature() -> Signature {
        Common::<S, C, D>::signature(Parallel::For)
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) -> u64 {
        self.0.pass(arguments)
    }

    fn empty(&self) {}

    fn finish(&self, _: &Words) {}

    unsafe fn run_on_host(&self, launch: &HostLaunch<'_>) -> Result<()> {
        let job = |share: &Share<'_>| {
            let ((space, captures), body, positions) = (self.0.for_share(share), self.1, share.positions());
            share.dispatch(
                #[inline(always)]
                move |context| {
                    let captures = loaded(captures);
                    for_each_row(
                        &space,
                        positions,
                        #[inline(always)]
                        |first, _, len| {
                            for step in 0..len {
                                if matches!(S::KIND, syntax::Space::Teams) {
                                    context.release_scratch();
                                }
                                body(context, captures.open(), S::along(first, step));
                            }
                        },
                    );
                },
            );
        };
        // SAFETY: the shares have different positions, which the proof shows to own different elements.
        unsafe { launch.run(0, &job, &mut |_| {}) }
    }
}

struct Reduce<S, C, D, R, Value>(Common<S, C, D>, Value, PhantomData<R>);

#[inline]
pub fn parallel_reduce<S: IndexSpace, C: Capture, V, R: Reducer<V, S::Index>>(
    space: S,
    _: R,
    captures: C,
    value: impl Copy + Fn(Context, C::Open, S::Index) -> V,
    definition: impl Copy + Fn() -> Definition,
) -> impl Kernel<Output = R::Output> {
    Reduce(common(space, captures, definition), value, PhantomData::<R>)
}

impl<S: Space, C: Capture, D, V, R: Reducer<V, S::Index>, Value> Kernel for Reduce<S, C, D, R, Value>
where
    D: Copy + Fn() -> Definition,
    Value: Copy + Fn(Context, C::Open, S::Index) -> V,
{
    type Output = R::Output;

    fn signature() -> Signature {
        Common::<S, C, D>::signature(Parallel::Reduce(R::KIND))
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) -> u64 {
        self.0.pass(arguments)
    }

    fn empty(&self) -> R::Output {
        self.0.result::<V, R>(R::empty())
    }

    fn finish(&self, accumulator: &Words) -> R::Output {
        self.0.result::<V, R>(Accumulator::from_words(&mut accumulator.iter().copied()))
    }

    unsafe fn run_on_host(&self, launch: &HostLaunch<'_>) -> Result<R::Output> {
        let job = |share: &Share<'_>| {
            let ((space, captures), value) = (self.0.for_share(share), self.1);
            // SAFETY: the share's state has room for a tree, and is aligned for any scalar.
            let tree = unsafe { &mut *share.state().cast::<MaybeUninit<Tree<V, R>>>() }.write(Tree::new());
            for leaf in share.leaves() {
                let (space, positions) = (space.clone(), share.positions_of(leaf));
                let total = share.dispatch(
                    #[inline(always)]
                    move |context| {
                        let captures = loaded(captures);
                        fold_on_host::<S, V, R>(
                            &space,
                            positions,
                            #[inline(always)]
                            |index, _| value(context, captures.open(), index),
                        )
                    },
                );
                tree.push(leaf, total);
            }
        };
        let mut tree = Tree::<V, R>::new();
        // SAFETY: as for `For`. A state is collected only after its share has written it.
        unsafe { launch.run(size_of::<Tree<V, R>>(), &job, &mut |state| tree.append(&*state.cast())) }?;
        Ok(self.0.result::<V, R>(tree.total()))
    }
}

struct Scan<S, C, D, R, Value, Body>(Reduce<S, C, D, R, Value>, Body);

#[inline]
pub fn parallel_scan<S: IndexSpace, C: Capture, V: Portable, R: Reducer<V, S::Index>>(
    space: S,
    _: R,
    captures: C,
    value: impl Copy + Fn(Context, C::Open, S::Index) -> V,
    body: impl Copy + Fn(Context, C::Open, S::Index, R::Output, V),
    definition: impl Copy + Fn() -> Definition,
) -> impl Kernel<Output = R::Output> {
    Scan(Reduce(common(space, captures, definition), value, PhantomData::<R>), body)
}

impl<S: Space, C: Capture, D, V: Portable, R: Reducer<V, S::Index>, Value, Body> Kernel
    for Scan<S, C, D, R, Value, Body>
where
    D: Copy + Fn() -> Definition,
    Value: Copy + Fn(Context, C::Open, S::Index) -> V,
    Body: Copy + Fn(Context, C::Open, S::Index, R::Output, V),
{
    type Output = R::Output;

    fn signature() -> Signature {
        Common::<S, C, D>::signature(Parallel::Scan(R::KIND))
    }

    #[inline]
    fn pass<'a>(&'a self, arguments: &mut Arguments<'a>) -> u64 {
        self.0.pass(arguments)
    }

    fn empty(&self) -> R::Output {
        self.0.empty()
    }

    fn finish(&self, accumulator: &Words) -> R::Output {
        self.0.finish(accumulator)
    }

    /// One pass over memory: a thread takes a block, keeps its values, and needs only its predecessor's total to go on.
    unsafe fn run_on_host(&self, launch: &HostLaunch<'_>) -> Result<R::Output> {
        let Self(Reduce(common, value, _), body) = self;
        let (chain, ordered) = (&Carry::<V, R>::chain(common.space.count()), launch.is_ordered());
        let job = |share: &Share<'_>| {
            let ((space, captures), value, body) = (common.for_share(share), *value, *body);
            let room = &Room::<V, R>::of(share, ordered);
            let Room { values, prefixes } = *room;
            share.dispatch(
                #[inline(always)]
                move |context| {
                    let captures = loaded(captures);
                    while let Some(link) = chain.next_link() {
                        let block: Range<u64> = link.positions();
                        let within = |position: u64| (position - block.start) as usize;
                        let total = fold_on_host::<S, V, R>(
                            &space,
                            block.clone(),
                            #[inline(always)]
                            |index, position| {
                                let value = value(context, captures.open(), index);
                                // SAFETY: the share's state has room for a block of values.
                                unsafe { values.add(within(position)).write(value) };
                                value
                            },
                        );
                        // SAFETY: every value of the block was kept just above.
                        let Some(mut before) = (unsafe { room.pass_on(link, total) }) else { return };
                        for_each_row(
                            &space,
                            block.clone(),
                            #[inline(always)]
                            |first, position, len| {
                                for step in 0..len {
                                    let at = within(position + step);
                                    // SAFETY: the block's values are kept, and so are its prefixes if there is room for them.
                                    let value = unsafe {
                                        before = prefixes.map_or(before, |prefixes| prefixes.add(at).read());
                                        values.add(at).read()
                                    };
                                    let prefix = R::finish(before, &|position| space.index_at(position));
                                    body(context, captures.open(), S::along(first, step), prefix, value);
                                    before = R::extend(before, value, position + step);
                                }
                            },
                        );
                    }
                },
            );
        };
        // SAFETY: the chain gives each block to one share, and the proof covers both closures together.
        unsafe { launch.run(Room::<V, R>::bytes(ordered), &job, &mut |_| {}) }?;
        let total = chain.carried().total;
        Ok(common.result::<V, R>(total))
    }
}
