//! The ids that a file gives its vertices, and the dense numbers that stand for them.

use std::collections::HashMap;
use std::fmt;

use crate::error::{Error, Result, quoted};
use crate::files::number;

/// A vertex as a file names it. Numbers sort before names.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Id {
    Number(i128),
    Name(Box<str>),
}

impl Id {
    /// A whole number, which a spreadsheet may have given a point and zeros.
    pub fn number(cell: &str) -> Result<Self> {
        if let Ok(number) = cell.parse() {
            return Ok(Self::Number(number));
        }
        let (sign, digits) =
            cell.strip_prefix(['-', '\u{2212}']).map_or((1, cell), |rest| (-1, rest));
        let size = number::whole(digits)?;
        if digits.contains(['e', 'E']) {
            return Err(Error::input(format!("the id {} may have lost digits", quoted(cell)))
                .help("write ids out in full; in a spreadsheet, format their columns as text"));
        }
        Ok(Self::Number(sign * i128::from(size)))
    }

    /// A whole number, or else a name.
    pub fn number_or_name(cell: &str) -> Self {
        cell.parse().map_or_else(|_| Self::Name(cell.into()), Self::Number)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Name(name) => name.fmt(out),
        }
    }
}

/// The vertices and edges of a file, with the vertices numbered as they first appear.
#[derive(Default)]
pub(super) struct Listing {
    numbers: HashMap<Id, u32>,
    names: usize,
    pub edges: Vec<(u32, u32, f64)>,
}

impl Listing {
    pub fn vertex(&mut self, id: Id) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(id).or_insert_with_key(|id| {
            self.names += usize::from(matches!(id, Id::Name(_)));
            next
        })
    }

    pub fn vertices(&self) -> usize {
        self.numbers.len()
    }

    /// How many of the vertices have a name rather than a number.
    pub fn names(&self) -> usize {
        self.names
    }

    /// The ids in ascending order, and the edges between their positions.
    pub fn sorted(self) -> (Vec<Id>, Vec<(u32, u32, f64)>) {
        let mut ids: Vec<(Id, u32)> = self.numbers.into_iter().collect();
        ids.sort_unstable();
        let mut positions = vec![0; ids.len()];
        for (position, (_, number)) in ids.iter().enumerate() {
            positions[*number as usize] = position as u32;
        }
        let mut edges = self.edges;
        for (from, to, _) in &mut edges {
            (*from, *to) = (positions[*from as usize], positions[*to as usize]);
        }
        (ids.into_iter().map(|(id, _)| id).collect(), edges)
    }
}
