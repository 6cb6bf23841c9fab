//! Which of a kernel's compiled variants a launch gets.

use std::sync::{Arc, LazyLock, OnceLock};

use parloom_compiler::analysis::Facts;
use parloom_compiler::emit::{Memory, Parameter, Source};
use parloom_compiler::fusion;
use parloom_compiler::schedule::{Launch, Schedule};

use super::driver::Function;
use super::{Gpu, GpuQueue, code};
use crate::backend::explain::{self, GpuCode};
use crate::backend::program::Request;
use crate::error::{Error, ErrorKind, Result};
use crate::profile::{Activity, Kind, Span};

/// Beyond this many variants, a kernel gets one that assumes nothing.
const MAX_VARIANTS: usize = 16;

/// The sets of structural inputs that are watched, and how many of them may get a variant of their own.
const MAX_SHAPES: usize = 8;
const MAX_HOT_SHAPES: usize = 4;

/// The estimated operations after which a shape is worth a compile: about ten milliseconds on a large GPU.
const HOT_WORK: u64 = 1 << 35;

/// `PARLOOM_SPECIALISE`
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specialise {
    Auto,
    Always,
    Never,
}

static SPECIALISE: LazyLock<Result<Specialise>> =
    LazyLock::new(|| match &*std::env::var_os("PARLOOM_SPECIALISE").unwrap_or_default().to_string_lossy() {
        "" | "auto" => Ok(Specialise::Auto),
        "always" => Ok(Specialise::Always),
        "never" => Ok(Specialise::Never),
        other => Err(Error::new(
            ErrorKind::InvalidSetting,
            format!("`PARLOOM_SPECIALISE` is {other:?}; use `auto`, `always` or `never`"),
        )),
    });

pub struct Variant {
    gpu: &'static Gpu,
    pub facts: Arc<Facts>,
    pub schedule: Schedule,
    /// The hot shape that its code is specialised to.
    shape: Option<usize>,
    pub function: Function,
    pub parameters: Vec<Parameter>,
    pub can_fail: bool,
    pub prints: bool,
    pub can_fuse: bool,
    /// The code that runs many launches as one, once that has been needed.
    pub fused: OnceLock<Function>,
}

impl Variant {
    /// `launch` is one that this variant was selected for.
    pub(super) fn prepare_to_fuse(&self, queue: &GpuQueue, label: &str, launch: Launch<'_>) -> Result<()> {
        if self.fused.get().is_none() {
            let _span = Span::begin(|| Activity::new(Kind::Compile, label, queue.site()));
            let compiler = self.gpu.driver.compiler();
            let source = code::generate(compiler, label, launch, self.schedule, self.shape.is_some());
            assert_eq!(source.parameters, self.parameters, "a variant's launches all generate the same code");
            let function = load(queue, &code::fuse(compiler, source), launch, self.schedule)?;
            self.fused.get_or_init(|| function);
        }
        Ok(())
    }
}

fn load(queue: &GpuQueue, source: &Source, launch: Launch<'_>, schedule: Schedule) -> Result<Function> {
    let (gpu, shared_bytes) = (queue.gpu, launch.added_shared_limit(schedule, queue.gpu.limits()) as u32);
    let load = |code: &[u8]| gpu.call(|driver| driver.load(code, &source.entry, &source.parameters, shared_bytes));
    code::build(gpu.driver.compiler(), source, load).inspect(|_| queue.counters.compiles.add(1))
}

/// Launches with the same structural inputs.
struct Shape {
    inputs: Vec<u64>,
    work: u64,
    hot: bool,
}

/// Variants live as long as their kernel's static does.
#[derive(Default)]
pub struct Variants {
    compiled: Vec<&'static Variant>,
    shapes: Vec<Shape>,
    no_facts: Option<Arc<Facts>>,
}

impl Variants {
    pub(super) fn select(&mut self, queue: &GpuQueue, request: &Request<'_>) -> Result<&'static Variant> {
        let gpu = queue.gpu;
        let (Request { label, program, plan, mode, .. }, launch) = (*request, request.launch());
        let shape = self.hot_shape(&launch, SPECIALISE.clone()?);
        // The variant that assumes nothing takes this schedule too, so that it adds in the same order.
        let schedule = launch.schedule(gpu.limits(), mode, shape.is_some());
        let find = |compiled: &[&'static Variant], facts: &Arc<Facts>| {
            compiled.iter().copied().find(|variant| {
                std::ptr::eq(variant.gpu, gpu)
                    && (variant.shape, variant.schedule, &variant.facts) == (shape, schedule, facts)
            })
        };
        let (mut facts, mut found) = (&plan.facts, find(&self.compiled, &plan.facts));
        if found.is_none()
            && shape.is_none()
            && self.compiled.iter().filter(|variant| std::ptr::eq(variant.gpu, gpu)).count() >= MAX_VARIANTS
        {
            facts = self.no_facts.get_or_insert_with(|| Arc::new(Facts::none(&program.kernel)));
            found = find(&self.compiled, facts);
        }
        let compiler = gpu.driver.compiler();
        if explain::is_wanted(label) {
            let code = GpuCode { dialect: compiler.dialect(), facts, schedule, hot_shape: shape };
            explain::explain_gpu(request, &gpu.name, code);
        }
        if let Some(variant) = found {
            return Ok(variant);
        }
        let _span = Span::begin(|| Activity::new(Kind::Compile, label, queue.site()));
        let launch = Launch { facts, ..launch };
        let source = code::generate(compiler, label, launch, schedule, shape.is_some());
        gpu.expect_features(source.needs, launch.fixed_shared_bytes(schedule))?;
        let variant = Box::leak(Box::new(Variant {
            gpu,
            facts: facts.clone(),
            schedule,
            shape,
            function: load(queue, &source, launch, schedule)?,
            can_fail: source.can_fail,
            prints: source.parameters.contains(&Parameter::Memory(Memory::Log)),
            can_fuse: fusion::can_fuse(&program.kernel, &program.usage, &source),
            fused: OnceLock::new(),
            parameters: source.parameters,
        }));
        self.compiled.push(variant);
        Ok(variant)
    }

    /// Counts the launch towards its shape, and gives that shape if it has repeated for long enough.
    fn hot_shape(&mut self, launch: &Launch<'_>, setting: Specialise) -> Option<usize> {
        if setting == Specialise::Never || !launch.gains_from_specialising() {
            return None;
        }
        let structural =
            || launch.inputs.iter().zip(&launch.usage.structural).filter(|(_, is)| **is).map(|(word, _)| *word);
        let known = self.shapes.iter().position(|shape| shape.inputs.iter().copied().eq(structural()));
        let at = known.unwrap_or_else(|| {
            // All at the first launch, so that a new size later allocates nothing.
            let unused = || Shape { inputs: Vec::with_capacity(launch.inputs.len()), work: 0, hot: false };
            self.shapes.resize_with(MAX_SHAPES, unused);
            let coldest = (0..self.shapes.len()).min_by_key(|at| (self.shapes[*at].hot, self.shapes[*at].work));
            let at = coldest.expect("there is at least one shape");
            self.shapes[at].work = 0;
            self.shapes[at].inputs.clear();
            self.shapes[at].inputs.extend(structural());
            at
        });
        let room = self.shapes.iter().filter(|shape| shape.hot).count() < MAX_HOT_SHAPES;
        let shape = &mut self.shapes[at];
        shape.hot |= room && (shape.work >= HOT_WORK || setting == Specialise::Always);
        shape.work = shape.work.saturating_add(launch.count().saturating_mul(launch.quantities.work.max(1)));
        shape.hot.then_some(at)
    }
}
