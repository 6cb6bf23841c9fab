//! Keeps values live. What nothing else reads is mixed into the hash `h`, or blended into the value of its block.

use super::Generator;
use super::scope::Access;
use super::text::group;
use super::types::Ty;

/// A `u64` that depends on every bit of a place's value, but for those of a NaN.
pub fn digest(place: &str, ty: &Ty) -> String {
    match ty {
        Ty::Bool | Ty::Int(_) => format!("{place} as u64"),
        Ty::Enum(_) if ty.is_fieldless_enum() => format!("{place} as u64"),
        Ty::Float(name) => format!("bits_{name}({place})"),
        Ty::Half(_) => format!("bits_f32({place}.to_f32())"),
        Ty::Generic { .. } => format!("({place} > T::ONE) as u64"),
        _ if ty.variants().len() < 2 => {
            mixed(ty.projections().iter().map(|(step, part)| digest(&format!("{place}{step}"), part)))
        }
        _ => {
            let arms = ty.variants().into_iter().enumerate().map(|(tag, variant)| {
                let mut digests = vec![format!("{tag}_u64")];
                let pattern = variant.spell(|field| {
                    let name = format!("d{}", digests.len());
                    digests.push(digest(&name, field));
                    name
                });
                format!("{pattern} => {}", mixed(digests))
            });
            format!("match {place} {{ {} }}", super::types::list(arms))
        }
    }
}

fn mixed(digests: impl IntoIterator<Item = String>) -> String {
    digests.into_iter().reduce(|earlier, later| format!("mix({earlier}, {later})")).expect("there is a digest")
}

impl Generator {
    /// The digests of the unobserved variables, from the one numbered `first`.
    pub(super) fn unobserved(&mut self, first: usize) -> Vec<String> {
        let visible = self.frame.variables[first..].iter_mut().filter(|variable| variable.access != Access::Hidden);
        let digests = visible.filter_map(|variable| {
            variable.written = false;
            let due = std::mem::take(&mut variable.unobserved) && !matches!(variable.ty, Ty::Closure(..));
            due.then(|| digest(&variable.place, &variable.ty))
        });
        digests.collect()
    }

    /// Statements that mix those into `h`.
    pub(super) fn observe(&mut self, first: usize) -> String {
        self.unobserved(first).iter().map(|digest| format!("h = mix(h, {digest});\n")).collect()
    }

    /// An expression of type `ty` through which the variables from `first` on are live.
    pub(super) fn expression_using(&mut self, first: usize, ty: &Ty) -> String {
        let value = self.expression(ty);
        let digests = self.unobserved(first);
        if digests.is_empty() {
            value
        } else if self.frame.effects.hash {
            format!("{{ h = mix(h, {}); {value} }}", mixed(digests))
        } else {
            self.blend(value, ty, &group(mixed(digests)))
        }
    }

    /// `value`, changed in a way that depends on `hash`.
    pub(super) fn blend(&mut self, value: String, ty: &Ty, hash: &str) -> String {
        match ty {
            Ty::Int(_) => format!("{} ^ {hash} as {ty}", group(value)),
            Ty::Bool => format!("{} ^ ({hash} % 7 == 1)", group(value)),
            Ty::Float(_) => format!("{} - ({hash} % 7) as {ty}", group(value)),
            _ => format!("[{value}, {}][({hash} % 7 == 1) as usize]", self.literal(ty)),
        }
    }
}
