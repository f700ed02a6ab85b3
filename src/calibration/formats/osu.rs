//! The OSU micro-benchmarks. Only the title tells them apart: several share one header.

use super::Sign;
use super::foreign::ON_GPUS;
use super::line::Line;
use super::rows::{self, Columns, MICROSECOND};
use crate::calibration::reading::{Call, Finding, Point, Reading, least_time};
use crate::error::{Error, Result, quoted};

const TIMES: Columns = Columns { sized: true, value: 1, seconds: |_, time| time * MICROSECOND };
const RATES: Columns = Columns { sized: true, value: 1, seconds: |size, rate| size / (rate * 1e6) };
const MESSAGES: Columns = Columns { sized: true, value: 2, seconds: |_, rate| 1.0 / rate };
const ONE_TIME: Columns = Columns { sized: false, value: 0, ..TIMES };

/// The text between `OSU` and `Test`.
fn heading<'a>(line: &'a Line<'_>) -> Option<&'a str> {
    Some(line.text.split_once('#')?.1.trim_start().strip_prefix("osu")?.split_once("test")?.0)
}

/// The same without the library.
fn title(line: &Line<'_>) -> Option<String> {
    let words = heading(line)?
        .split_whitespace()
        .skip_while(|word| *word == "mpi" || word.starts_with("mpi-"));
    Some(words.collect::<Vec<_>>().join(" "))
}

pub(super) fn sign(line: &Line<'_>) -> Option<Sign> {
    title(line).map(|_| Sign::Title)
}

pub(super) fn read(lines: &[Line<'_>]) -> Result<Vec<Reading>> {
    let title = title(&lines[0]).unwrap_or_default();
    let (name, columns, finding): (_, _, fn(Vec<Point>) -> Finding) = match title.as_str() {
        "latency" => ("osu_latency", TIMES, Finding::PingPong),
        "bandwidth" => ("osu_bw", RATES, Finding::Stream),
        "bi-directional bandwidth" | "bidirectional bandwidth" => {
            ("osu_bibw", RATES, Finding::TwoWay)
        }
        "barrier latency" => {
            ("osu_barrier", ONE_TIME, |points| rows::collective(Call::Barrier, points))
        }
        "allreduce latency" => {
            ("osu_allreduce", TIMES, |points| rows::collective(Call::Allreduce, points))
        }
        "reduce latency" => ("osu_reduce", TIMES, |points| rows::collective(Call::Reduce, points)),
        "broadcast latency" => ("osu_bcast", TIMES, |points| rows::collective(Call::Bcast, points)),
        "gather latency" => ("osu_gather", TIMES, |points| rows::collective(Call::Gather, points)),
        "scatter latency" => {
            ("osu_scatter", TIMES, |points| rows::collective(Call::Scatter, points))
        }
        "allgather latency" => {
            ("osu_allgather", TIMES, |points| rows::collective(Call::Allgather, points))
        }
        "multiple bandwidth / message rate" if has_one_pair(lines) => {
            ("osu_mbw_mr", RATES, Finding::Stream)
        }
        "multiple bandwidth / message rate" => {
            ("osu_mbw_mr", MESSAGES, |points| Finding::MessageRate(1.0 / least_time(&points)))
        }
        "all-to-all personalized exchange latency" => {
            ("osu_alltoall", TIMES, |points| rows::collective(Call::Alltoall, points))
        }
        other => {
            let why = "it times neither one pair's messages nor a collective that is checked";
            let why = if is_on_gpus(lines) { ON_GPUS } else { why }.to_owned();
            return Ok(vec![
                lines[0].reading(format!("OSU {}", quoted(other)), Finding::Unusable(why)),
            ]);
        }
    };
    if is_on_gpus(lines) {
        return Ok(vec![lines[0].reading(name, Finding::Unusable(ON_GPUS.to_owned()))]);
    }
    check_one_table(lines)?;
    let (points, remarks) = rows::read(&lines[1..], &columns)?;
    Ok(vec![Reading { remarks, ..lines[0].reading(name, rows::unless_empty(points, finding)) }])
}

/// A title such as `MPI-CUDA` says so, unless a line below puts both buffers on the host.
fn is_on_gpus(lines: &[Line<'_>]) -> bool {
    const ACCELERATORS: [&str; 7] = ["cuda", "rocm", "openacc", "sycl", "managed", "nccl", "rccl"];
    let mut buffers = lines.iter().filter(|line| line.text.contains("# send buffer on"));
    match buffers.next() {
        Some(line) => line.text.matches("buffer on host").count() < 2,
        None => heading(&lines[0])
            .is_some_and(|words| ACCELERATORS.iter().any(|name| words.contains(name))),
    }
}

/// One pair shows what a core can do, as `osu_bw` does, and not what its node can.
fn has_one_pair(lines: &[Line<'_>]) -> bool {
    lines.iter().any(|line| line.text.contains("[ pairs: 1 ]"))
}

/// A table that has lost its title must not pass for more rows of the one above it.
fn check_one_table(lines: &[Line<'_>]) -> Result<()> {
    let mut headers = lines.iter().filter(|line| line.cells().starts_with(&["#", "size"]));
    let first = headers.next().map(Line::cells);
    match headers.find(|header| Some(header.cells()) != first) {
        Some(header) => Err(header
            .locate(Error::input("this table has no title, so what it measures is unknown"))
            .help("keep the `# OSU MPI ... Test` line above each table")),
        None => Ok(()),
    }
}
