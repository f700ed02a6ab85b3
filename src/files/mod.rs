//! Users' files in, and whole files out.

pub(crate) mod document;
pub(crate) mod embedded;
pub(crate) mod number;
pub(crate) mod table;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::limits;
use crate::units::Bytes;

/// The error for a file that cannot be opened or read.
pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Error {
    let remedy = match cause.kind() {
        io::ErrorKind::NotFound => {
            "check the path; one in a scenario is relative to the scenario file"
        }
        _ => "give the path of a readable file",
    };
    Error::input(format!("cannot read {}: {cause}", path.display())).help(remedy)
}

/// The error for a file or folder that cannot be written.
pub(crate) fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::failed(format!("cannot write {}: {cause}", path.display()))
        .help("free some space, or choose another place with --out")
}

/// Reads a file of at most `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    // A pipe or a device cannot say how much is coming.
    let limit = if path.is_file() { limit } else { limit.min(limits::STREAM) };
    let too_large = || {
        Error::input(format!("the file is larger than the limit of {}", Bytes(limit as f64)))
            .in_file(path)
            .help("check that this is the right file, or use a part of it")
    };
    let file = File::open(path).map_err(|cause| unreadable(path, &cause))?;
    let size = file.metadata().map_err(|cause| unreadable(path, &cause))?.len();
    if size > limit {
        return Err(too_large());
    }
    // Parsed data takes a few times the room of its text.
    limits::check_memory(Bytes(3.0 * size as f64), &format!("reading {}", path.display()))?;
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(|cause| unreadable(path, &cause))?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Reads a text file of at most `limit` bytes: UTF-8, or UTF-16 with a byte order mark.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    decode(&read_bytes(path, limit)?, path)
}

/// As `read_text`, for a file that may be gzipped. `limit` also holds for what it unpacks to.
pub(crate) fn read_unpacked(path: &Path, limit: u64) -> Result<String> {
    let bytes = read_bytes(path, limit)?;
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return decode(&bytes, path);
    }
    let unpacker = || MultiGzDecoder::new(&bytes[..]).take(limit + 1);
    let damaged = |cause| {
        Error::input(format!("the gzip data is damaged: {cause}"))
            .in_file(path)
            .help("download or compress the file again")
    };
    // The size is found first, so that a file which unpacks to too much is refused, not loaded.
    let size = io::copy(&mut unpacker(), &mut io::sink()).map_err(damaged)?;
    if size > limit {
        return Err(Error::input(format!(
            "the file unpacks to more than the limit of {}",
            Bytes(limit as f64)
        ))
        .in_file(path)
        .help("use a part of it"));
    }
    limits::check_memory(Bytes(3.0 * size as f64), "unpacking the input")?;
    let mut unpacked = Vec::with_capacity(size as usize);
    unpacker().read_to_end(&mut unpacked).map_err(damaged)?;
    decode(&unpacked, path)
}

/// The text of `bytes`, with every kind of line ending turned into `\n`.
pub(crate) fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    if let Some(at) = text.find('\0') {
        return Err(Error::input("this is not a text file in UTF-8")
            .at_line(path, text[..at].matches('\n').count() + 1)
            .help("save it as plain text or CSV, encoded as UTF-8"));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    })
}

/// Writes `path` whole or not at all, making its folder if need be.
pub(crate) fn write_whole(path: &Path, content: &[u8]) -> Result<()> {
    commit(stage(path, content)?, path)
}

/// Writes `content` under a temporary name beside `path`. Dropping the result removes it.
pub(crate) fn stage(path: &Path, content: &[u8]) -> Result<NamedTempFile> {
    let attempt = || {
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        if !folder.is_dir() {
            fs::create_dir_all(folder)?;
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(".superstep-").suffix(".part");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut staged = builder.tempfile_in(folder)?;
        staged.as_file_mut().write_all(content)?;
        Ok(staged)
    };
    attempt().map_err(|cause: io::Error| unwritable(path, &cause))
}

/// Gives a staged file its name.
pub(crate) fn commit(staged: NamedTempFile, path: &Path) -> Result<()> {
    staged.persist(path).map(drop).map_err(|failure| unwritable(path, &failure.error))
}

/// A user's text as a CSV cell that no spreadsheet takes for a formula.
pub(crate) fn spreadsheet_text(text: &str) -> String {
    let formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']);
    if formula && text.parse::<f64>().is_err() { format!("'{text}") } else { text.to_owned() }
}

/// Rows of cells as CSV, with `spreadsheet_text` applied to each.
pub(crate) fn csv_bytes<Row>(rows: impl IntoIterator<Item = Row>, delimiter: u8) -> Vec<u8>
where
    Row: IntoIterator<Item: AsRef<str>>,
{
    let mut writer =
        csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(|cell| spreadsheet_text(cell.as_ref()));
        writer.write_record(cells).expect("writing to memory cannot fail");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}
