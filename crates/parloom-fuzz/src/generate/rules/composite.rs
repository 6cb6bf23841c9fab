//! Options, orderings, arrays, and what consumes an iterator.

use super::{Class, Family, Row};

pub(super) const FAMILIES: &[Family] = &[
    Family { name: "option", class: Class::Any, rows: OPTION },
    Family { name: "equality", class: Class::Any, rows: EQUALITY },
    Family { name: "ordering", class: Class::Float, rows: ORDERING },
    Family { name: "array", class: Class::Any, rows: ARRAY },
    Family { name: "iterator", class: Class::Any, rows: ITERATOR },
    Family { name: "iterator", class: Class::Number, rows: ITERATOR_OF_NUMBERS },
    Family { name: "iterator", class: Class::Integer, rows: ITERATOR_OF_INTEGERS },
];

const OPTION: &[Row] = &[
    ("unwrap_or", 3, "T", "`Option<T>`.unwrap_or(`T`)"),
    ("unwrap_or_else", 1, "T", "`Option<T>`.unwrap_or_else(`|| T`)"),
    ("map_or", 1, "T", "`Option<A>`.map_or(`T`, `|A| T`)"),
    ("map_or_else", 1, "T", "`Option<A>`.map_or_else(`|| T`, `|A| T`)"),
    ("unwrap", 1, "T", "`Option<T>:some`.unwrap()"),
    ("is_some is_none", 1, "bool", "`Option<T>`.@()"),
    ("is_some_and is_none_or", 1, "bool", "`Option<T>`.@(`|T| bool`)"),
    ("map", 4, "Option<T>", "`Option<A>`.map(`|A| T`)"),
    ("and_then", 3, "Option<T>", "`Option<A>`.and_then(`|A| Option<T>`)"),
    ("and", 2, "Option<T>", "`Option<A>`.and(`Option<T>`)"),
    ("or xor", 2, "Option<T>", "`Option<T>`.@(`Option<T>`)"),
    ("or_else", 2, "Option<T>", "`Option<T>`.or_else(`|| Option<T>`)"),
    ("filter", 3, "Option<T>", "`Option<T>`.filter(`|&T| bool`)"),
    ("zip", 2, "Option<T>", "`Option<A>`.zip(`Option<B>`).map(`|(A, B)| T`)"),
    ("then", 4, "Option<T>", "`bool`.then(`|| T`)"),
    ("then_some", 4, "Option<T>", "`bool`.then_some(`T`)"),
];

const EQUALITY: &[Row] = &[
    ("any", 2, "bool", "`Q` == `Q`"),
    ("any", 1, "bool", "`Q` != `Q`"),
    ("tuple", 1, "bool", "(`N` as u8 & 1, `bool`) == (`u8` & 1, `bool`)"),
    ("array", 1, "bool", "`[bool; 2]` != `[bool; 2]`"),
    ("option", 1, "bool", "`Option<bool>` == `Option<bool>`"),
];

const ORDERING: &[Row] = &[
    ("cmp", 12, "Ordering", "`I`.cmp(&`I`)"),
    ("total_cmp", 12, "Ordering", "tame_`=T`(`T`).total_cmp(&tame_`=T`(`T`))"),
    ("reverse", 3, "Ordering", "`Ordering`.reverse()"),
    ("then", 3, "Ordering", "`Ordering`.then(`Ordering`)"),
    ("partial_cmp", 2, "bool", "`N`.partial_cmp(&`N`) == Some(`Ordering`)"),
    ("is_lt is_ge is_eq", 1, "bool", "`Ordering`.@()"),
    ("cast", 8, "i8", "`Ordering` as i8"),
];

const ARRAY: &[Row] = &[
    ("repeat", 4, "[T; 2]", "[`T`; 2]"),
    ("repeat", 4, "[T; 4]", "[`T`; 4]"),
    ("len", 3, "usize", "[`u8`; 3].len()"),
    ("map", 8, "[T; 2]", "`[A; 2]`.map(`|A| T`)"),
    ("map", 8, "[T; 3]", "`[N; 3]`.map(`|N| T`)"),
    ("from_fn", 8, "[T; 3]", "{ let made: `=[T; 3]` = std::array::from_fn(`|usize| T`); made }"),
    ("from_fn", 8, "[T; 4]", "{ let made: `=[T; 4]` = std::array::from_fn(`|usize| T`); made }"),
    ("contains", 2, "bool", "`[N; 3]`.contains(&`N`)"),
];

const ITERATOR: &[Row] = &[
    ("fold", 2, "T", "`iter A`.fold(`T`, `|T, A| T`)"),
    ("any all", 2, "bool", "`iter N`.@(`|N| bool`)"),
    ("count", 12, "usize", "`iter N`.filter(`|&N| bool`).count()"),
    ("find", 4, "Option<T>", "`iter T`.find(`|&T| bool`)"),
    ("position", 12, "usize", "`iter N`.position(`|N| bool`).unwrap_or(99)"),
];

const ITERATOR_OF_NUMBERS: &[Row] =
    &[("sum", 3, "T", "`iter T:tiny`.sum::<`=T`>()"), ("product", 1, "T", "`iter T:tiny`.product::<`=T`>()")];

const ITERATOR_OF_INTEGERS: &[Row] = &[("min max", 4, "Option<T>", "`iter T`.@()")];
