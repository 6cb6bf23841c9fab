//! Places: what can be read, assigned and borrowed.

use super::team::Level;
use super::value::IS_SOME;
use super::{Lowered, Lowering, Value};
use crate::ir::{Access, Binary, Failure, Local, LocalId, Op, Operand, Stmt, Test, ViewId, ViewKind};
use crate::scalar::Scalar;
use crate::syntax::{Checking, Expr, Member, Type};

#[derive(Clone, Debug)]
pub(super) enum Place {
    /// An immutable binding or a temporary.
    Value(Value),
    /// `index` counts through the arrays that enclose this part of the variable.
    Local {
        storage: Storage,
        index: Operand,
    },
    Element {
        access: Access,
        ty: Type,
    },
    /// `let x;`, until the first assignment gives it a type.
    Undefined,
}

/// The locals behind a mutable variable. An array of structs has one local for each field.
#[derive(Clone, Debug)]
pub(super) enum Storage {
    Scalar(LocalId),
    Record(Vec<(Member, Storage)>),
    Array {
        len: usize,
        element: Box<Storage>,
    },
    /// A part that is not data, and cannot be reassigned.
    Fixed(Value),
}

impl Lowering<'_> {
    /// A variable that could hold `like`, not yet assigned.
    pub(super) fn declare(&mut self, like: &Value) -> Place {
        Place::Local { storage: self.storage(like, 1), index: Operand::usize(0) }
    }

    pub(super) fn new_variable(&mut self, value: &Value) -> Lowered<Place> {
        let storage = self.storage(value, 1);
        self.write_local(&storage, Operand::usize(0), value, true)?;
        Ok(Place::Local { storage, index: Operand::usize(0) })
    }

    fn storage(&mut self, like: &Value, len: usize) -> Storage {
        match like {
            Value::Scalar(operand) => {
                Storage::Scalar(self.tables.new_local(Local { ty: self.tables.type_of(*operand), len }))
            }
            Value::Record(fields) => Storage::Record(fields.iter().map(|(m, f)| (*m, self.storage(f, len))).collect()),
            Value::Array(items) if !items.is_empty() && like.scalars().is_some() => {
                Storage::Array { len: items.len(), element: Box::new(self.storage(&items[0], len * items.len())) }
            }
            _ => Storage::Fixed(like.clone()),
        }
    }

    /// Evaluates `expr` as a place, which makes its bounds checks.
    pub(super) fn place(&mut self, expr: &'static Expr) -> Lowered<Place> {
        match *expr {
            Expr::Variable(variable) => Ok(self.frames[self.frame].variables[&variable].clone()),
            Expr::Deref(reference) => self.referent(reference),
            Expr::Field { base, member } => {
                let base = self.referent(base)?;
                self.field(base, member)
            }
            Expr::Index { base, index, checking, line } => {
                let base = self.referent(base)?;
                let index = self.expr(index)?;
                self.line = line;
                match base {
                    Place::Value(Value::View(view)) => self.element(view, &index, checking),
                    array => match index.as_scalar() {
                        Some(index) => self.item(array, index),
                        None => self.untranslatable(),
                    },
                }
            }
            _ => self.expr(expr).map(Place::Value),
        }
    }

    /// The place `expr`, behind any references.
    pub(super) fn referent(&mut self, expr: &'static Expr) -> Lowered<Place> {
        self.place(expr).map(Place::followed)
    }

    /// For a place that is about to be borrowed mutably. A `*` follows every reference at once, so it would take the
    /// inner one of a `&mut &mut T` for a copy of the `T`, and lose the writes through it. A view's copy is the view.
    pub(super) fn forbid_nested_reference(&self, place: &Place) -> Lowered<()> {
        if place.is_mutable_reference() && !matches!(place.clone().followed(), Place::Value(_)) {
            return self.refuse("a `&mut` cannot be borrowed mutably itself; pass it as it is, or write `&mut *name`");
        }
        Ok(())
    }

    pub(super) fn field(&mut self, base: Place, member: Member) -> Lowered<Place> {
        let field = match base {
            Place::Value(value) => value.field(member).cloned().map(Place::Value),
            Place::Local { storage: Storage::Record(fields), index } => {
                fields.into_iter().find(|(name, _)| *name == member).map(|(_, storage)| Place::Local { storage, index })
            }
            Place::Element { access, ty: Type::Record { fields, .. } } => {
                fields.iter().find(|field| field.member == member).map(|field| Place::Element {
                    access: self.offset(&access, Operand::usize(field.offset)),
                    ty: field.ty,
                })
            }
            _ => None,
        };
        field.map_or_else(|| self.untranslatable(), Ok)
    }

    /// One item of a Rust array.
    pub(super) fn item(&mut self, array: Place, index: Operand) -> Lowered<Place> {
        let len = match &array {
            Place::Value(Value::Array(items)) => items.len(),
            Place::Local { storage: Storage::Array { len, .. }, .. }
            | Place::Element { ty: Type::Array { len, .. }, .. } => *len,
            _ => return self.untranslatable(),
        };
        let known = index.as_integer().map(|index| index as usize).filter(|index| *index < len);
        if known.is_none() {
            let failure = Failure::Bounds { view: None, axis: 0, index: Scalar::U64 };
            self.check(Test::InBounds { index, extent: Operand::usize(len) }, failure, Checking::Always);
        }
        match (array, known) {
            (Place::Value(Value::Array(mut items)), Some(index)) => Ok(Place::Value(items.swap_remove(index))),
            (Place::Value(Value::Array(items)), None) if len > 0 => self.pick(&items, index).map(Place::Value),
            (Place::Local { storage: Storage::Array { element, .. }, index: outer }, _) => {
                Ok(Place::Local { storage: *element, index: self.flatten(outer, len, index) })
            }
            (Place::Element { access, ty: Type::Array { element, .. } }, _) => {
                let bytes = self.binary(Binary::Mul, index, Operand::usize(element.size()));
                Ok(Place::Element { access: self.offset(&access, bytes), ty: *element })
            }
            _ => self.refuse("an empty array has no items to index"),
        }
    }

    fn pick(&mut self, items: &[Value], index: Operand) -> Lowered {
        let rows = items.iter().map(|item| self.data(item)).collect::<Lowered<Vec<_>>>()?;
        let mut column = 0;
        Ok(items[0].map(&mut |first| {
            let choices = rows.iter().map(|row| row[column]).collect();
            column += 1;
            self.define(self.tables.type_of(first), Op::Pick { index, choices })
        }))
    }

    fn element(&mut self, view: ViewId, index: &Value, checking: Checking) -> Lowered<Place> {
        let indices = self.data(index)?;
        let declared = self.tables.views[view.0].clone();
        let host = if self.frames[self.frame].host == Checking::Always { Checking::Always } else { checking };
        for (axis, (&index, &extent)) in indices.iter().zip(&declared.extents).enumerate() {
            let failure = Failure::Bounds { view: Some(view), axis, index: self.tables.type_of(index) };
            self.check(Test::InBounds { index, extent }, failure, host);
        }
        let access = Access { view, indices, byte_offset: Operand::usize(0), location: self.location() };
        Ok(match declared.kind {
            ViewKind::Atomic { .. } => Place::Value(Value::AtomicCell(access)),
            _ => Place::Element { access, ty: declared.element },
        })
    }

    fn offset(&mut self, access: &Access, bytes: Operand) -> Access {
        Access { byte_offset: self.binary(Binary::Add, access.byte_offset, bytes), ..access.clone() }
    }

    fn flatten(&mut self, outer: Operand, len: usize, index: Operand) -> Operand {
        let first = self.binary(Binary::Mul, outer, Operand::usize(len));
        self.binary(Binary::Add, first, index)
    }

    pub(super) fn read(&mut self, place: Place) -> Lowered {
        match place {
            Place::Value(value) => Ok(value),
            Place::Local { storage, index } => Ok(self.read_local(&storage, index)),
            Place::Element { access, ty } => {
                self.limit_scalars(ty.scalars())?;
                Ok(Value::of_type(&ty, 0, &mut |scalar, offset| {
                    let access = self.offset(&access, Operand::usize(offset));
                    self.define(scalar, Op::Load(access))
                }))
            }
            Place::Undefined => self.untranslatable(),
        }
    }

    fn read_local(&mut self, storage: &Storage, index: Operand) -> Value {
        match storage {
            Storage::Scalar(local) => {
                Value::Scalar(self.define(self.tables.locals[local.0].ty, Op::GetLocal { local: *local, index }))
            }
            Storage::Record(fields) => {
                Value::Record(fields.iter().map(|(member, field)| (*member, self.read_local(field, index))).collect())
            }
            Storage::Array { len, element } => Value::Array(
                (0..*len)
                    .map(|k| {
                        let index = self.flatten(index, *len, Operand::usize(k));
                        self.read_local(element, index)
                    })
                    .collect(),
            ),
            Storage::Fixed(value) => value.clone(),
        }
    }

    pub(super) fn write(&mut self, place: &Place, value: &Value) -> Lowered<()> {
        match place {
            Place::Local { storage, index } => self.write_local(storage, *index, value, false),
            Place::Element { access, ty } => {
                self.forbid_at_team_level()?;
                let mut scalars = self.data(value)?.into_iter();
                Value::of_type(ty, 0, &mut |_, offset| {
                    let scalar = scalars.next().expect("the value has the element's type");
                    let access = self.offset(access, Operand::usize(offset));
                    self.statements.push(Stmt::Store(access, scalar));
                    scalar
                });
                Ok(())
            }
            Place::Value(_) | Place::Undefined => self.untranslatable(),
        }
    }

    fn write_local(&mut self, storage: &Storage, index: Operand, value: &Value, first: bool) -> Lowered<()> {
        match (storage, value) {
            (Storage::Scalar(local), Value::Scalar(value)) => {
                if matches!(self.level, Level::Region { first_local } if *local < first_local) {
                    return self.refuse(
                        "a closure that a team shares out cannot assign a variable from outside it; \
                         return the value from `reduce` or `single`, or keep it in scratch",
                    );
                }
                self.statements.push(Stmt::SetLocal { local: *local, index, value: *value });
                Ok(())
            }
            (Storage::Record(parts), Value::Record(fields)) => parts
                .iter()
                .zip(fields)
                .try_for_each(|((_, part), (_, field))| self.write_local(part, index, field, first)),
            (Storage::Array { len, element }, Value::Array(items)) => {
                items.iter().enumerate().try_for_each(|(k, item)| {
                    let index = self.flatten(index, *len, Operand::usize(k));
                    self.write_local(element, index, item, first)
                })
            }
            (Storage::Fixed(old), _) if first || (old.scalars().is_some() && value.scalars().is_some()) => Ok(()),
            _ => self.refuse("a variable that holds a view, closure or `&mut` cannot be reassigned; bind a new name"),
        }
    }
}

impl Place {
    pub(super) fn is_mutable_reference(&self) -> bool {
        matches!(self, Self::Value(Value::MutRef(_)) | Self::Local { storage: Storage::Fixed(Value::MutRef(_)), .. })
    }

    pub(super) fn is_option(&self) -> bool {
        match self {
            Self::Value(value) => value.field(IS_SOME).is_some(),
            Self::Local { storage: Storage::Record(fields), .. } => fields.iter().any(|(name, _)| *name == IS_SOME),
            _ => false,
        }
    }

    /// This place, behind any references.
    pub(super) fn followed(self) -> Self {
        match self {
            Self::Value(Value::MutRef(place)) => place.followed(),
            Self::Local { storage: Storage::Fixed(value), .. } => Self::Value(value).followed(),
            place => place,
        }
    }
}
