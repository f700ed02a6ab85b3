//! The records of one rank's file, as `c/log.h` writes them: numbers of 7 bits a byte.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::files::unreadable;
use crate::trace::Library;

/// The name of the function at each address that calls were made from.
pub(super) type Symbols = BTreeMap<u64, String>;

/// The first number of each record.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Record {
    Call,
    Send,
    Receive,
    Done,
    Start,
    Free,
    Group,
    Collective,
    Probe,
    Other,
    Put,
    Get,
    Sync,
    Join,
}

/// What a file says of its run.
#[derive(Default)]
pub(super) struct Header {
    /// `None` for BSPlib.
    pub library: Option<Library>,
    pub wall_s: f64,
    pub sites: BTreeSet<u64>,
}

pub(super) struct Reader {
    path: PathBuf,
    input: BufReader<File>,
    names: BTreeMap<u64, String>,
    ended: bool,
    pub header: Header,
}

impl Reader {
    pub fn open(path: PathBuf) -> Result<Self> {
        let file = File::open(&path)
            .map_err(|cause| unreadable(&path, &cause).help("record the program again"))?;
        Ok(Self {
            path,
            input: BufReader::with_capacity(1 << 16, file),
            names: BTreeMap::new(),
            ended: false,
            header: Header::default(),
        })
    }

    pub fn damaged(&self) -> Error {
        Error::input("the recording is damaged or cut short")
            .in_file(&self.path)
            .help("record the program again")
    }

    pub fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let Ok(&[byte, ..]) = self.input.fill_buf() else { break };
            self.input.consume(1);
            number |= u64::from(byte & 127) << shift;
            if byte < 128 {
                return Ok(number);
            }
        }
        Err(self.damaged())
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[u64; N]> {
        let mut numbers = [0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    /// As many numbers as the next one says.
    pub fn list(&mut self) -> Result<Vec<u64>> {
        (0..self.number()?).map(|_| self.number()).collect()
    }

    fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&Vec::from_iter(
            self.list()?.into_iter().map(|byte| byte as u8),
        ))
        .into_owned())
    }

    /// The kind of the next record, whose numbers the caller then reads.
    pub fn next(&mut self) -> Result<Option<Record>> {
        use Record::*;
        loop {
            if self.ended && self.input.fill_buf().is_ok_and(<[u8]>::is_empty) {
                return Ok(None);
            }
            match self.number()? {
                1 => {
                    let [_, _, library] = self.numbers()?;
                    self.header.library =
                        [Library::Mpich, Library::OpenMpi].get(library as usize).copied();
                    // Format 1 has the program's path here.
                    (_, self.ended) = (self.text()?, false);
                }
                2 => {
                    let (number, name) = (self.number()?, self.text()?);
                    self.names.insert(number, name);
                }
                13 => {
                    (self.header.wall_s, self.ended) =
                        (self.header.wall_s + 1e-9 * self.number()? as f64, true)
                }
                kind @ 3..=12 => {
                    return Ok(Some(
                        [Call, Send, Receive, Done, Start, Free, Group, Collective, Probe, Other]
                            [kind as usize - 3],
                    ));
                }
                kind @ 14..=17 => return Ok(Some([Put, Get, Sync, Join][kind as usize - 14])),
                _ => return Err(self.damaged()),
            }
        }
    }

    pub fn call_name(&self, number: u64) -> &str {
        self.names.get(&number).map_or("a call", String::as_str)
    }

    /// Such as "exchange (MPI_Waitall)".
    pub fn site_name(&mut self, number: u64, site: u64, symbols: &Symbols) -> String {
        self.header.sites.insert(site);
        let call = self.call_name(number);
        symbols.get(&site).map_or(call.to_owned(), |function| format!("{function} ({call})"))
    }
}
