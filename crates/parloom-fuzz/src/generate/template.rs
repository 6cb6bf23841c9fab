//! Fills the holes of a template, which stand between backticks.
//!
//! | hole | becomes |
//! |---|---|
//! | `Option<T>` | An expression of that type |
//! | `T:half` | The same, under a [guard](Generator::guard) that keeps the operation from panicking |
//! | `=T` | The type's name |
//! | `\|T, &A\| bool` | A closure |
//! | `iter T` | An iterator, whose items may have a guard too |
//!
//! `T` is the rule's own type, and `C` the integer of the other signedness. `A` and `B` are any types, `I` any integer,
//! `N` any number and `Q` any type that has `==`. Each letter means one type throughout a template.

use super::Generator;
use super::text::{group, split_list};
use super::types::{Ty, list};

/// The types of the letters.
type Letters = Vec<(char, Ty)>;

/// Guards against overflow alone, which does no harm without overflow checks.
const OVERFLOW_GUARDS: [&str; 6] = ["half", "high", "root", "tiny", "shift", "odd"];

impl Generator {
    pub(super) fn fill(&mut self, template: &str, own: &Ty) -> String {
        let pieces: Vec<_> = template.split('`').collect();
        let holes = pieces.iter().skip(1).step_by(2);
        let guards: Vec<_> = holes.filter_map(|hole| Some(hole.split_once(':')?.1)).collect();
        let harmless = !self.overflow_checks && guards.iter().all(|guard| OVERFLOW_GUARDS.contains(guard));
        let guarded = !guards.is_empty() && !if harmless { self.chance(85) } else { self.takes_risk() };

        let (mut text, mut letters) = (String::new(), vec![('T', own.clone())]);
        if let Ty::Int(int) = own {
            letters.push(('C', Ty::Int(int.counterpart())));
        }
        for (at, piece) in pieces.iter().enumerate() {
            if at % 2 == 0 {
                text += piece;
                continue;
            }
            let (hole, guard) = piece.split_once(':').map_or((*piece, None), |(hole, guard)| (hole, Some(guard)));
            let filled = self.fill_hole(hole, guard.filter(|_| guarded), &mut letters);
            let is_argument = (text.ends_with('(') || text.ends_with(", ")) && pieces[at + 1].starts_with([')', ',']);
            text += &if is_argument || hole.starts_with('=') { filled } else { group(filled) };
        }
        text
    }

    fn fill_hole(&mut self, hole: &str, guard: Option<&str>, letters: &mut Letters) -> String {
        let mut resolve = |g: &mut Self, ty: &str| g.resolve(&Ty::parse(ty), letters);
        if let Some(ty) = hole.strip_prefix('=') {
            resolve(self, ty).to_string()
        } else if let Some(item) = hole.strip_prefix("iter ") {
            let item = resolve(self, item);
            let iterator = self.iterator(&item);
            match guard.filter(|_| item.is_int()) {
                Some(guard) => format!("{iterator}.map(|x| {})", self.guard("x".into(), &item, guard)),
                None => iterator,
            }
        } else if let Some((parameters, result)) = hole.strip_prefix('|').and_then(|rest| rest.split_once("| ")) {
            let parameters: Vec<_> = split_list(parameters).map(|parameter| resolve(self, parameter)).collect();
            let result = resolve(self, result);
            self.lambda(&parameters, &result)
        } else {
            let ty = resolve(self, hole);
            let value = self.expression(&ty);
            guard.map_or(value.clone(), |guard| self.guard(group(value), &ty, guard))
        }
    }

    fn resolve(&mut self, pattern: &Ty, letters: &mut Letters) -> Ty {
        match pattern {
            Ty::Placeholder(letter) => {
                if let Some((_, ty)) = letters.iter().find(|(known, _)| known == letter) {
                    return ty.clone();
                }
                let ty = match letter {
                    'A' | 'B' => self.small_type(),
                    'I' => self.int_type(),
                    'N' => self.number_type(),
                    'Q' => self.type_where(Ty::has_equality),
                    _ => panic!("a template has the letter {letter}"),
                };
                letters.push((*letter, ty.clone()));
                ty
            }
            Ty::Tuple(items) => Ty::Tuple(items.iter().map(|item| self.resolve(item, letters)).collect()),
            Ty::Array(element, len) => self.resolve(element, letters).array(*len),
            Ty::Option(inner) => self.resolve(inner, letters).optional(),
            Ty::Complex(part) => Ty::Complex(self.resolve(part, letters).into()),
            Ty::Reference(target) => Ty::Reference(self.resolve(target, letters).into()),
            _ => pattern.clone(),
        }
    }

    /// Narrows an integer or fills an option, and leaves any other value as it is.
    pub(super) fn guard(&mut self, value: String, ty: &Ty, guard: &str) -> String {
        let int = match ty {
            Ty::Int(int) => int,
            Ty::Option(inner) => return format!("{value}.or(Some({}))", self.leaf(inner)),
            _ => return value,
        };
        match guard {
            "high" if !int.signed => format!("{value} | {}", int.max() / 2 + 1),
            "half" | "high" => format!("{value} {}", self.pick(&["/ 2", "/ 3", ">> 2", "% 61"])),
            "root" => format!("{value} % {}", int.max().isqrt()),
            "tiny" => format!("{value} % 3"),
            // Below the width of every type.
            "shift" => format!("{value} & 7"),
            "odd" => format!("{value} | 1"),
            // Neither 0 nor -1.
            "divisor" => format!("{value} & {}", self.pick(&["!1 | 2", "!4 | 1", "15 | 1"])),
            "nonzero" => format!("{value} | {}", self.pick(&[1, 4])),
            "positive" => format!("{value} & {ty}::MAX | {}", self.pick(&[1, 2])),
            "base" => format!("{value} & 13 | 2"),
            _ => panic!("a template has the guard {guard}"),
        }
    }

    /// A closure whose types rustc can infer.
    pub(super) fn lambda(&mut self, parameters: &[Ty], result: &Ty) -> String {
        self.pure(|g| {
            let first = g.frame.variables.len();
            let patterns = list(parameters.iter().map(|ty| g.binder(ty)));
            format!("|{patterns}| {}", g.expression_using(first, result))
        })
    }
}
