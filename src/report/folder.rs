//! Replaces a report in its folder: all files or none, and never anyone else's.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::files;

/// A file's name and content.
pub(crate) type File = (String, Vec<u8>);

/// Writes `report` into `folder`, and removes what `command` wrote there last time but not now.
///
/// A list of names and hashes tells its own earlier files from those that the user added or changed.
pub(crate) fn replace(folder: &Path, command: &str, report: &[File]) -> Result<()> {
    let list_name = format!(".superstep-{command}.json");
    let earlier: BTreeMap<String, u64> = fs::read(folder.join(&list_name))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    let written: BTreeMap<&str, u64> =
        report.iter().map(|(name, content)| (name.as_str(), xxh3_64(content))).collect();
    let list = (list_name, super::json(&written));

    // Nothing is replaced until everything is safely on disk.
    let stage = |(name, content): &File| {
        files::stage(&folder.join(name), content).map(|staged| (staged, folder.join(name)))
    };
    let staged = report.iter().chain([&list]).map(stage).collect::<Result<Vec<_>>>()?;
    staged.into_iter().try_for_each(|(staged, path)| files::commit(staged, &path))?;

    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let stale = earlier.get(&name).filter(|_| !written.contains_key(name.as_str()));
        if stale.is_some_and(|hash| {
            fs::read(entry.path()).is_ok_and(|content| xxh3_64(&content) == *hash)
        }) {
            fs::remove_file(entry.path())
                .map_err(|cause| files::unwritable(&entry.path(), &cause))?;
        }
    }
    Ok(())
}
