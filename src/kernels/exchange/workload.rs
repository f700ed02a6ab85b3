//! A user's own workload: traffic and work for each superstep, from two tables.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::error::{Error, Result, quoted};
use crate::files::number;
use crate::files::table::{Row, Table};
use crate::limits;
use crate::units::{Bytes, grouped};

/// A petabyte: above any real message, and low enough that no sum of them overflows.
pub(super) const LARGEST_MESSAGE: u64 = 1_000_000_000_000_000;

/// One superstep. Both lists are in order of processor.
#[derive(Default)]
pub(super) struct Stage {
    /// Sender, receiver and bytes.
    pub messages: Vec<(usize, usize, u64)>,
    /// Processor and seconds.
    pub work: Vec<(usize, f64)>,
}

#[derive(Default)]
pub(super) struct Workload {
    /// By the number that the tables give them.
    pub stages: BTreeMap<u64, Stage>,
    /// One more than the highest processor named.
    pub processors: usize,
}

impl Workload {
    pub fn read(matrix: Option<&Path>, work: Option<&Path>) -> Result<Self> {
        let mut workload = Self::default();
        let numbered = [
            matrix.map(|path| workload.read_matrix(path)),
            work.map(|path| workload.read_work(path)),
        ];
        let numbered = numbered.into_iter().flatten().collect::<Result<Vec<bool>>>()?;
        if numbered.contains(&false) && workload.stages.len() > 1 {
            return Err(Error::setting(
                "kernel.work",
                "only one of the two tables says which superstep a row belongs to",
            )
            .help("give both a `superstep` column; a table without one is all superstep 0"));
        }
        if workload.stages.is_empty() {
            let error = Error::input("the table has no rows")
                .help("add a row below the header for each message");
            return Err(matrix.or(work).into_iter().fold(error, Error::in_file));
        }
        for stage in workload.stages.values_mut() {
            stage.messages.sort_by_key(|message| message.0);
            stage.work.sort_by_key(|work| work.0);
        }
        Ok(workload)
    }

    /// Returns whether the table numbers its supersteps, as does `read_work`.
    fn read_matrix(&mut self, path: &Path) -> Result<bool> {
        let names = ["from", "to", "bytes"];
        let table = Table::read(path, &names)?;
        let ([from, to, bytes], superstep) = (table.columns(names), superstep_column(&table)?);
        table.for_each(|row| {
            let message = (
                self.processor(row, from)?,
                self.processor(row, to)?,
                row.read(bytes, message_size)?,
            );
            self.stage(row, superstep).map(|stage| stage.messages.push(message))
        })?;
        Ok(superstep.is_some())
    }

    fn read_work(&mut self, path: &Path) -> Result<bool> {
        let names = ["processor", "seconds"];
        let table = Table::read(path, &names)?;
        let ([processor, seconds], superstep) = (table.columns(names), superstep_column(&table)?);
        table.for_each(|row| {
            let work = (self.processor(row, processor)?, row.read(seconds, number::non_negative)?);
            self.stage(row, superstep).map(|stage| stage.work.push(work))
        })?;
        Ok(superstep.is_some())
    }

    fn stage(&mut self, row: &Row<'_>, column: Option<usize>) -> Result<&mut Stage> {
        let number = column.map_or(Ok(0), |column| row.read(column, number::whole))?;
        Ok(self.stages.entry(number).or_default())
    }

    fn processor(&mut self, row: &Row<'_>, column: usize) -> Result<usize> {
        let processor = row.read(column, number::whole)?;
        if processor >= limits::PROCESSORS as u64 {
            let error = Error::input(format!(
                "processor {processor} is past the limit of {}",
                grouped(limits::PROCESSORS)
            ));
            return Err(row.locate(error.help("number the processors from 0")));
        }
        self.processors = self.processors.max(processor as usize + 1);
        Ok(processor as usize)
    }
}

/// Passing over a column that has this meaning under another name would merge all the supersteps.
fn superstep_column(table: &Table) -> Result<Option<usize>> {
    let alike = |name: &&String| {
        ["step", "round", "phase", "stage", "iter"].iter().any(|word| name.contains(word))
            || strsim::damerau_levenshtein(name, "superstep") <= 2
    };
    match (table.column("superstep"), table.names().iter().find(alike)) {
        (None, Some(name)) => Err(table
            .locate(Error::input(format!(
                "there is a column {}, but none named `superstep`",
                quoted(name)
            )))
            .help("name it `superstep`, or remove it to put every row in one superstep")),
        (column, _) => Ok(column),
    }
}

fn message_size(cell: &str) -> Result<u64> {
    match number::whole(cell)? {
        bytes if bytes <= LARGEST_MESSAGE => Ok(bytes),
        _ => Err(Error::input(format!(
            "a message may have at most {}",
            Bytes(LARGEST_MESSAGE as f64)
        ))
        .help("give its size in bytes")),
    }
}

impl Stage {
    /// The receiver and bytes of each message from `pid`.
    pub fn sent_by(&self, pid: usize) -> impl Iterator<Item = (usize, u64)> {
        let first = self.messages.partition_point(|message| message.0 < pid);
        self.messages[first..]
            .iter()
            .take_while(move |message| message.0 == pid)
            .map(|&(_, to, bytes)| (to, bytes))
    }

    pub fn work_of(&self, pid: usize) -> f64 {
        let first = self.work.partition_point(|work| work.0 < pid);
        self.work[first..]
            .iter()
            .take_while(|work| work.0 == pid)
            .fold(0.0, |total, work| total + work.1)
    }

    pub fn w(&self) -> f64 {
        self.work.chunk_by(|a, b| a.0 == b.0).map(|own| self.work_of(own[0].0)).fold(0.0, f64::max)
    }

    pub fn h(&self) -> f64 {
        let mut totals: HashMap<(usize, bool), f64> = HashMap::new();
        for &(from, to, bytes) in self.messages.iter().filter(|message| message.0 != message.1) {
            *totals.entry((from, true)).or_default() += bytes as f64;
            *totals.entry((to, false)).or_default() += bytes as f64;
        }
        totals.into_values().fold(0.0, f64::max)
    }
}
