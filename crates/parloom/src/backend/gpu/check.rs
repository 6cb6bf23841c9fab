//! `PARLOOM_CHECK_COMPILE`: compiles each kernel that runs on the CPU for some GPUs too, with none present.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};

use parloom_compiler::reproducible::Mode;
use parloom_compiler::schedule::Limits;

use super::driver::Compiler;
use super::{code, lock};
use crate::backend::program::{Plan, Program};
use crate::error::{Error, ErrorKind, Result};

type Target = (Box<dyn Compiler>, Limits);

pub struct CompileCheck {
    targets: Vec<Target>,
    /// Each target and kernel, with each set of facts and schedule, that has compiled.
    checked: Mutex<HashSet<String>>,
}

impl CompileCheck {
    pub fn from_env(target: fn(&str) -> Result<Target, String>) -> Result<Option<&'static Self>> {
        static CHECK: OnceLock<Result<CompileCheck>> = OnceLock::new();
        let check = CHECK.get_or_init(|| {
            let names = std::env::var_os("PARLOOM_CHECK_COMPILE").unwrap_or_default();
            let named = |name: &str| {
                let unavailable =
                    |why| format!("cannot compile for `{name}`, which `PARLOOM_CHECK_COMPILE` names: {why}");
                target(name).map_err(|why| Error::new(ErrorKind::DeviceUnavailable, unavailable(why)))
            };
            let targets =
                names.to_string_lossy().split_terminator(',').map(str::trim).map(named).collect::<Result<_>>()?;
            Ok(Self { targets, checked: Mutex::default() })
        });
        check.as_ref().map(|check| Some(check).filter(|check| !check.targets.is_empty())).map_err(Error::clone)
    }

    /// Compiles the variant that each GPU would start with, and the one that it would use once the kernel is hot.
    pub(in crate::backend) fn compile(
        &self,
        label: &str,
        program: &Program,
        plan: &Plan,
        mode: Mode,
        inputs: &[u64],
    ) -> Result<()> {
        let launch = program.launch(&plan.facts, plan.quantities, inputs);
        for (compiler, limits) in &self.targets {
            for hot in [false, true].into_iter().filter(|hot| !hot || launch.gains_from_specialising()) {
                let schedule = launch.schedule(limits, mode, hot);
                let key = format!("{} {program:p} {hot} {schedule:?} {:?}", compiler.identity(), plan.facts);
                if !lock(&self.checked).contains(&key) {
                    let source = code::generate(&**compiler, label, launch, schedule, hot);
                    code::build(&**compiler, &source, |_| Ok(())).map_err(|error| error.in_kernel(label))?;
                    lock(&self.checked).insert(key);
                }
            }
        }
        Ok(())
    }
}
