//! The analyses against enumeration: on random kernels, they never accept a race and never drop a needed check.
//!
//! Each kernel gets a series of launches that differ a little from each other, so that many meet the conditions of an
//! earlier proof and many just miss them. A failure prints the seed, the kernel and the launch.

mod enumeration;
mod expressions;
mod frame;
mod launch;
mod statements;

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;

use super::{Facts, Proof, Usage, interior, prove};
use crate::ir::{Kernel, ValueId};
use crate::refusal::Refusal;
use enumeration::{Violation, enumerate};
use frame::Case;
use launch::Launch;

const LAUNCHES_PER_KERNEL: usize = 10;

/// What a run has to meet often, lest it pass by refusing everything or by generating nothing of interest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// Several iterations wrote in an accepted launch, of a kernel with this feature.
    Accepted(Feature),
    RealRaceRefused,
    CheckDropped,
    KeptCheckFailed,
    ProofReused,
    InteriorDecidedMore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Feature {
    Plain,
    Stepped,
    Checkerboard,
    Teams,
    NestedRegions,
    Scan,
    Offsets,
    Unique,
    Tokens,
}

/// The variants of `Event`, with one `Accepted` for each `Feature`.
const EVENTS: usize = 14;

/// How the analyses and the enumeration judged one launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Accepted {
        several_writers: bool,
    },
    RefusedWithARace,
    /// Other loaded values or larger arrays might still give one.
    RefusedWithNoRaceSeen {
        several_writers: bool,
    },
    TooLargeToAnalyse,
}

#[derive(Debug, Default)]
struct Tally {
    verdicts: BTreeMap<Verdict, u64>,
    events: BTreeMap<Event, u64>,
}

impl Tally {
    fn note(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| *self.events.entry(event).or_default() += 1);
    }
}

/// What the analyses say of a launch.
struct Claims<'a> {
    facts: &'a Facts,
    decided: &'a [(ValueId, bool)],
}

/// One kernel, and the proofs that its launches have made so far.
struct Trial<'a> {
    kernel: &'a Kernel,
    features: &'a [Feature],
    usage: Usage,
    proofs: Vec<(Proof, Vec<u64>)>,
    tally: &'a mut Tally,
}

impl Trial<'_> {
    /// Gives the greatest index that each extent was compared with.
    fn launch(&mut self, launch: &Launch) -> Result<launch::Reach, Violation> {
        let (kernel, inputs) = (self.kernel, &launch.inputs);
        let verdict = prove(kernel, &self.usage, inputs);
        let facts = verdict.as_ref().map_or_else(|_| Facts::none(kernel), |proof| proof.facts.clone());
        let outcome = enumerate(kernel, launch, &Claims { facts: &facts, decided: &[] })?;

        // An old proof must say just what a new one would, and that has been held against the enumeration.
        let quantities = |proof: &Proof| proof.conditions.check(inputs, &mut Vec::new());
        let mut covering = self.proofs.iter().filter(|(old, _)| quantities(old).is_some()).peekable();
        let resized = |old: &[u64]| (0..old.len()).any(|at| self.usage.structural[at] && old[at] != inputs[at]);
        self.tally.note(covering.peek().filter(|(_, old)| resized(old)).map(|_| Event::ProofReused));
        let agrees = |old: &Proof, new: &Proof| old.facts == new.facts && quantities(old) == quantities(new);
        if !covering.all(|(old, _)| verdict.as_ref().is_ok_and(|new| agrees(old, new))) {
            return Err(Violation::StaleProof);
        }

        let several_writers = outcome.writers > 1;
        let verdict = match (verdict, outcome.race) {
            (Ok(_), Some(race)) => return Err(race),
            (Ok(proof), None) => {
                quantities(&proof).ok_or(Violation::ProofMissesItsOwnLaunch)?;
                self.tally.note(outcome.passed_a_dropped_check.then_some(Event::CheckDropped));
                self.tally.note(outcome.failed_a_check.then_some(Event::KeptCheckFailed));
                self.proofs.push((proof, inputs.clone()));
                self.tally.note(self.features.iter().filter(|_| several_writers).copied().map(Event::Accepted));
                Verdict::Accepted { several_writers }
            }
            (Err(Refusal::Race { .. }), Some(_)) => {
                self.tally.note([Event::RealRaceRefused]);
                Verdict::RefusedWithARace
            }
            (Err(Refusal::Race { .. }), None) => Verdict::RefusedWithNoRaceSeen { several_writers },
            (Err(_), _) => Verdict::TooLargeToAnalyse,
        };
        *self.tally.verdicts.entry(verdict).or_default() += 1;
        Ok(outcome.reach)
    }

    fn interior(&mut self, launch: &Launch) -> Result<(), Violation> {
        let Some(found) = interior(self.kernel, &self.usage, &launch.inputs) else { return Ok(()) };
        let inner = launch.restricted(self.kernel, &found.steps);
        let facts = Facts { proven: found.proven, ..Facts::none(self.kernel) };
        enumerate(self.kernel, &inner, &Claims { facts: &facts, decided: &found.decided })?;
        self.tally.note((inner.inputs != launch.inputs).then_some(Event::InteriorDecidedMore));
        Ok(())
    }
}

fn explore(seeds: Range<u64>) {
    let mut tally = Tally::default();
    for seed in seeds.clone() {
        let rng = &mut Rng::with_seed(seed);
        let case = Case::random(rng);
        let (kernel, features) = (&case.kernel, &case.features);
        let mut trial = Trial { kernel, features, usage: Usage::of(kernel), proofs: Vec::new(), tally: &mut tally };
        let mut launch = Launch::random(&case, rng);
        let fail = |violation: Violation, launch: &Launch| -> ! {
            panic!("{kernel:#?}\n{launch:?}\nseed {seed}: {violation:?}");
        };
        trial.interior(&launch).unwrap_or_else(|violation| fail(violation, &launch));
        for _ in 0..LAUNCHES_PER_KERNEL {
            let reach = trial.launch(&launch).unwrap_or_else(|violation| fail(violation, &launch));
            launch.vary(&case, &reach, rng);
        }
    }
    println!("{tally:?}");
    let often = (seeds.end - seeds.start) / 100;
    assert_eq!(tally.events.values().filter(|count| **count >= often).count(), EVENTS, "some event is rare: {tally:?}");
}

#[test]
fn proofs_agree_with_enumeration() {
    explore(0..6000);
}

#[test]
#[ignore = "it takes minutes"]
fn proofs_agree_with_enumeration_at_length() {
    explore(6000..24_000);
}
