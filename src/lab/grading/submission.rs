//! Finds what was handed in, and copies out of it only the files that the lab asks for.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::error::{Error, Result, quoted};
use crate::files;
use crate::lab::LARGEST_FILE;
use crate::lab::answers::{self, ANSWERS};
use crate::units::Bytes;

/// Bytes of a zip, packed or unpacked.
const LARGEST_ZIP: u64 = 200_000_000;
/// How far below a given folder submissions are looked for.
const DEEPEST: usize = 4;

/// Only zips are opened, but work in another archive must not pass for missing.
fn is_archive(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ["zip", "tar", "gz", "tgz", "xz", "bz2", "7z", "rar"]
        .iter()
        .any(|it| ending.eq_ignore_ascii_case(it))
}

/// What systems add to folders and zips on their own.
fn is_litter(path: &Path) -> bool {
    path.iter().any(|part| part == "__MACOSX")
        || path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'))
}

/// The folders and archives in `folder`, in order. Links are not followed.
fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let fitting = entries.filter(|entry| {
        entry
            .file_type()
            .is_ok_and(|kind| kind.is_dir() || kind.is_file() && is_archive(&entry.path()))
    });
    let mut paths: Vec<_> = fitting.map(|entry| entry.path()).filter(|it| !is_litter(it)).collect();
    paths.sort();
    paths
}

fn within(path: &Path, depth: usize) -> Vec<PathBuf> {
    if !path.is_dir() || path.join(ANSWERS).symlink_metadata().is_ok() {
        return vec![path.to_owned()];
    }
    let deeper = children(path).into_iter().filter(|_| depth > 0);
    deeper.flat_map(|child| within(&child, depth - 1)).collect()
}

/// Each of `paths` is a submission, or a folder of them. One with no work in it is still listed.
pub(super) fn find(paths: &[PathBuf], out: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        path.metadata().map_err(|cause| files::unreadable(path, &cause).help("check the path"))?;
        let inside = within(path, DEEPEST);
        if inside.is_empty() {
            found.push(path.clone());
        } else if inside != [path.as_path()] {
            found.extend(children(path).into_iter().filter(|it| within(it, DEEPEST).is_empty()));
        }
        found.extend(inside);
    }
    found.sort();
    let mut seen = std::collections::HashSet::from([fs::canonicalize(out).unwrap_or_default()]);
    found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or(path.clone())));
    Ok(found)
}

enum Container {
    Folder(PathBuf),
    /// With the part of its names that comes before those of the work.
    Zip(ZipArchive<File>, String),
}

/// Copies the `wanted` files that `path` has into `to`. Returns a remark on each that it left out.
pub(super) fn copy(
    path: &Path,
    wanted: &[&str],
    lab: Option<&str>,
    to: &Path,
) -> Result<Vec<String>> {
    let mut container = match path.is_dir() {
        true => Container::Folder(path.to_owned()),
        false => open_zip(path, lab)?,
    };
    let mut remarks = Vec::new();
    for name in wanted {
        match container.read(name) {
            Ok(Some(content)) => files::write_whole(&to.join(name), &content)?,
            Ok(None) => {}
            Err(cause) => remarks.push(format!("{name} is left out: {cause}")),
        }
    }
    Ok(remarks)
}

/// Nothing is ever unpacked under a name from the zip, but a zip that tries is refused whole.
fn open_zip(path: &Path, lab: Option<&str>) -> Result<Container> {
    let too_large = || Error::input(format!("the zip holds over {}", Bytes(LARGEST_ZIP as f64)));
    let broken = |cause| Error::input(format!("it is no folder or sound zip ({cause})"));
    let file = File::open(path).map_err(|cause| files::unreadable(path, &cause))?;
    if file.metadata().is_ok_and(|file| file.len() > LARGEST_ZIP) {
        return Err(too_large());
    }
    let mut zip = ZipArchive::new(file).map_err(broken)?;
    let (mut size, mut roots) = (0u64, Vec::new());
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(broken)?;
        let name = entry.name().replace('\\', "/");
        if name.starts_with('/') && name != "/" || name.split('/').any(|part| part == "..") {
            return Err(Error::input(format!(
                "the zip reaches outside its folder, to {}",
                quoted(&name)
            )));
        }
        size = size.saturating_add(entry.size());
        if Path::new(&name).ends_with(ANSWERS) && !is_litter(Path::new(&name)) {
            roots.extend(entry.name().strip_suffix(ANSWERS).map(str::to_owned));
        }
    }
    if size > LARGEST_ZIP {
        return Err(too_large());
    }
    if roots.len() > 1
        && let Some(lab) = lab
    {
        roots.retain(|root| {
            let text = read_entry(&mut zip, &format!("{root}{ANSWERS}")).ok().flatten();
            answers::header(&String::from_utf8_lossy(&text.unwrap_or_default()), "lab") == lab
        });
    }
    match roots.len() {
        1 => Ok(Container::Zip(zip, roots.remove(0))),
        0 => Err(Error::input(format!("the zip has no {ANSWERS} for this lab"))),
        count => {
            Err(Error::input(format!("the zip has {count} files named {ANSWERS}; unpack it first")))
        }
    }
}

impl Container {
    fn read(&mut self, name: &str) -> Result<Option<Vec<u8>>, String> {
        match self {
            Self::Zip(zip, root) => read_entry(zip, &format!("{root}{name}")),
            Self::Folder(folder) => match folder.join(name).symlink_metadata() {
                Ok(kind) if kind.is_file() => {
                    read_small(File::open(folder.join(name)).map_err(|cause| cause.to_string())?)
                }
                Ok(_) => Err("it is a link, or no plain file".to_owned()),
                Err(_) => Ok(None),
            },
        }
    }
}

fn read_entry(zip: &mut ZipArchive<File>, name: &str) -> Result<Option<Vec<u8>>, String> {
    let Some(index) = zip.index_for_name(name) else { return Ok(None) };
    read_small(zip.by_index(index).map_err(|cause| cause.to_string())?)
}

/// Goes by the bytes that come, as a zip may lie about their number.
fn read_small(file: impl Read) -> Result<Option<Vec<u8>>, String> {
    let mut content = Vec::new();
    file.take(LARGEST_FILE + 1).read_to_end(&mut content).map_err(|cause| cause.to_string())?;
    match content.len() as u64 > LARGEST_FILE {
        true => Err(format!("it is larger than {}", Bytes(LARGEST_FILE as f64))),
        false => Ok(Some(content)),
    }
}
