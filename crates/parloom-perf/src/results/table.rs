//! CSV as programs and spreadsheets save it: cells by the name of their column, and numbers that leave no doubt.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::write::FORMULA_STARTS;
use crate::Outcome;

pub struct Table {
    /// In lower case.
    header: Vec<String>,
    records: Vec<StringRecord>,
    /// Only where commas do not separate cells, and no number has a point.
    decimal_comma: bool,
}

impl Table {
    /// The header is the first line with a cell `kernel`. Titles above it, repeats of it and empty rows are passed over.
    pub fn parse(text: &str) -> Outcome<Option<Self>> {
        let is_header = |record: &StringRecord| record.iter().any(|cell| cell.eq_ignore_ascii_case("kernel"));
        for delimiter in *b",;\t" {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
            let all = builder.from_reader(text.as_bytes()).into_records().collect::<Result<Vec<_>, _>>()?;
            let mut rest = all.into_iter().skip_while(|record| !is_header(record));
            let Some(header) = rest.next() else { continue };
            let records: Vec<_> = rest.filter(|record| *record != header && !record.as_slice().is_empty()).collect();
            let has_point = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit()) && cell.contains('.');
            let decimal_comma = delimiter != b',' && !records.iter().flatten().any(has_point);
            let header: Vec<String> = header.iter().map(str::to_lowercase).collect();
            if let Some(at) =
                (0..header.len()).find(|at| !header[*at].is_empty() && header[..*at].contains(&header[*at]))
            {
                Err(format!("two columns are called `{}`; remove one", header[at]))?;
            }
            return Ok(Some(Self { header, records, decimal_comma }));
        }
        Ok(None)
    }

    pub fn has(&self, column: &str) -> bool {
        self.header.iter().any(|name| name == column)
    }

    /// A line whose cells do not line up with the header is an error.
    pub fn lines(&self) -> impl Iterator<Item = Outcome<Line<'_>>> {
        let named = self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        self.records.iter().map(move |record| {
            let line = Line { table: self, record };
            if record.len() < named || record.iter().skip(self.header.len()).any(|cell| !cell.is_empty()) {
                let counts = format!("the header has {named} cells and this line has {}", record.len());
                Err(format!("line {}: {counts}; mend or remove the line", line.number()))?;
            }
            Ok(line)
        })
    }
}

pub struct Line<'a> {
    table: &'a Table,
    record: &'a StringRecord,
}

impl Line<'_> {
    fn number(&self) -> u64 {
        self.record.position().map_or(0, csv::Position::line)
    }

    /// Empty if the table lacks the column.
    pub fn text(&self, column: &str) -> &str {
        let cell = self.table.header.iter().position(|name| name == column).and_then(|at| self.record.get(at));
        let cell = cell.unwrap_or_default();
        cell.strip_prefix('\'').filter(|label| label.starts_with(FORMULA_STARTS)).unwrap_or(cell)
    }

    pub fn refuse<T>(&self, column: &str, remedy: &str) -> Outcome<T> {
        if !self.table.has(column) {
            Err(format!("the header has no column `{column}`; use the file as the run wrote it"))?;
        }
        Err(format!("line {}: `{column}` is `{}`; {remedy}", self.number(), self.text(column).escape_debug()).into())
    }

    pub fn label(&self, column: &str) -> Outcome<String> {
        match self.text(column) {
            label if label.is_empty() || label.contains(char::is_control) => {
                self.refuse(column, "give a name on one line")
            }
            label => Ok(label.into()),
        }
    }

    /// Refuses `1.68E+07` too, because a spreadsheet has rounded it, and `50.000`, which may be either of two numbers.
    pub fn whole(&self, column: &str) -> Outcome<u64> {
        let remedy = "give a whole number in plain digits, with no separators, decimals or exponent";
        let cell = self.text(column);
        let digits = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell);
        digits.parse().or_else(|_| self.refuse(column, remedy))
    }

    pub fn real(&self, column: &str) -> Outcome<f64> {
        let cell = self.text(column);
        let number = if self.table.decimal_comma { cell.replace(',', ".").parse() } else { cell.parse() };
        number.or_else(|_| self.refuse(column, "give a plain number, with a decimal point and no separators or units"))
    }

    pub fn positive(&self, column: &str) -> Outcome<f64> {
        match self.real(column)? {
            number if number > 0.0 && number.is_finite() => Ok(number),
            _ => self.refuse(column, "it must be above zero; a spreadsheet may have saved too few digits"),
        }
    }

    /// Reads a cell that may be empty or absent.
    pub fn optional<T>(&self, column: &str, read: fn(&Self, &str) -> Outcome<T>) -> Outcome<Option<T>> {
        (!self.text(column).is_empty()).then(|| read(self, column)).transpose()
    }
}
