//! Places: what can be read, assigned and borrowed.

use super::alias::{Route, Step};
use super::storage::Storage;
use super::value::member_of;
use super::{Lowered, Lowering, Value};
use crate::ir::{Access, Binary, Op, Operand, Stmt, ViewKind};
use crate::syntax::{Checking, Expr, Member, ScratchKind, Type, Variable};

#[derive(Clone, Debug)]
pub(super) enum Place {
    /// An immutable binding or a temporary.
    Value(Value),
    /// A part of a capture, which every iteration shares.
    Captured(Value),
    /// `index` counts through the arrays that enclose this part of the variable.
    Local {
        storage: Storage,
        index: Operand,
        route: Route,
    },
    Element {
        access: Access,
        ty: Type,
    },
    /// Some items of an array.
    Items(Vec<Place>),
    /// One of these, by a position that is known at run time.
    Choice(Operand, Vec<Place>),
    /// `let x;`, until the first assignment gives it a type.
    Undefined,
}

impl Lowering<'_> {
    /// Evaluates `expr` as a place, which makes its bounds checks.
    pub(super) fn place(&mut self, expr: &'static Expr) -> Lowered<Place> {
        match *expr {
            Expr::Variable(variable) => Ok(self.variable(variable)),
            Expr::Capture(number) => Ok(Place::Captured(self.captures[number as usize].clone())),
            Expr::Deref(reference) => self.referent(reference),
            Expr::Field { base, member } => {
                let base = self.referent(base)?;
                base.field(self, member).map_or_else(|| self.untranslatable(), Ok)
            }
            Expr::Index { base, index, checking, line } => {
                let base = self.referent(base)?;
                let index = self.expr(index)?;
                self.line = line;
                self.index(base, &index, checking)
            }
            _ => self.expr(expr).map(Place::Value),
        }
    }

    fn variable(&mut self, variable: Variable) -> Place {
        let (mut frame, mut steps) = (&self.frames[self.frame], vec![Step::At(self.aliases.now())]);
        while !frame.variables.contains_key(&variable) {
            let (parent, made) = frame.parent.expect("the macro resolved the name");
            steps.insert(0, Step::At(made));
            frame = &self.frames[parent];
        }
        let mut place = frame.variables[&variable].clone();
        place.reach_by(&steps);
        place
    }

    /// The place `expr`, behind any references.
    pub(super) fn referent(&mut self, expr: &'static Expr) -> Lowered<Place> {
        self.place(expr).map(Place::followed)
    }

    /// For a place that is about to be borrowed mutably. A `*` follows every reference at once, so it would take the
    /// inner one of a `&mut &mut T` for a copy of the `T`, and lose the writes through it. A view's copy is the view.
    pub(super) fn forbid_nested_reference(&self, place: &Place) -> Lowered<()> {
        if place.is_mutable_reference() && !matches!(place.clone().followed(), Place::Value(_) | Place::Captured(_)) {
            return self.refuse("a `&mut` cannot be borrowed mutably itself; pass it as it is, or write `&mut *name`");
        }
        Ok(())
    }

    /// A part of each option, where finding it takes checks that only the chosen one may make.
    pub(super) fn switch_place(
        &mut self,
        position: Operand,
        options: &[Place],
        part: &dyn Fn(&mut Self, Place) -> Lowered<Place>,
    ) -> Lowered<Place> {
        let borrowed = |this: &mut Self, option: &Place| Ok(Value::MutRef(Box::new(part(this, option.clone())?)));
        self.switch(position, options, &borrowed).map(Place::behind)
    }

    fn index(&mut self, base: Place, index: &Value, checking: Checking) -> Lowered<Place> {
        match (base, index.as_scalar()) {
            (Place::Value(view) | Place::Captured(view), _) if view.as_view().is_some() => {
                self.element(&view, index, checking)
            }
            (Place::Value(Value::AtomicCell(access, ty)), Some(index)) => {
                self.cell_item(&access, ty, index).map(Place::Value)
            }
            (Place::Choice(position, options), _) => {
                self.switch_place(position, &options, &|this, option| this.index(option, index, checking))
            }
            (array, Some(index)) => self.item(array, index),
            (_, None) => self.untranslatable(),
        }
    }

    fn element(&mut self, view: &Value, index: &Value, checking: Checking) -> Lowered<Place> {
        let Some((view, fixed)) = view.as_view() else { return self.untranslatable() };
        let (indices, declared) = (self.data(index)?, self.tables.views[view.0].clone());
        let host = if self.frames[self.frame].host == Checking::Always { Checking::Always } else { checking };
        let indices = self.positions(view, fixed, &indices, host);
        let access = Access { view, indices, byte_offset: Operand::usize(0), location: self.location() };
        Ok(match declared.kind {
            ViewKind::Atomic { .. } | ViewKind::Scratch(ScratchKind::Atomic) => {
                Place::Value(Value::AtomicCell(access, declared.element))
            }
            _ => Place::Element { access, ty: declared.element },
        })
    }

    pub(super) fn offset(&mut self, access: &Access, bytes: Operand) -> Access {
        Access { byte_offset: self.binary(Binary::Add, access.byte_offset, bytes), ..access.clone() }
    }

    pub(super) fn read(&mut self, place: Place) -> Lowered {
        match place {
            Place::Value(value) | Place::Captured(value) => Ok(value),
            Place::Local { storage, index, route } => {
                self.note_use(&storage, &route).map(|()| self.read_local(&storage, index))
            }
            Place::Element { access, ty } => {
                self.limit_scalars(ty.scalars())?;
                Ok(Value::of_type(&ty, 0, &mut |scalar, offset| {
                    let access = self.offset(&access, Operand::usize(offset));
                    self.define(scalar, Op::Load(access))
                }))
            }
            Place::Items(items) => {
                items.into_iter().map(|item| self.read(item)).collect::<Lowered<_>>().map(Value::Array)
            }
            Place::Choice(position, options) => {
                self.switch(position, &options, &|this, option| this.read(option.clone()))
            }
            Place::Undefined => self.untranslatable(),
        }
    }

    /// The value, with what each `&mut` in it points to.
    pub(super) fn dereferenced(&mut self, value: Value) -> Lowered {
        let value = self.read(Place::Value(value).followed())?;
        let is_some = value.field(Member::Tag).and_then(Value::as_scalar).filter(|_| value.holds_mutable_reference());
        Ok(match value {
            Value::Record(fields) => {
                let record = |this: &mut Self| {
                    let fields = fields.into_iter().map(|(member, field)| Ok((member, this.dereferenced(field)?)));
                    fields.collect::<Lowered<_>>().map(Value::Record)
                };
                match is_some {
                    Some(is_some) => self.branch(is_some, record, |_| Ok(Value::none()))?,
                    None => record(self)?,
                }
            }
            Value::Array(items) => {
                Value::Array(items.into_iter().map(|item| self.dereferenced(item)).collect::<Lowered<_>>()?)
            }
            other => other,
        })
    }

    pub(super) fn write(&mut self, place: &Place, value: &Value) -> Lowered<()> {
        match (place, value) {
            (Place::Local { storage, index, route }, _) => {
                self.write_local(storage, *index, value)?;
                self.note_write(storage, route)
            }
            (Place::Element { access, ty }, _) => {
                self.forbid_at_team_level()?;
                let mut scalars = self.scalars_as(value, ty)?.into_iter();
                Value::of_type(ty, 0, &mut |_, offset| {
                    let scalar = scalars.next().expect("the value has the element's type");
                    let access = self.offset(access, Operand::usize(offset));
                    self.statements.push(Stmt::Store(access, scalar));
                    scalar
                });
                Ok(())
            }
            (Place::Items(places), Value::Array(items)) => {
                places.iter().zip(items).try_for_each(|(place, item)| self.write(place, item))
            }
            (Place::Choice(position, options), _) => self
                .switch(*position, options, &|this, option| this.write(option, value).map(|()| Value::UNIT))
                .map(drop),
            (Place::Captured(_), _) => self.refuse(
                "every iteration would write this captured value; combine the values with `parallel_reduce!`, \
                 or write to an element of an array",
            ),
            _ => self.untranslatable(),
        }
    }

    pub(super) fn scalars_as(&self, value: &Value, ty: &Type) -> Lowered<Vec<Operand>> {
        let mut scalars = Vec::new();
        value.scalars_as(ty, &mut scalars).map_or_else(|| self.untranslatable(), |()| Ok(scalars))
    }
}

impl Place {
    /// Gives `None` for a variant that the value is known not to be.
    pub(super) fn field(&self, lowering: &mut Lowering<'_>, member: Member) -> Option<Self> {
        match self {
            Self::Value(Value::AtomicCell(access, ty)) => lowering.cell_field(access, *ty, member).map(Self::Value),
            Self::Value(value) => value.field(member).cloned().map(Self::Value),
            Self::Captured(value) => value.field(member).cloned().map(Self::Captured),
            Self::Local { storage: Storage::Record(fields), index, route } => member_of(fields, member)
                .map(|storage| Self::Local { storage: storage.clone(), index: *index, route: route.clone() }),
            Self::Element { access, ty: Type::Record { fields, .. } } => {
                let field = *member_of(&fields.iter().map(|field| (field.member, field)).collect::<Vec<_>>(), member)?;
                Some(Self::Element { access: lowering.offset(access, Operand::usize(field.offset)), ty: field.ty })
            }
            Self::Choice(position, options) => {
                let fields = options.iter().map(|option| option.field(lowering, member));
                Some(Self::Choice(*position, fields.collect::<Option<_>>()?))
            }
            _ => None,
        }
    }

    pub(super) fn is_mutable_reference(&self) -> bool {
        match self {
            Self::Value(value) | Self::Local { storage: Storage::Fixed(value), .. } => value.is_mutable_reference(),
            Self::Choice(_, options) => options.iter().any(Self::is_mutable_reference),
            _ => false,
        }
    }

    /// As [`Value::holds_mutable_reference`].
    pub(super) fn holds_mutable_reference(&self) -> bool {
        match self {
            Self::Value(value) | Self::Captured(value) => value.holds_mutable_reference(),
            Self::Local { storage, .. } => storage.holds_mutable_reference(),
            Self::Items(places) | Self::Choice(_, places) => places.iter().any(Self::holds_mutable_reference),
            Self::Element { .. } | Self::Undefined => false,
        }
    }

    /// This place, behind any references.
    pub(super) fn followed(self) -> Self {
        match self {
            Self::Value(Value::MutRef(place)) => place.followed(),
            Self::Local { storage: Storage::Fixed(value), .. } => Self::Value(value).followed(),
            Self::Value(Value::Choice(position, options)) | Self::Captured(Value::Choice(position, options)) => {
                Self::Choice(position, options.into_iter().map(|option| Self::Value(option).followed()).collect())
            }
            Self::Choice(position, options) => {
                Self::Choice(position, options.into_iter().map(Self::followed).collect())
            }
            place => place,
        }
    }

    /// The place behind one reference.
    fn behind(reference: Value) -> Self {
        match reference {
            Value::MutRef(place) => *place,
            Value::Choice(position, options) => Self::Choice(position, options.into_iter().map(Self::behind).collect()),
            shared => Self::Value(shared),
        }
    }

    /// As [`Value::visit_operands`].
    pub(super) fn visit_operands(&mut self, visit: &mut dyn FnMut(&mut Operand)) -> bool {
        match self {
            Self::Value(value) | Self::Captured(value) => return value.visit_operands(visit),
            Self::Local { storage, index, .. } => {
                visit(index);
                return storage.visit_operands(visit);
            }
            Self::Element { access, .. } => access.operands_mut().for_each(visit),
            Self::Items(places) => return places.iter_mut().all(|place| place.visit_operands(visit)),
            Self::Choice(position, options) => {
                visit(position);
                return options.iter_mut().all(|option| option.visit_operands(visit));
            }
            Self::Undefined => {}
        }
        true
    }
}

impl Storage {
    fn holds_mutable_reference(&self) -> bool {
        match self {
            Self::Fixed(value) => value.holds_mutable_reference(),
            Self::Record(fields) => fields.iter().any(|(_, field)| field.holds_mutable_reference()),
            Self::Items(items) => items.iter().any(Self::holds_mutable_reference),
            Self::Scalar(_) | Self::Array { .. } => false,
        }
    }
}

impl Value {
    /// In a `None`, such a reference has made no bounds check, so nothing may be read through it.
    fn holds_mutable_reference(&self) -> bool {
        match self {
            Self::Record(fields) => fields.iter().any(|(_, field)| field.holds_mutable_reference()),
            Self::Array(items) | Self::Choice(_, items) => items.iter().any(Self::holds_mutable_reference),
            _ => matches!(self, Self::MutRef(_)),
        }
    }

    pub(super) fn is_mutable_reference(&self) -> bool {
        match self {
            Self::Choice(_, options) => options.iter().any(Self::is_mutable_reference),
            _ => matches!(self, Self::MutRef(_)),
        }
    }
}
