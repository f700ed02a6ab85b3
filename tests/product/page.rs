//! `report.html` as a file: what it says without a browser, its size, and `--open`.
//! What its scripts do is tested in `browser/`.

use crate::common::{Folder, assert_mentions};

const PSRS: &str = "clock = 'counted'\nprocessors = [1, 4]\n[kernel]\nname = 'psrs'\nkeys = 5000\n";
const PAGE: &str = "reports/s/report.html";

fn list(values: impl Iterator<Item = String>) -> String {
    format!("[{}]", values.collect::<Vec<_>>().join(", "))
}

/// The page of `scenario`, which must be small enough to mail.
fn small_page(scenario: &str) -> String {
    let folder = Folder::new();
    folder.write("s.toml", scenario).ok(&["simulate", "s.toml"]);
    let page = folder.read(PAGE);
    assert!(page.len() < 5_000_000, "the page has {} bytes", page.len());
    page
}

#[test]
fn the_verdict_leads_and_the_scenario_ends_the_page() {
    let folder = Folder::new();
    let results = folder.simulate(PSRS, &[]);
    let page = folder.read(PAGE);
    let parts = [
        results["verdict"][0].as_str().unwrap(),
        "data-name=\"speedup\"",
        "data-name=\"efficiency\"",
        "id=\"timeline\"",
        "id=\"traffic\"",
        "id=\"waterfall\"",
        "id=\"supersteps\"",
        "type=\"range\"",
        "id=\"cluster\"",
        "keys = 5000",
    ];
    let places = parts.map(|part| page.find(part).unwrap_or_else(|| panic!("no {part}")));
    assert!(places.is_sorted(), "{places:?}");
    assert_eq!(page.matches("type=\"range\"").count(), 3);
}

#[test]
fn the_counted_clock_gives_the_same_page_on_any_number_of_threads() {
    let [one, two] = ["1", "2"].map(|threads| {
        let folder = Folder::new();
        folder.write("s.toml", PSRS).ok(&["simulate", "s.toml", "--threads", threads]);
        folder.read(PAGE)
    });
    assert!(one == two);
}

#[test]
fn users_text_stays_text_in_the_page_the_svg_and_the_csv() {
    let folder = Folder::new();
    folder.write("=1+1.csv", "from,to,bytes\n0,1,8\n");
    let formula = "title = '并行 </script><b>'\nprocessors = 2\n[kernel]\nname = 'formula'\nn = 9
        supersteps = [{ name = '=1+1', work = 'n' }, { name = '</script><b>', work = 'n' }]";
    folder.simulate(formula, &[]);
    let page = folder.read(PAGE);
    assert_mentions(&page, &["<h1>并行 &lt;", r"\u003c/script>\u003cb>"]);
    assert!(!page.contains("</script><b>"));
    for plot in ["speedup", "supersteps"] {
        let svg = folder.read(&format!("reports/s/{plot}.svg"));
        let document = roxmltree::Document::parse(&svg).unwrap();
        let mut texts = document.descendants().filter_map(|node| node.text());
        assert!(texts.any(|text| text.trim() == "并行 </script><b>"), "{plot}");
    }
    let cells = || {
        let table = folder.read("reports/s/supersteps.csv");
        let rows = csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap);
        rows.flat_map(|row| Vec::from_iter(row.iter().map(String::from))).collect::<Vec<_>>()
    };
    assert!(cells().contains(&"'=1+1".to_owned()) && cells().contains(&"</script><b>".to_owned()));

    folder.simulate("[kernel]\nname = 'exchange'\n[sweep]\n'kernel.matrix' = ['=1+1.csv']", &[]);
    assert!(cells().contains(&"'=1+1.csv".to_owned()));
}

#[test]
fn a_plot_by_itself_says_that_measured_is_simulated() {
    let folder = Folder::new();
    folder.simulate(&format!("{PSRS}[plot]\nlabels = ['mine']"), &[]);
    folder.ok(&["advise", "s.toml"]);
    folder.ok(&["simulate", "s.toml", "--out", "other", "--set", "cluster.speed=2"]);
    folder.ok(&["compare", "reports/s", "other", "--out", "reports/c"]);
    for plot in ["s/speedup", "s/time", "s/supersteps", "s/machine", "s/advice", "c/compared-time"]
    {
        assert_mentions(&folder.read(&format!("reports/{plot}.svg")), &["on a simulated cluster"]);
    }
}

#[test]
fn a_large_sweep_is_cut_short_and_says_so() {
    let rates = list((1..=500).map(|rate| format!("'{rate} Mbps'")));
    let page = small_page(&format!(
        "processors = [2, 3, 5, 64]\n[kernel]\nname = 'exchange'\npattern = 'shift'
        compute = '1 ms'\nsupersteps = 40\n[sweep]\n'cluster.bandwidth' = {rates}"
    ));
    assert_mentions(&page, &["of 2000 runs fit here", "The first 200 of 2000", "36 of 500 curves"]);
}

#[test]
fn long_and_many_names_cannot_swell_the_page() {
    let long = "<".repeat(3000);
    let steps = list((0..100).map(|step| format!("{{ name = '{step}{long}', work = 'n' }}")));
    let counts = list((1..=60).map(|p| p.to_string()));
    let page = small_page(&format!(
        "title = '{}'\nprocessors = {counts}\n[kernel]\nname = 'formula'\nn = 9\nsupersteps = {steps}",
        long.repeat(500)
    ));
    assert_mentions(&page, &["77 other names", "The scenario is too long for this page"]);
}

/// The opener is a script of ours, on a path that has nothing else.
#[cfg(target_os = "linux")]
#[test]
fn open_hands_the_page_to_the_desktop_or_warns() {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    let folder = Folder::new();
    folder.write("s.toml", PSRS);
    let simulate = || {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_superstep"));
        command.current_dir(folder.path("")).env_clear().env("PATH", folder.path("bin"));
        let output = command.args(["simulate", "s.toml", "--open"]).ok().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    assert_mentions(&simulate(), &["warning: cannot start a browser", PAGE]);

    folder.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" > opened\n");
    std::fs::set_permissions(folder.path("bin/xdg-open"), PermissionsExt::from_mode(0o755))
        .unwrap();
    assert_eq!(simulate(), "");
    let opened = (0..1000).find_map(|_| {
        std::thread::sleep(Duration::from_millis(10));
        std::fs::read_to_string(folder.path("opened")).ok().filter(|line| line.ends_with('\n'))
    });
    assert_eq!(opened.unwrap().trim_end(), folder.path(PAGE).canonicalize().unwrap().as_os_str());
}
