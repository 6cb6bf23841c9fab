//! Iterators. Each is a counted loop, whose item is a function of the count, so the analyses see affine indices.
//!
//! The host runs Rust's own. The types that it admits never skip an item whose closures Rust would have called.

use std::rc::Rc;

use super::control::Target;
use super::place::Place;
use super::value::Bounds;
use super::{Lowered, Lowering, Value};
use crate::ir::{Binary, Compare, Operand, Stmt, Test};
use crate::scalar::{Constant, Scalar};
use crate::syntax::{Iteration, STEP_OF_ZERO};

#[derive(Debug)]
pub(super) enum Sequence {
    Range(Bounds),
    Items(Place),
    ItemsMut(Place),
    Rev(Rc<Sequence>),
    StepBy(Rc<Sequence>, Operand),
    Skip(Rc<Sequence>, Operand),
    Take(Rc<Sequence>, Operand),
    Enumerate(Rc<Sequence>),
    Zip(Rc<Sequence>, Rc<Sequence>),
    Copied(Rc<Sequence>),
    Map(Rc<Sequence>, Value),
    Filter(Rc<Sequence>, Value),
}

/// A sequence that is known to have items. Their positions are `u64`s, and there may be 2^64 of them.
struct Opened<'s, 'd> {
    last: Operand,
    item: ItemAt<'s, 'd>,
}

type ItemAt<'s, 'd> = Box<dyn Fn(&mut Lowering<'d>, Operand) -> Lowered + 's>;

impl<'s, 'd> Opened<'s, 'd> {
    fn new(last: Operand, item: impl Fn(&mut Lowering<'d>, Operand) -> Lowered + 's) -> Self {
        Self { last, item: Box::new(item) }
    }
}

impl<'d> Lowering<'d> {
    pub(super) fn iteration(&mut self, method: Iteration, arguments: &[Value]) -> Lowered {
        let sequence = match (method, arguments) {
            (Iteration::FromFn(len), [closure]) => {
                self.limit_scalars(len)?;
                let items = (0..len).map(|k| self.call_closure(closure, vec![Value::Scalar(Operand::usize(k))]));
                return items.collect::<Lowered<_>>().map(Value::Array);
            }
            (Iteration::MapArray, [array, closure]) => {
                let Value::Array(items) = self.read(Place::Value(array.clone()).followed())? else {
                    return self.untranslatable();
                };
                let items = items.into_iter().map(|item| self.call_closure(closure, vec![item]));
                return items.collect::<Lowered<_>>().map(Value::Array);
            }
            (Iteration::Sum(ty), [items]) => return self.accumulate(items, Binary::Add, ty),
            (Iteration::Product(ty), [items]) => return self.accumulate(items, Binary::Mul, ty),
            (Iteration::Reduce, [items, closure]) => return self.reduce_items(items, closure),
            (Iteration::Iter, [array]) => Sequence::Items(Place::Value(array.clone()).followed()),
            (Iteration::IterMut | Iteration::IntoIter, [items]) => return Ok(Value::Sequence(self.sequence(items))),
            (Iteration::Rev, [items]) => Sequence::Rev(self.sequence(items)),
            (Iteration::StepBy, [items, Value::Scalar(step)]) => {
                let steps = self.ordered(Compare::Lt, Operand::usize(0), *step);
                if steps != Operand::bool(true) {
                    self.require(Test::Holds(steps), STEP_OF_ZERO);
                }
                // No later division is by zero, even in code that the failure keeps from running.
                Sequence::StepBy(self.sequence(items), self.binary(Binary::Max, *step, Operand::usize(1)))
            }
            (Iteration::Skip, [items, Value::Scalar(count)]) => Sequence::Skip(self.sequence(items), *count),
            (Iteration::Take, [items, Value::Scalar(count)]) => Sequence::Take(self.sequence(items), *count),
            (Iteration::Enumerate, [items]) => Sequence::Enumerate(self.sequence(items)),
            (Iteration::Zip, [left, right]) => Sequence::Zip(self.sequence(left), self.sequence(right)),
            (Iteration::Copied, [items]) => Sequence::Copied(self.sequence(items)),
            (Iteration::Map, [items, closure]) => Sequence::Map(self.sequence(items), closure.clone()),
            (Iteration::Filter, [items, closure]) => Sequence::Filter(self.sequence(items), closure.clone()),
            _ => return self.untranslatable(),
        };
        Ok(Value::Sequence(Rc::new(sequence)))
    }

    /// What `into_iter` gives.
    fn sequence(&self, items: &Value) -> Rc<Sequence> {
        let place = Place::Value(items.clone());
        match (items, items.as_range()) {
            (Value::Sequence(sequence), _) => sequence.clone(),
            (_, Some(bounds)) => Rc::new(Sequence::Range(bounds)),
            _ if place.is_mutable_reference() => Rc::new(Sequence::ItemsMut(place.followed())),
            _ => Rc::new(Sequence::Items(place.followed())),
        }
    }

    pub(super) fn for_each_item(
        &mut self,
        items: &Value,
        body: &mut dyn FnMut(&mut Self, Value) -> Lowered,
    ) -> Lowered {
        let sequence = self.sequence(items);
        self.exitable(Target::Exhausted, |this| {
            let (Bounds { start, end, inclusive }, item): (_, ItemAt) = match *sequence {
                Sequence::Range(bounds) => (bounds, Box::new(|_, index| Ok(Value::Scalar(index)))),
                _ => {
                    let Opened { last, item } = this.open(&sequence)?;
                    (Bounds { start: Operand::usize(0), end: last, inclusive: true }, item)
                }
            };
            let index = this.tables.new_value(this.tables.type_of(start));
            let mut trip = |this: &mut Self| item(this, Operand::Value(index)).and_then(|item| body(this, item));
            let body = this.repeated(|this| {
                this.block(|this| {
                    this.exitable(Target::NextItem, |this| trip(this).map(|_| Value::UNIT)).map(|_| Vec::new())
                })
            })?;
            this.statements.push(Stmt::For { index, start, end, inclusive, body });
            Ok(Value::UNIT)
        })
    }

    /// Leaves the loop where the sequence is empty, so that the analyses see no arithmetic wrap.
    fn open<'s>(&mut self, sequence: &'s Sequence) -> Lowered<Opened<'s, 'd>>
    where
        'd: 's,
    {
        Ok(match sequence {
            Sequence::Range(bounds) => self.open_range(*bounds)?,
            Sequence::Items(array) | Sequence::ItemsMut(array) => {
                let Some(last) = self.array_len(array)?.checked_sub(1) else {
                    return self.jump(Target::Exhausted, Value::UNIT).map(|_| unreachable!("a jump gives no value"));
                };
                Opened::new(Operand::usize(last), move |this, position| {
                    let item = this.item_in_bounds(array, position)?;
                    if matches!(sequence, Sequence::Items(_)) {
                        return this.read(item);
                    }
                    this.forbid_nested_reference(&item).and_then(|()| this.borrow_mut(item))
                })
            }
            Sequence::Rev(inner) => {
                let Opened { last, item } = self.open(inner)?;
                Opened::new(last, move |this, position| {
                    let position = this.binary(Binary::Sub, last, position);
                    item(this, position)
                })
            }
            &Sequence::StepBy(ref inner, step) => {
                let Opened { last, item } = self.open(inner)?;
                Opened::new(self.binary(Binary::Div, last, step), move |this, position| {
                    let position = this.binary(Binary::Mul, position, step);
                    item(this, position)
                })
            }
            &Sequence::Skip(ref inner, count) => {
                let Opened { last, item } = self.open(inner)?;
                self.exhausted_unless(Compare::Le, count, last)?;
                Opened::new(self.binary(Binary::Sub, last, count), move |this, position| {
                    let position = this.binary(Binary::Add, position, count);
                    item(this, position)
                })
            }
            &Sequence::Take(ref inner, count) => {
                let Opened { last, item } = self.open(inner)?;
                self.exhausted_unless(Compare::Lt, Operand::usize(0), count)?;
                let limit = self.binary(Binary::Sub, count, Operand::usize(1));
                Opened { last: self.binary(Binary::Min, last, limit), item }
            }
            Sequence::Zip(left, right) => {
                let (left, right) = (self.open(left)?, self.open(right)?);
                Opened::new(self.binary(Binary::Min, left.last, right.last), move |this, position| {
                    Ok(Value::tuple([(left.item)(this, position)?, (right.item)(this, position)?]))
                })
            }
            Sequence::Enumerate(inner)
            | Sequence::Copied(inner)
            | Sequence::Map(inner, _)
            | Sequence::Filter(inner, _) => {
                let Opened { last, item } = self.open(inner)?;
                Opened::new(last, move |this, position| {
                    let item = item(this, position)?;
                    this.adapt(sequence, position, item)
                })
            }
        })
    }

    fn open_range<'s>(&mut self, Bounds { start, end, inclusive }: Bounds) -> Lowered<Opened<'s, 'd>> {
        self.exhausted_unless(if inclusive { Compare::Le } else { Compare::Lt }, start, end)?;
        let ty = self.tables.type_of(start);
        let wide = if ty.is_signed() { Scalar::I64 } else { Scalar::U64 };
        let (start, end) = (self.cast(start, wide), self.cast(end, wide));
        let distance = self.binary(Binary::Sub, end, start);
        let distance = self.cast(distance, Scalar::U64);
        Ok(Opened::new(
            self.binary(Binary::Sub, distance, Operand::usize((!inclusive).into())),
            move |this, position| {
                let position = this.cast(position, wide);
                let index = this.binary(Binary::Add, start, position);
                Ok(Value::Scalar(this.cast(index, ty)))
            },
        ))
    }

    fn adapt(&mut self, adaptor: &Sequence, position: Operand, item: Value) -> Lowered {
        match adaptor {
            Sequence::Enumerate(_) => Ok(Value::tuple([Value::Scalar(position), item])),
            Sequence::Map(_, closure) => self.call_closure(closure, vec![item]),
            Sequence::Filter(_, closure) => {
                let keeps = self.call_closure(closure, vec![item.clone()]).and_then(|keeps| self.data(&keeps))?[0];
                self.jump_unless(keeps, Target::NextItem).map(|()| item)
            }
            _ => self.read(Place::Value(item).followed()),
        }
    }

    fn exhausted_unless(&mut self, op: Compare, low: Operand, high: Operand) -> Lowered<()> {
        let holds = self.ordered(op, low, high);
        self.jump_unless(holds, Target::Exhausted)
    }

    /// `<` or `<=`, with no statement where it plainly holds.
    fn ordered(&mut self, op: Compare, low: Operand, high: Operand) -> Operand {
        match low.as_integer().zip(high.as_integer()) {
            Some((low, high)) if low < high || (low == high && op == Compare::Le) => Operand::bool(true),
            _ => self.compare(op, low, high),
        }
    }

    /// `sum` or `product`.
    fn accumulate(&mut self, items: &Value, op: Binary, ty: Scalar) -> Lowered {
        let identity = match (op, ty.is_float()) {
            (Binary::Add, true) => Constant::float(ty, -0.0),
            (_, true) => Constant::float(ty, 1.0),
            (_, false) => Constant::integer(ty, (op == Binary::Mul).into()),
        };
        let total = self.new_variable(&Value::Scalar(Operand::Constant(identity)));
        self.for_each_item(items, &mut |this, item| {
            let operands = [this.read(total.clone())?, this.dereferenced(item)?];
            let operands = this.data(&Value::Array(operands.into()))?;
            let next = this.checked_binary(op, operands[0], operands[1]);
            this.write(&total, &Value::Scalar(next)).map(|()| Value::UNIT)
        })?;
        self.read(total)
    }

    /// The first item gives the result its shape, so the variable that holds it is made inside the loop.
    fn reduce_items(&mut self, items: &Value, closure: &Value) -> Lowered {
        let any = self.new_variable(&Value::Scalar(Operand::bool(false)));
        let mut result = None;
        let mut body = self.block(|this| {
            this.for_each_item(items, &mut |this, item| {
                if item.scalars().is_none() {
                    return this.refuse("only plain values can be reduced; call `copied` or `map` first");
                }
                let (total, _) = &*result.insert((this.declare(&item), item.clone()));
                let started = this.read(any.clone()).and_then(|any| this.data(&any))?[0];
                let combine = |this: &mut Self| {
                    let before = this.read(total.clone())?;
                    this.call_closure(closure, vec![before, item.clone()])
                };
                let next = this.branch(started, combine, |_| Ok(item.clone()))?;
                this.write(total, &next)?;
                this.write(&any, &Value::Scalar(Operand::bool(true))).map(|()| Value::UNIT)
            })
            .map(|_| Vec::new())
        })?;
        let Some((total, like)) = result else {
            self.statements.append(&mut body.statements);
            return Ok(Value::none());
        };
        let blank = like.map(&mut |operand| Operand::Constant(Constant { ty: self.tables.type_of(operand), word: 0 }));
        self.write(&total, &blank)?;
        self.statements.append(&mut body.statements);
        let any = self.read(any).and_then(|any| self.data(&any))?[0];
        Ok(Value::option(any, self.read(total)?))
    }
}
