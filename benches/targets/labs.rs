//! Checking a finished lab, and what a Lua instruction costs.

use std::fs;
use std::path::Path;

use crate::harness::{Bench, SUPERSTEP, say};

pub fn run(bench: &mut Bench) {
    let course = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios/labs");
    let labs = fs::read_dir(&course).expect("the labs' folder").flatten();
    let mut labs: Vec<String> = labs.map(|lab| lab.file_name().to_string_lossy().into()).collect();
    labs.sort();
    for lab in &labs {
        let folder = course.join(lab);
        bench.once(&[
            SUPERSTEP,
            "lab",
            "solve",
            &folder.to_string_lossy(),
            lab,
            "--student",
            "ada",
        ]);
        let check = bench.median(&[SUPERSTEP, "lab", "check", lab]);
        bench.at_most(&format!("lab check {lab}, seconds"), check.seconds, 2.0);
    }

    bench.once(&[SUPERSTEP, "new", "script"]);
    let sets = ["--set", "processors=1", "--set", "kernel.parameters.n=5000000"];
    let real = bench.median(&[&[SUPERSTEP, "run", "script.toml", "--json"], &sets[..]].concat());
    let results: serde_json::Value = serde_json::from_str(&real.stdout).expect("real.json");
    let run = &results["runs"][0];
    let [seconds, count] =
        [&run["real_s"], &run["facts"]["instructions"]].map(|it| it.as_f64().unwrap_or(f64::NAN));
    say(&format!("  a Lua instruction takes {:.1} ns", 1e9 * seconds / count));
}
