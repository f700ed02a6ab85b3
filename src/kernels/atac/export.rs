//! Plans and distances as tables.

use std::io::Write;

use super::plan::Plan;
use super::problem::Problem;
use crate::files::csv_bytes;

/// `file_a,file_b,node` for every pair, with files numbered from 0 in input order.
pub(crate) fn plan_csv(tasks: impl Iterator<Item = (usize, usize, usize)>) -> Vec<u8> {
    let mut text = b"file_a,file_b,node\n".to_vec();
    for (a, b, node) in tasks {
        writeln!(text, "{a},{b},{node}").expect("writing to memory cannot fail");
    }
    text
}

/// `node,file,name,size` for every copy.
pub(crate) fn files_csv(problem: &Problem, plan: &Plan, names: &[String]) -> Vec<u8> {
    let copies = plan.stored.iter().enumerate().flat_map(|(node, files)| {
        files.iter().map(move |&file| {
            let size = problem.sizes()[file];
            [node.to_string(), file.to_string(), names[file].clone(), size.to_string()]
        })
    });
    csv_bytes([["node", "file", "name", "size"].map(str::to_owned)].into_iter().chain(copies), b',')
}

/// `a`, `b` and `distance` for every pair, by name.
pub(super) fn distances_tsv(problem: &Problem, names: &[String], distances: &[u32]) -> Vec<u8> {
    let row = |((a, b), distance): ((usize, usize), &u32)| {
        [names[a].clone(), names[b].clone(), distance.to_string()]
    };
    let header = ["a", "b", "distance"].map(str::to_owned);
    csv_bytes([header].into_iter().chain(problem.pairs().zip(distances).map(row)), b'\t')
}
