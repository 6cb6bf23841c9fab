//! Where paths meet: one value from those that the arms of a branch, or the jumps to a label, arrive with.

use super::{Lowered, Lowering, Value};
use crate::ir::{Operand, Tables, ValueId};
use crate::scalar::Constant;

pub(super) struct Joined {
    pub value: Value,
    /// The new scalars in `value`.
    pub results: Vec<ValueId>,
    /// What each path gives for those.
    pub rows: Vec<Vec<Operand>>,
}

struct Joining<'t> {
    tables: &'t mut Tables,
    /// Earlier values were defined before the paths parted, and are still in scope.
    first_inside: ValueId,
    results: Vec<ValueId>,
    rows: Vec<Vec<Operand>>,
}

/// A part of the value, and the path that has it. A `None` of unknown type lacks its payload.
type Arrival<T> = (usize, T);

impl Lowering<'_> {
    pub(super) fn join(&mut self, first_inside: ValueId, values: &[&Value]) -> Lowered<Joined> {
        let rows = vec![Vec::new(); values.len()];
        let mut joining = Joining { tables: &mut self.tables, first_inside, results: Vec::new(), rows };
        match joining.value(&values.iter().copied().enumerate().collect::<Vec<_>>()) {
            Some(value) => Ok(Joined { value, results: joining.results, rows: joining.rows }),
            None => self.refuse("a closure or an iterator cannot be chosen at run time; use it inside each branch"),
        }
    }
}

impl Joining<'_> {
    fn value(&mut self, arrivals: &[Arrival<&Value>]) -> Option<Value> {
        let all = |test: &dyn Fn(&Value) -> bool| arrivals.iter().all(|(_, value)| test(value));
        Some(match arrivals[0].1 {
            Value::Scalar(_) if all(&|value| matches!(value, Value::Scalar(_))) => {
                Value::Scalar(self.scalar(&parts(arrivals, Value::as_scalar)))
            }
            Value::Record(_) if all(&|value| matches!(value, Value::Record(_))) => {
                let mut joined: Vec<(_, Value)> = Vec::new();
                for (_, value) in arrivals {
                    let Value::Record(fields) = value else { continue };
                    for (member, _) in fields {
                        if joined.iter().all(|(done, _)| done != member) {
                            joined.push((*member, self.value(&parts(arrivals, |value| value.field(*member)))?));
                        }
                    }
                }
                Value::Record(joined)
            }
            Value::Array(first) if all(&|value| matches!(value, Value::Array(items) if items.len() == first.len())) => {
                let item = |k| self.value(&parts(arrivals, |value| value.item(k)));
                Value::Array((0..first.len()).map(item).collect::<Option<_>>()?)
            }
            Value::View(first) if all(&|value| matches!(value, Value::View(view) if view == first)) => {
                Value::View(*first)
            }
            _ => self.choice(arrivals)?,
        })
    }

    fn choice(&mut self, arrivals: &[Arrival<&Value>]) -> Option<Value> {
        let mut options = Vec::new();
        for &(path, value) in arrivals {
            let mut option = value.clone();
            option.visit_operands(&mut |operand| *operand = self.scalar(&[(path, *operand)])).then_some(())?;
            options.push(option);
        }
        if options.len() == 1 {
            return options.pop();
        }
        let positions: Vec<_> = arrivals.iter().enumerate().map(|(k, (path, _))| (*path, Operand::usize(k))).collect();
        Some(Value::Choice(self.scalar(&positions), options))
    }

    fn scalar(&mut self, arrivals: &[Arrival<Operand>]) -> Operand {
        let first = arrivals[0].1;
        let in_scope = !matches!(first, Operand::Value(value) if value >= self.first_inside);
        if in_scope && arrivals.iter().all(|(_, operand)| *operand == first) {
            return first;
        }
        let ty = self.tables.type_of(first);
        self.rows.iter_mut().for_each(|row| row.push(Operand::Constant(Constant { ty, word: 0 })));
        for &(path, operand) in arrivals {
            self.rows[path][self.results.len()] = operand;
        }
        let result = self.tables.new_value(ty);
        self.results.push(result);
        Operand::Value(result)
    }
}

fn parts<'v, T>(arrivals: &[Arrival<&'v Value>], part: impl Fn(&'v Value) -> Option<T>) -> Vec<Arrival<T>> {
    arrivals.iter().filter_map(|&(path, value)| Some((path, part(value)?))).collect()
}
