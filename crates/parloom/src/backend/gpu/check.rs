//! `PARLOOM_CHECK_COMPILE`: compiles each kernel that runs on the CPU for some GPUs too, with none present.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock};

use parloom_compiler::fusion;
use parloom_compiler::schedule::Limits;

use super::driver::Compiler;
use super::{code, lock};
use crate::backend::explain::{self, GpuCode};
use crate::backend::program::Request;
use crate::error::{Error, ErrorKind, Result};

type Target = (Box<dyn Compiler>, Limits);

pub struct CompileCheck {
    /// Each with its architecture's name.
    targets: Vec<(String, Target)>,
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
                let target = target(name).map_err(|why| Error::new(ErrorKind::DeviceUnavailable, unavailable(why)))?;
                Ok((name.into(), target))
            };
            let targets =
                names.to_string_lossy().split_terminator(',').map(str::trim).map(named).collect::<Result<_>>()?;
            Ok(Self { targets, checked: Mutex::default() })
        });
        check.as_ref().map(|check| Some(check).filter(|check| !check.targets.is_empty())).map_err(Error::clone)
    }

    pub fn least_shared_bytes(&self) -> Option<u64> {
        self.targets.iter().map(|(_, (_, limits))| limits.shared_bytes).min()
    }

    /// Compiles the variant that each GPU would start with, and the one that it would use once the kernel is hot.
    /// Where launches are being fused, it compiles their fused forms too.
    pub(in crate::backend) fn compile(&self, request: &Request<'_>, is_fusing: bool) -> Result<()> {
        let (Request { label, program, plan, mode, .. }, launch) = (*request, request.launch());
        for (name, (compiler, limits)) in &self.targets {
            for hot in [false, true].into_iter().filter(|hot| !hot || launch.gains_from_specialising()) {
                let schedule = launch.schedule(limits, mode, hot);
                if explain::is_wanted(label) {
                    let (dialect, hot_shape) = (compiler.dialect(), hot.then_some(0));
                    explain::explain_gpu(request, name, GpuCode { dialect, facts: &plan.facts, schedule, hot_shape });
                }
                let key =
                    format!("{} {program:p} {hot} {is_fusing} {schedule:?} {:?}", compiler.identity(), plan.facts);
                if !lock(&self.checked).contains(&key) {
                    let source = code::generate(&**compiler, label, launch, schedule, hot);
                    let build = |source: &_| {
                        code::build(&**compiler, source, |_| Ok(())).map_err(|error| error.in_kernel(label))
                    };
                    build(&source)?;
                    if is_fusing && fusion::can_fuse(&program.kernel, &program.usage, &source) {
                        build(&code::fuse(&**compiler, source))?;
                    }
                    lock(&self.checked).insert(key);
                }
            }
        }
        Ok(())
    }
}
