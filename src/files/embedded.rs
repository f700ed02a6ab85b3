//! The files of `models/` and `scenarios/`, built into the binary by `build.rs`.

static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The path below `folder`, which ends in a slash, and the text of every file there, by path.
pub(crate) fn under(folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().filter_map(move |(path, text)| Some((path.strip_prefix(folder)?, *text)))
}

/// The stem and text of each TOML file directly in `folder`.
pub(crate) fn toml_in(folder: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    under(folder).filter_map(|(path, text)| {
        Some((path.strip_suffix(".toml").filter(|stem| !stem.contains('/'))?, text))
    })
}
