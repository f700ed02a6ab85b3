//! As much of the FITS format as UVFITS needs: header cards and binary tables.

/// Headers and data are each padded to a multiple of this.
const BLOCK_BYTES: usize = 2880;
const CARD_BYTES: usize = 80;
/// A card's value starts after its key and `= `.
const VALUE_AT: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    True,
    Integer(i64),
    Real(f64),
    Text(&'a str),
}

/// Where a card lies in a file, so that its value can be changed.
#[derive(Clone, Copy)]
pub(super) struct Card(usize);

impl Card {
    pub fn set(self, file: &mut [u8], value: Value) {
        let text = match value {
            Value::True => format!("{:>20}", "T"),
            Value::Integer(number) => format!("{number:20}"),
            Value::Real(number) => {
                let text = format!("{number:.13E}");
                let (digits, exponent) = text.split_once('E').expect("the number is finite");
                let exponent: i32 = exponent.parse().expect("an exponent is an integer");
                format!("{digits:>16}E{exponent:+03}")
            }
            Value::Text(text) => format!("'{text:<8}'"),
        };
        let field = &mut file[self.0 + VALUE_AT..self.0 + CARD_BYTES];
        field.fill(b' ');
        field[..text.len()].copy_from_slice(text.as_bytes());
    }
}

/// What a table holds in one column of one row.
#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    /// Text, padded to a width.
    Text(&'a str, usize),
    Integer(i32),
    Singles(&'a [f32]),
    Doubles(&'a [f64]),
}

impl Cell<'_> {
    fn form(self) -> String {
        match self {
            Self::Text(_, width) => format!("{width}A"),
            Self::Integer(_) => "1J".to_owned(),
            Self::Singles(numbers) => format!("{}E", numbers.len()),
            Self::Doubles(numbers) => format!("{}D", numbers.len()),
        }
    }

    fn bytes(self) -> Vec<u8> {
        match self {
            Self::Text(text, width) => format!("{text:<width$}").into_bytes(),
            Self::Integer(number) => number.to_be_bytes().to_vec(),
            Self::Singles(numbers) => numbers.iter().flat_map(|n| n.to_be_bytes()).collect(),
            Self::Doubles(numbers) => numbers.iter().flat_map(|n| n.to_be_bytes()).collect(),
        }
    }
}

/// A column's name, its unit or "", and its cell in one row.
pub(super) type Column<'a> = (&'a str, &'a str, Cell<'a>);

/// Where the cell of the column `name` starts in its `row`.
pub(super) fn cell_at(row: &[Column], name: &str) -> usize {
    row.iter().take_while(|column| column.0 != name).map(|column| column.2.bytes().len()).sum()
}

/// A FITS file being put together.
#[derive(Default)]
pub(super) struct Builder {
    pub bytes: Vec<u8>,
}

impl Builder {
    pub fn cards(&mut self, cards: &[(&str, Value)]) {
        for &(key, value) in cards {
            let card = Card(self.bytes.len());
            self.bytes.extend(format!("{key:<8}= {:70}", "").bytes());
            card.set(&mut self.bytes, value);
        }
    }

    /// The latest card with this `key`.
    pub fn find(&self, key: &str) -> Card {
        let start = format!("{key:<8}=");
        let card =
            self.bytes.chunks(CARD_BYTES).rposition(|card| card.starts_with(start.as_bytes()));
        Card(CARD_BYTES * card.expect("the card has been written"))
    }

    /// Ends the header and adds its `data`. Returns where that starts.
    pub fn data(&mut self, data: &[u8]) -> usize {
        self.bytes.extend(b"END");
        let start = self.bytes.len().next_multiple_of(BLOCK_BYTES);
        self.bytes.resize(start, b' ');
        self.bytes.extend(data);
        self.bytes.resize(self.bytes.len().next_multiple_of(BLOCK_BYTES), 0);
        start
    }

    /// Adds a binary table with `cards` of its own. Returns where its first row starts.
    pub fn table(&mut self, name: &str, rows: &[Vec<Column>], cards: &[(&str, Value)]) -> usize {
        use Value::{Integer, Text};
        let data: Vec<u8> = rows.iter().flatten().flat_map(|column| column.2.bytes()).collect();
        self.cards(&[
            ("XTENSION", Text("BINTABLE")),
            ("BITPIX", Integer(8)),
            ("NAXIS", Integer(2)),
            ("NAXIS1", Integer((data.len() / rows.len()) as i64)),
            ("NAXIS2", Integer(rows.len() as i64)),
            ("PCOUNT", Integer(0)),
            ("GCOUNT", Integer(1)),
            ("TFIELDS", Integer(rows[0].len() as i64)),
        ]);
        for (n, &(name, unit, cell)) in (1..).zip(&rows[0]) {
            self.cards(&[
                (&format!("TTYPE{n}"), Text(name)),
                (&format!("TFORM{n}"), Text(&cell.form())),
            ]);
            if !unit.is_empty() {
                self.cards(&[(&format!("TUNIT{n}"), Text(unit))]);
            }
        }
        self.cards(&[("EXTNAME", Text(name)), ("EXTVER", Integer(1))]);
        self.cards(cards);
        self.data(&data)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_in_the_standards_fixed_format() {
        for (value, expected) in [
            (Value::True, "KEY     =                    T"),
            (Value::Integer(-32), "KEY     =                  -32"),
            (Value::Real(412.5e6), "KEY     =  4.1250000000000E+08"),
            (Value::Real(-0.002), "KEY     = -2.0000000000000E-03"),
            (Value::Real(0.0), "KEY     =  0.0000000000000E+00"),
            (Value::Text("SUN"), "KEY     = 'SUN     '"),
        ] {
            let mut file = Builder::default();
            file.cards(&[("KEY", value)]);
            assert_eq!(String::from_utf8(file.bytes).unwrap(), format!("{expected:80}"));
        }
    }
}
