//! Imports run one way, as `docs/architecture.md` says.

use std::fs;
use std::path::Path;

/// Each module imports only from those before it.
const ORDER: &str = "error units doubt host limits random statistics parallel expression files chart trace bsp \
    engine cluster results network cost recording kernels calibration scenario experiment report lab simulation cli";

/// What a module must not know, although it comes earlier.
const UNKNOWN: [(&str, &[&str]); 6] = [
    ("recording", &["network", "cluster"]),
    ("cost", &["network"]),
    ("kernels", &["results", "cluster", "network"]),
    ("calibration", &["kernels"]),
    ("report", &["cost", "network", "kernels", "scenario", "experiment"]),
    ("cli", &["cost", "network"]),
];

/// The modules that `source` names after `crate::`, outside its tests and comments.
fn imports(source: &str) -> Vec<String> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let word =
        |path: &str| path.trim().split(|c: char| !c.is_alphanumeric()).next().unwrap().to_owned();
    let named = |rest: &str| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(word).collect(),
        None => vec![word(rest)],
    };
    code.split("crate::").skip(1).flat_map(named).filter(|name| !name.is_empty()).collect()
}

fn allowed(module: &str, import: &str) -> bool {
    let place = |name| ORDER.split_whitespace().position(|known| known == name);
    let hidden = UNKNOWN.iter().any(|(own, others)| *own == module && others.contains(&import));
    !hidden && place(import).is_some() && place(import) <= place(module)
}

fn breaches(module: &str, path: &Path) -> Vec<String> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|entry| breaches(module, &entry.unwrap().path()))
            .collect();
    }
    let name = path.file_name().unwrap().to_string_lossy();
    if !name.ends_with(".rs") || name.ends_with("tests.rs") {
        return Vec::new();
    }
    let mut imports = imports(&fs::read_to_string(path).unwrap().replace('\r', ""));
    imports.retain(|import| !allowed(module, import));
    imports.iter().map(|import| format!("{} imports {import}", path.display())).collect()
}

#[test]
fn imports_follow_the_flow() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if !["lib", "main", "testing"].contains(&module) {
            assert_eq!(breaches(module, &path), [""; 0]);
        }
    }
}

#[test]
fn an_import_against_the_flow_is_seen() {
    assert_eq!(
        imports("use crate::{files, report::text};\nlet a = crate::cost::g();"),
        ["files", "report", "cost"]
    );
    assert!(
        allowed("report", "results") && !allowed("results", "report") && !allowed("report", "cost")
    );
}
