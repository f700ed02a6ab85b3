//! Where frames come from: a raw file, or a seed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::frame::{FRAME_BYTES, Frame};
use super::scan::{self, Index, Located};
use super::synthetic;
use crate::error::{Error, Result};
use crate::units::{Bytes, grouped};
use crate::{files, limits};

/// A little over ten hours, the array's longest day.
const MOST_FRAMES: u64 = 12_000_000;
/// What the index and the plan take for each frame.
const INDEX_BYTES: f64 = 64.0;

#[derive(Clone)]
pub(super) enum Input {
    File(PathBuf),
    Synthetic { seed: u64, frames: u64 },
}

impl Input {
    /// Finds the frames. There is at least one.
    pub fn index(&self) -> Result<Index> {
        match *self {
            Self::File(ref path) => index_file(path),
            Self::Synthetic { frames, .. } => {
                check_size(frames)?;
                let locate = |index| Located {
                    offset: index * FRAME_BYTES as u64,
                    header: synthetic::header(index),
                };
                Ok(Index { frames: (0..frames).map(locate).collect(), skipped: Vec::new() })
            }
        }
    }

    /// Fills `frames` with those that start at `offsets`.
    pub fn load(&self, offsets: impl IntoIterator<Item = u64>, frames: &mut [Frame]) -> Result<()> {
        let mut wanted = offsets.into_iter().zip(frames);
        match *self {
            Self::File(ref path) => {
                // Opened anew each time: there may be more processors than file handles.
                let read = |mut file: File| {
                    wanted.try_for_each(|(offset, frame)| {
                        file.seek(SeekFrom::Start(offset))?;
                        file.read_exact(frame)
                    })
                };
                File::open(path).and_then(read).map_err(|cause| files::unreadable(path, &cause))
            }
            Self::Synthetic { seed, .. } => {
                wanted.for_each(|(offset, frame)| {
                    synthetic::fill(seed, offset / FRAME_BYTES as u64, frame)
                });
                Ok(())
            }
        }
    }
}

fn check_size(frames: u64) -> Result<()> {
    if frames > MOST_FRAMES {
        let (frames, most) = (grouped(frames), grouped(MOST_FRAMES));
        return Err(Error::input(format!("{frames} frames are more than the limit of {most}"))
            .help("convert at most ten hours at a time; a minute has 19,200 frames"));
    }
    limits::check_memory(Bytes(INDEX_BYTES * frames as f64), "the index of the frames")
}

fn index_file(path: &Path) -> Result<Index> {
    let unreadable = |cause: io::Error| files::unreadable(path, &cause);
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::input(format!("{} is not a file", path.display()))
            .help("give one raw file; a folder or a pipe will not do"));
    }
    check_size(metadata.len() / FRAME_BYTES as u64).map_err(|error| error.in_file(path))?;
    let index = File::open(path).and_then(scan::scan).map_err(unreadable)?;
    if index.frames.is_empty() {
        let cause = index.skipped.first().map_or("it is empty".to_owned(), |first| {
            format!("at byte {}, {}", first.offset, first.fault)
        });
        return Err(Error::input(format!("the file holds no frame that can be converted: {cause}"))
            .in_file(path)
            .help("give an uncompressed MUSER-I raw file: frames of 100,000 bytes, each starting with 28 bytes of 0x55"));
    }
    Ok(index)
}
