//! `PARLOOM_CHECK_COMPILE`: compiles each kernel that runs on the CPU for a GPU too, with no GPU present.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};

use parloom_compiler::schedule::Limits;

use super::driver::Compiler;
use super::{code, lock};
use crate::backend::program::{Plan, Program};
use crate::error::{Error, ErrorKind, Result};

/// Those of a large NVIDIA GPU. They decide only which variants are generated.
const LIMITS: Limits = Limits { warp: 32, resident_threads: 132 * 2048, block_threads: 1024, shared_bytes: 227 << 10 };

pub struct CompileCheck {
    compiler: Box<dyn Compiler>,
    /// Each kernel, with each set of facts and schedule, that has compiled.
    checked: Mutex<HashSet<String>>,
}

impl CompileCheck {
    pub fn from_env(compiler_for: fn(&str) -> Result<Box<dyn Compiler>, String>) -> Result<Option<&'static Self>> {
        static CHECK: OnceLock<Result<Option<CompileCheck>>> = OnceLock::new();
        let check = CHECK.get_or_init(|| {
            let Some(target) = std::env::var_os("PARLOOM_CHECK_COMPILE").filter(|target| !target.is_empty()) else {
                return Ok(None);
            };
            let compiler = compiler_for(&target.to_string_lossy()).map_err(|why| {
                Error::new(
                    ErrorKind::DeviceUnavailable,
                    format!("cannot compile for `PARLOOM_CHECK_COMPILE={}`: {why}", target.display()),
                )
            })?;
            Ok(Some(Self { compiler, checked: Mutex::default() }))
        });
        check.as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    /// Compiles the variant that a GPU would start with, and the one that it would use once the kernel is hot.
    pub(in crate::backend) fn compile(
        &self,
        label: &str,
        program: &Program,
        plan: &Plan,
        inputs: &[u64],
    ) -> Result<()> {
        let launch = program.launch(&plan.facts, plan.quantities, inputs);
        for hot in [false, true].into_iter().filter(|hot| !hot || launch.gains_from_specialising()) {
            let schedule = launch.schedule(&LIMITS, hot);
            let key = format!("{program:p} {hot} {schedule:?} {:?}", plan.facts);
            if !lock(&self.checked).contains(&key) {
                let source = code::generate(&*self.compiler, label, launch, schedule, hot);
                code::build(&*self.compiler, &source, |_| Ok(())).map_err(|error| error.in_kernel(label))?;
                lock(&self.checked).insert(key);
            }
        }
        Ok(())
    }
}
