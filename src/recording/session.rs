//! Records a program at each processor count, and adds each finished run to its recording.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::calls::{Header, Symbols};
use super::command::Command;
use super::folder::read_run;
use super::launch::Launcher;
use super::manifest::{Entry, FORMAT, Manifest, hex};
use super::shelf::Shelf;
use crate::error::{Error, Result};
use crate::files::output::digest;
use crate::files::unwritable;
use crate::units::{Seconds, counted};

pub(crate) struct Session {
    /// Ascending.
    pub processors: Vec<usize>,
    /// The recording's path without an ending.
    pub out: Option<PathBuf>,
    pub launcher: Option<String>,
    pub mpicc: Option<OsString>,
    pub command: Vec<String>,
}

/// Returns the scenario's path, and whether it was written. What the user should know goes to `tell`.
pub(crate) fn record(session: &Session, tell: &dyn Fn(String)) -> Result<(PathBuf, bool)> {
    let command = Command(&session.command);
    command.check()?;
    session.processors.iter().try_for_each(|&count| command.at(count).map(drop))?;
    let name = || command.name(session.processors[0]).into();
    let shelf = Shelf::at(&session.out.clone().unwrap_or_else(name))?;
    let is_new = !shelf.scenario().exists();
    let mut recorder =
        Recorder { command, launcher: Launcher::new(session)?, shelf, kept: Vec::new() };
    for &asked in &session.processors {
        if let Err(error) = recorder.run(asked, tell) {
            if !recorder.kept.is_empty() {
                let (trace, counts) = (recorder.shelf.trace(), listed(&recorder.kept));
                tell(format!("{} keeps the runs that finished: p = {counts}", trace.display()));
            }
            return Err(error);
        }
    }
    let counts = Manifest::read(&recorder.shelf.trace())?.counts();
    if counts != recorder.kept {
        tell(format!("the recording now has p = {}", listed(&counts)));
    }
    Ok((recorder.shelf.scenario(), is_new))
}

fn listed(counts: &[usize]) -> String {
    Vec::from_iter(counts.iter().map(usize::to_string)).join(", ")
}

struct Recorder<'a> {
    command: Command<'a>,
    launcher: Launcher<'a>,
    shelf: Shelf,
    /// The counts that this command has added.
    kept: Vec<usize>,
}

impl Recorder<'_> {
    fn run(&mut self, asked: usize, tell: &dyn Fn(String)) -> Result<()> {
        let Self { command, launcher, shelf, kept } = self;
        let (scratch, bsplib) = (shelf.scratch()?, launcher.is_bsplib());
        let folder = std::path::absolute(scratch.incoming())
            .map_err(|cause| unwritable(&scratch.incoming(), &cause))?;
        let named = command.named(asked);
        tell(format!("running at p = {asked}"));
        launcher.run(asked, &folder)?;
        let mut run =
            Entry { processors: count_ranks(&folder, asked, bsplib)?, ..Entry::default() };
        let (_, totals, header) = read_run(&folder, &run, bsplib).map_err(|cause| {
            Error::failed(format!("at p = {asked} a rank did not reach MPI_Finalize or bsp_end, or the disk is full: {}", cause.message()))
                .help("end the program with that call on every rank")
        })?;
        let processors = run.processors;
        if processors < asked {
            tell(format!("note: offered {asked} processors, the program took {processors}"));
        }
        if kept.contains(&processors) {
            return Ok(());
        }
        let program = fs::read_to_string(folder.join("program")).unwrap_or_default();
        let executable = digest(program.as_ref()).ok();
        let read = named.iter().filter(|file| file.is_untouched()).map(|file| file.digest);
        run.read = read.chain(executable).map(hex).collect();
        (run.work_s, run.wall_s, run.symbols) =
            (totals.work_s, header.wall_s, symbols(&program, &header));
        let typed = Some(hex(command.digest()));
        let is_unchanged = |earlier: &Entry| {
            let now = command.named(earlier.processors).into_iter().map(|file| file.digest);
            let now = Vec::from_iter(now.chain(executable).map(hex));
            earlier.read.iter().all(|file| now.contains(file))
                && earlier.check(&shelf.trace()).is_ok()
        };
        let belongs = |earlier: &Manifest| {
            earlier.digest == typed && (!kept.is_empty() || earlier.runs.iter().all(is_unchanged))
        };
        let new = Manifest {
            format: FORMAT,
            command: command.shown(),
            digest: typed.clone(),
            bsplib,
            runs: vec![run],
        };
        if let Some(aside) = shelf.add(&scratch, new, &belongs)? {
            tell(format!(
                "note: the earlier recording was of another program, input or version; it is now {}/, with {}",
                aside.with_extension("trace").display(),
                aside.display()
            ));
        }
        tell(format!(
            "recorded p = {processors}: {}, {} of work",
            counted(totals.calls, "call"),
            Seconds(totals.work_s)
        ));
        kept.push(processors);
        Ok(())
    }
}

/// A BSPlib program may take fewer processors than it is offered.
fn count_ranks(folder: &Path, asked: usize, bsplib: bool) -> Result<usize> {
    match (1..=asked).rev().find(|&count| folder.join(Entry { processors: count, ..Entry::default() }.file_name(0)).exists()) {
        Some(count) if count == asked || bsplib => Ok(count),
        Some(count) => Err(Error::input(format!("the launcher was asked for {asked} ranks, but the program saw {count}"))
            .help("pass the launcher of the program's own MPI, as in --launcher mpiexec.mpich")),
        None => Err(Error::input("the recorder saw no call of MPI_Init or bsp_begin")
            .help("link an MPI program with the shared MPI library, and build a BSPlib program with `superstep cc`")),
    }
}

/// Without `nm`, or without symbols, supersteps are named after their calls alone.
fn symbols(program: &str, Header { sites, .. }: &Header) -> Symbols {
    let listing = std::process::Command::new("nm")
        .args(["--demangle", "--defined-only", "--numeric-sort", program])
        .output();
    let listing = String::from_utf8_lossy(&listing.map(|output| output.stdout).unwrap_or_default())
        .into_owned();
    let function = |line| match str::splitn(line, 3, ' ').collect::<Vec<_>>()[..] {
        [address, "t" | "T" | "W", name] => Some((u64::from_str_radix(address, 16).ok()?, name)),
        _ => None,
    };
    let functions: Vec<(u64, &str)> = listing.lines().filter_map(function).collect();
    let named = |&site: &u64| {
        let (_, name) =
            functions[..functions.partition_point(|&(address, _)| address < site)].last()?;
        // What compilers add: C++'s parameters, a clone's number, and Fortran's module and underscore.
        let name = name.trim_start_matches("(anonymous namespace)::").split(['(', '.']).next()?;
        Some((site, name.rsplit("_MOD_").next()?.trim_end_matches('_').to_owned()))
    };
    sites.iter().filter_map(named).collect()
}
