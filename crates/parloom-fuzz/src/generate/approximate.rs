//! Functions that devices may round differently. Each result goes straight to an output, so no error feeds a branch.

use std::sync::LazyLock;

use super::Generator;
use super::types::FLOATS;

/// The names, the limit in ULP, the magnitude below which the limit is absolute, and a template as in the rules.
///
/// Each limit is the OpenCL specification's, which is the loosest of the devices', plus 2 for the host's own error, or
/// that of `docs/numbers.md` where it is lower.
const ROWS: [(&str, u32, f64, &str); 16] = [
    ("maths.cbrt", 4, 0.0, "`T`.@()"),
    ("maths.exp maths.exp2 maths.exp_m1 maths.ln maths.log2 maths.log10", 4, 0.0, "`T`.@()"),
    ("maths.ln_1p", 4, 0.0, "`T`.@()"),
    ("maths.sin maths.cos maths.asin maths.acos maths.sinh maths.cosh", 6, 0.0, "`T`.@()"),
    ("maths.tan maths.atan maths.tanh", 7, 0.0, "`T`.@()"),
    ("maths.hypot", 6, 0.0, "`T`.@(`T`)"),
    ("maths.atan2", 8, 0.0, "`T`.@(`T`)"),
    ("maths.powf", 18, 0.0, "`T`.@(`T`)"),
    // Rust leaves the order of the products open, and each rounds.
    ("maths.powi", 18, 0.0, "`T`.@(`i32` % 9)"),
    // Rust's own loses digits near -1.
    ("maths.atanh", 8, 0.0, "`T`.max(-0.9).@()"),
    // Rust's own overflow above half of the greatest float.
    ("maths.asinh", 8, 0.0, "(`T` / 4.0).@()"),
    // Rust's own also loses digits near its zero.
    ("maths.acosh", 16, 1.0, "(`T` / 4.0).@()"),
    ("maths.log", 8, 0.0, "`T`.@(`T`)"),
    ("maths.sin_cos", 6, 0.0, "`T`.@().1"),
    ("special.erf special.erfc special.gamma", 18, 0.0, "math::@(`T`)"),
    // OpenCL sets no limit, and the function has zeros.
    ("special.ln_gamma", 18, 1.0, "math::@(`T`)"),
];

pub struct Function {
    pub name: &'static str,
    ulps: u32,
    floor: f64,
    template: String,
}

pub fn all() -> &'static [Function] {
    static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
        let functions = ROWS.into_iter().flat_map(|(names, ulps, floor, template)| {
            names.split(' ').map(move |name| {
                let (_, function) = name.split_once('.').expect("each name has a group");
                Function { name, ulps, floor, template: template.replace('@', function) }
            })
        });
        functions.collect()
    });
    &FUNCTIONS
}

impl Generator {
    /// A statement for the end of the kernel.
    pub(super) fn approximation(&mut self) -> Option<String> {
        let allowed: Vec<_> = all().iter().filter(|function| self.allows(function.name)).collect();
        let Function { name, ulps, floor, template } = self.rng.choice(allowed)?;
        self.count(name);
        let (output, ty) = (self.fresh("y"), self.pick(&FLOATS));
        self.before.push(format!("let mut {output} = Array::<{ty}, 1>::zeros(dev, \"{output}\", [n])?;"));
        self.after.push(format!("case.close(\"{output}\", {ulps}, {floor:?}, {output}.to_vec()?);"));
        Some(format!("{output}[i] = {};\n", self.fill(template, &ty)))
    }
}
