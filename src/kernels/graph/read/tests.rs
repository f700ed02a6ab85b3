//! Each format as its tools write it, against the graph that it means.

use proptest::prelude::*;

use crate::bsp::vertex::Graph;
use crate::error::Result;
use crate::kernels::graph::Settings;
use crate::kernels::graph::file::File;
use crate::testing::{scratch_file, seeded};

/// `keys` are lines of TOML, where `input` gives only the file's name.
fn open(text: &str, keys: &str, weighted: bool, rank: Option<(usize, usize)>) -> Result<File> {
    let settings: Settings = toml::from_str(keys).unwrap();
    let name = settings.input.as_ref().map_or("g.txt", |name| name.to_str().unwrap());
    let (_folder, path) = scratch_file(name, text);
    File::read(&path, &settings, weighted, rank)
}

/// Each arc as `from>to`, with `:length` unless that is 1, and each vertex without any alone.
fn shown(file: &File) -> String {
    let mut arcs: Vec<_> = (0..file.rows.vertices())
        .flat_map(|from| file.rows.edges(from).map(move |edge| (from, edge.to, edge.weight)))
        .collect();
    arcs.sort_by_key(|&(from, to, _)| (from, to));
    let id = |vertex: u32| file.ids[vertex as usize].to_string();
    let alone =
        (0..file.rows.vertices()).filter(|&at| arcs.iter().all(|arc| arc.0 != at && arc.1 != at));
    let arcs = arcs.iter().map(|&(from, to, weight)| match weight {
        1.0 => format!("{}>{}", id(from), id(to)),
        _ => format!("{}>{}:{weight}", id(from), id(to)),
    });
    arcs.chain(alone.map(id)).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_reads(cases: &[(&str, &str, &str)]) {
    for (text, keys, expected) in cases {
        let file = open(text, keys, true, None).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(shown(&file), *expected, "{text:?}");
    }
}

#[test]
fn saved_forms_give_the_clean_graph() {
    for text in [
        "7 -2 0.5\n-2 7 3",
        "# Nodes: 2\n# FromNodeId\tToNodeId\n7\t-2\t0.5\n\n% more\n  -2   7 3  # back\n",
        "7, -2, 0.5,\n,,\n\"-2\",\"7\",\"3\"\n",
        "Roads of May\nx;y;w\n7.0;-2.0;5e-1\n-2;7;3\n",
        "Roads, 2024\nWeight,Target,note,Source\n0.5,-2,x,7\n3,7,,-2\n",
        "from to km\n7 -2 0.5\n-2 7 3\n",
        "Roads from here to there\n7 -2 0.5\n-2 7 3\n",
        "7.000000000000000000e+00 -2.000000000000000000e+00 5.0e-01\n-2.0e+00 7.0e+00 3.0e+00",
        "# weight,source,target\n0.5,7,-2\n3,-2,7",
        "# target,km,source\n-2 0.5 7\n7 3 -2",
        "7 -2 {'weight': 0.5, 'note': 'a, b: {c}'}\n-2 7 {'lanes': 2, 'weight': np.float64(3.0)}",
        "7,-2,{'km': 0.5, 'road': 'A1'}\n-2,7,{'km': 3}",
        ",Source Node,Target Node,Distance (km),lanes\n0,7,-2,0.5,2\n1,-2,7,3,4",
        "source,target,km,road,year\n7,-2,0.5,A1,1999\n-2,7,3,B7,2001",
        "7,-2,0.5,1289241911.72836\n-2,7,3,1289241941.53378",
    ] {
        assert_reads(&[(text, "", "-2>7:3 7>-2:0.5")]);
    }
    let long = "116374117927631468606 116374117927631468607";
    assert_reads(&[
        ("1 2\n2 3 4", "format = 'edges'", "1>2 2>3:4"),
        (long, "", &long.replace(' ', ">")),
        (",node_1,node_2\n0,5,6", "", "5>6"),
        ("7 7.0\n1e+05 7", "", "7>7 100000>7"),
    ]);
}

#[test]
fn vertices_can_have_names() {
    assert_reads(&[
        ("source,target\nUlm,Kiel\nKiel,Jena", "", "Kiel>Jena Ulm>Kiel"),
        ("Ulm Kiel\nKiel Jena", "", "Kiel>Jena Ulm>Kiel"),
        (
            "New York,San José,9\n\"Washington, DC\",New York,2",
            "",
            "New York>San José:9 Washington, DC>New York:2",
        ),
        ("Roads\ntown\tother\tkm\nNew York\tUlm\t9", "", "New York>Ulm:9"),
        ("start a\na end\nstart end", "", "a>end start>a start>end"),
        ("(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}", "", "(0, 0)>(0, 1) (0, 1)>(1, 1)"),
        ("10.0.0.1 10.0.0.2\n10.0.0.2 10.0.0.3", "", "10.0.0.1>10.0.0.2 10.0.0.2>10.0.0.3"),
        ("a b\nc d", "format = 'edges'", "a>b c>d"),
        ("s 1\n1 007\n007 7", "names = true", "1>007 007>7 s>1"),
    ]);
}

#[test]
fn a_file_says_which_way_its_edges_run() {
    assert_reads(&[
        ("# Undirected graph: g\n0\t3\n1\t3", "", "0>3 1>3 3>0 3>1"),
        ("# Undirected graph: g\n0\t3\n3\t0\n3\t3", "", "0>3 3>0 3>3"),
        ("# Undirected graph: g\n0\t3", "undirected = true", "0>3 3>0"),
        ("# Undirected graph: g\n0\t3", "undirected = false", "0>3"),
        ("# Directed graph (each unordered pair of nodes is saved once): g\n0\t3", "", "0>3"),
        ("# directed: False\nfrom,to\n0,3", "", "0>3 3>0"),
        (
            "Source,Target,Type,Id,Label,Weight\n2,1,Undirected,0,,4.0\n2,3,Directed,1,,1.0",
            "",
            "1>2:4 2>1:4 2>3",
        ),
        ("Id;Type;Target;Source\n5;undirected;1;2", "", "1>2 2>1"),
        ("from,to,directed\n1,2,FALSE\n2,3,TRUE", "", "1>2 2>1 2>3"),
        ("from,to,type\n1,2,road", "", "1>2"),
    ]);
}

#[test]
fn only_lengths_are_taken_for_lengths() {
    let (times, both) = ("1 2 1082040961\n2 3 1082155839", "from,to,km,minutes\n1,2,50,30");
    assert_reads(&[
        (times, "", "1>2 2>3"),
        (times, "weights = 3", "1>2:1082040961 2>3:1082155839"),
        ("1 2 1000000000", "", "1>2:1000000000"),
        ("# FromNodeId\tToNodeId\tSign\n0\t1\t-1", "", "0>1"),
        (both, "weights = 'Minutes'", "1>2:30"),
        (both, "weights = false", "1>2"),
        ("1 2 5 6\n2 3 7 8", "weights = 4", "1>2:6 2>3:8"),
        ("0 1 {}\n1 2 {'weight': 4}", "", "0>1 1>2:4"),
    ]);
    assert_eq!(shown(&open("0 1 -1\n1 2 1", "", false, None).unwrap()), "0>1 1>2");
    assert_eq!(shown(&open(both, "", false, None).unwrap()), "1>2");
}

#[test]
fn adjacency_lists_have_numbers_or_names() {
    let hama = "format = 'adjacency'";
    for text in ["1\t2:5\t3\n3\n", "1 2:5 3\n3", "1\t2:5 3\n", "1: 2:5 3", "3\n1,2:5,3"] {
        assert_reads(&[(text, hama, "1>2:5 1>3")]);
    }
    let opening = "#make.py\n# GMT Tue Dec 29 12:00:00 2026\n# \n";
    assert_reads(&[
        ("New York\tSan José:9\thttp://a.b", hama, "New York>San José:9 New York>http://a.b"),
        (&format!("{opening}0 1 2\n1 2 3\n4"), "", "0>1 0>2 1>2 1>3 4"),
        (&format!("{opening}0 2\n1 {{'weight': 7}}\n2 {{}}\n3 0"), "", "0>1:7 0>2 3"),
    ]);
}

#[test]
fn metis_is_told_by_its_counts() {
    let triangle = "3 3\n2 3\n1 3\n1 2\n";
    assert_reads(&[
        ("4 3\n2\n1 3\n2 4\n3\n", "", "1>2 2>1 2>3 3>2 3>4 4>3"),
        ("% c\n4 1\n\n% c\n3\n2\n\n\n", "undirected = true", "2>3 3>2 1 4"),
        ("3 2 001\n2 5\n1 5 3 7\n2 7", "", "1>2:5 2>1:5 2>3:7 3>2:7"),
        ("2 1 10\n9 2\n8 1", "", "1>2 2>1"),
        ("2 1 111 2\n4 9 9 2 5\n4 8 8 1 5", "", "1>2:5 2>1:5"),
        (triangle, "input = 'g.graph'", "1>2 1>3 2>1 2>3 3>1 3>2"),
        (triangle, "format = 'edges'", "1>2 1>3 2>3 3>3"),
    ]);
}

#[test]
fn announced_formats_give_their_graph() {
    let graphml = "<?xml version='1.0'?>\n<graphml xmlns='http://graphml.graphdrawing.org/xmlns'>\
        <key id='d0' for='edge' attr.name='weight'><default>2</default></key>\
        <graph edgedefault='undirected'><node id='a'/><node id='b'/><node id='c'/><node id='d'/>\
        <edge source='a' target='b'><data key='d0'>5</data></edge>\
        <edge source='b' target='c' directed='true'/></graph></graphml>";
    let gexf = "<gexf><graph defaultedgetype='directed'><attributes class='edge'>\
        <attribute id='0' title='km'/></attributes><nodes><node id='1'/><node id='2'/></nodes>\
        <edges><edge source='1' target='2'><attvalues><attvalue for='0' value='8'/></attvalues>\
        </edge></edges></graph></gexf>";
    let gml = "Creator \"x\"\ngraph\n[ node [ id 0 label \"a [b\" graphics [ id 9 ] ]\n\
        node [ id 1 label \"c\" ] edge [ source 1 target 0 value 3 ] directed 1 ]";
    assert_reads(&[
        (
            "%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 4\n2 2 1",
            "",
            "1>2:4 2>1:4 2>2 3",
        ),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n2 1", "", "2>1"),
        ("%%MatrixMarket matrix array real general\n2 2\n0\n3\n0\n0", "", "2>1:3"),
        ("c roads\np sp 3 1\nc\na 2 1 7", "", "2>1:7 3"),
        ("p edge 2 1\nn 1 5\ne 1 2", "", "1>2 2>1"),
        ("p col 2 2\ne 1 2\ne 2 1", "", "1>2 2>1"),
        ("% sym unweighted\n% 1 3 3\n1 2 1 1200000000", "", "1>2 2>1 3"),
        ("% asym posweighted\n1 2 .5 1200000000", "", "1>2:0.5"),
        ("% asym positive\n1 2 6", "", "1>2"),
        ("% bip unweighted\n1 1\n2 1", "", "1>3 2>3 3>1 3>2"),
        (graphml, "", "a>b:5 b>a:5 b>c:2 d"),
        (gexf, "", "1>2:8"),
        (gml, "", "c>a [b:3"),
        (
            "*Vertices 3\n1 \"a b\"\n2 c\n3 d\n*Arcs\n1 2 4 c Red\n*Edges\n2 3",
            "",
            "a b>c:4 c>d d>c",
        ),
        ("*Network n\n*vertices 3\n*Arcslist\n1 2 3", "", "1>2 1>3"),
    ]);
}

#[test]
fn pajek_s_matrices_titles_and_projects_are_read() {
    assert_reads(&[
        ("Roads\nof May\n\nby us\n*Vertices 2\n*Arcslist\n1 2", "", "1>2"),
        ("*Vertices 3\n*Matrix\n0 2 0\n0 0 1\n0 0 0", "", "1>2:2 2>3"),
        ("*Vertices 3 1\n1 a\n2 b\n3 c\n*Matrix :1 \"x\"\n0 5", "", "a>c:5 c>a:5 b"),
        ("*Vertices 2\n*Arcs\n2: 1 2 3", "", "1>2:3"),
        ("*Vertices 2\n1 a\n2 b\n*Arcs\n1 2\n*Partition p\n*Vertices 2\n1\n1", "", "a>b"),
    ]);
    for (text, cause) in [
        ("*Vertices 2\n*Matrix\n0 1\n1", "not 2 by 2"),
        ("*Vertices 3\n*Matrix\n0 1 0\n1 0 0\n*Arcs", "not 3 by 3"),
        ("*Vertices 1\n*Matrix\n0\n0", "not 1 by 1"),
        ("*Vertices 2\n*Arcs\n1 2\n*Network b\n*Vertices 1", "second network"),
    ] {
        let message = open(text, "", true, None).err().unwrap().to_string();
        assert!(message.contains(cause) && message.contains("g.txt:4"), "{message}");
    }
}

#[test]
fn escaped_letters_and_fortran_s_weights_are_read() {
    let gml = |label| {
        format!(
            "graph [ directed 1 node [ id 0 label \"{label}\" ] node [ id 1 label \"R&D &amp; co\" ] \
             edge [ source 0 target 1 ] ]"
        )
    };
    for label in ["J&#246;rg", "J&#xF6;rg", "J&ouml;rg"] {
        assert_reads(&[(&gml(label), "", "Jörg>R&D & co")]);
    }
    assert_reads(&[
        ("*Vertices 2\n1 \"J&#246;rg\"\n2 b\n*Arcs\n1 2", "", "Jörg>b"),
        ("1 2 0.25D+01\n2 1 0.5D+00", "", "1>2:2.5 2>1:0.5"),
    ]);
}

#[test]
fn square_tables_are_matrices() {
    assert_reads(&[
        (";A;B;C\nA;0;2;0\nB;1;0;0\nC;0;0;0", "", "A>B:2 B>A C"),
        (",0,1\n0,0.0,2.0\n1,0.0,0.0", "", "0>1:2"),
        ("0 1 0 0\n0 0 5 inf\n0 0 0 0\n0 0 0 0", "", "0>1 1>2:5 3"),
        ("1 1\n0 0", "format = 'matrix'", "0>0 0>1"),
    ]);
}

#[test]
fn the_run_says_what_was_read() {
    for (text, said) in [
        (
            "from,to,km,road\n1,2,50,A1",
            "a table of edges: 2 vertices and 1 edge, directed (the file does not say",
        ),
        ("from,to,km,road\n1,2,50,A1", "lengths are from the column `km`."),
        ("1 2 5", "lengths are from column 3."),
        ("1 2 1082040961", "length 1. The numbers in column 3 look like Unix times"),
        ("a b c\n1 2 3", "column `c`. Edges run from `a` to `b`."),
        (
            "# Undirected graph\n# Nodes: 9 Edges: 8\n1 2\n2 1",
            "SNAP edge list: 2 vertices and 1 edge, undirected.",
        ),
        ("# Nodes: 9 Edges: 8\n1 2", "header speaks of 8 edges"),
        ("from,to,type\n1,2,directed\n2,3,undirected", "2 edges, 1 of them undirected"),
    ] {
        let account = open(text, "", true, None).unwrap().account;
        assert!(account.contains(said), "{text:?}: {account}");
    }
}

#[test]
fn edges_keep_their_order_whatever_their_ids() {
    let id = |n: i128| if n % 1500 == 7 { -n } else { (n % 900) << (n % 1201 / 1200 * 70) };
    let text: String = (0..4000).map(|n| format!("-1 {}\n{} 0\n", id(n), id(n))).collect();
    let file = open(&text, "", true, None).unwrap();
    assert!(file.ids.is_sorted_by(|a, b| a < b));
    let hub = file.ids.iter().position(|id| id.to_string() == "-1").unwrap() as u32;
    let found = file.rows.edges(hub).map(|edge| file.ids[edge.to as usize].to_string());
    assert!(found.eq((0..4000).map(|n| id(n).to_string())));
}

#[test]
fn a_rank_keeps_only_its_own_rows() {
    let text = "# Undirected\n30 20 1\n20 10 2\n40 40 3\n10 30 4\n";
    let file = open(text, "partition = 'range'", true, Some((0, 4))).unwrap();
    assert_eq!((file.edges, file.arcs), (4, 7));
    assert_eq!(shown(&file), "10>20:2 10>30:4 40");
}

#[test]
fn faults_name_their_line_and_cause() {
    let hama = "format = 'adjacency'";
    for (text, keys, line, cause) in [
        ("1 2\n\n3 x", "", 3, "`x` is not a number"),
        ("x 2\n1 2", "", 1, "`x` is not a number"),
        ("from,to\n1,2\n3,n/a", "", 3, "names = true"),
        ("1 2\n3", "", 2, "not an edge"),
        ("1 2\n#N/A 3", "", 2, "`#N/A`"),
        ("#DIV/0!\t2\n2\t3", "", 1, "`#DIV/0!`"),
        ("#NAME?,#WERT!\n2,3", "", 1, "`#NAME?`"),
        ("1 2.5", "", 1, "not a whole number"),
        ("1 1.23457E+15", "", 1, "lost digits"),
        ("1 2 1\n2 3 -4", "", 2, "weight: `-4` is negative"),
        ("1 2 nan", "", 1, "not a number"),
        ("1 2 0,5", "", 1, "decimal comma"),
        ("a b 0,5\nb c 1,5", "", 1, "decimal comma"),
        ("1,2,0,5", "", 1, "decimal comma"),
        ("1,000 2,000", "", 1, "thousands separator"),
        ("1 2\n2 3 4", "", 2, "adjacency"),
        ("1\t2:5", "", 1, "adjacency"),
        ("Ulm\tKiel:7\nKiel\tUlm:2", "", 1, "adjacency"),
        ("person,friend\nAda,Bo\nBo,Cy", "", 1, "a header or an edge"),
        ("New York Ulm\nUlm Kiel\nKiel Jena", "", 1, "a title or an edge"),
        ("a,b\n#rust,a", "", 2, "a comment or an edge"),
        ("4 3\n1 2\n2 3\n3 4", "", 1, "counts of vertices and edges"),
        ("9 9 2\n2 1 1.0\n3 2 1.0", "", 1, "counts of vertices and edges"),
        ("from,to,weight\n1,2,-1", "", 2, "negative"),
        ("from,to,km\n1,2,50 km", "", 2, "`50 km` is not a number"),
        ("from,to,type\n1,2,Directed\n2,3,Undirceted", "", 3, "no direction"),
        ("edge,userA,userB\n0,5,6", "", 2, "name them `from` and `to`"),
        (",a,b\n0,5,6", "", 2, "name them `from` and `to`"),
        ("# weight,a,b\n9,5,6", "", 2, "name them `from` and `to`"),
        ("1\t2\n2\t3:-1", hama, 2, "negative"),
        ("1\t2\n2\tn/a", hama, 2, "most vertices are numbers"),
        ("c\ta\na\tb c\nb\ta", hama, 2, "`b c` could be one vertex"),
        ("1\t2:x", hama, 1, "`x` is not a number"),
        ("3 3\n2 3\n1 3\n1 2\n", "", 1, "METIS graph or an edge list"),
        ("4 4\n2\n1 3\n2 4\n3\n", "input = 'g.graph'", 1, "6 ends follow"),
        ("3 1\n2\n3\n\n", "format = 'metis'", 1, "at both its ends"),
        ("0 1 1\n1 0 0\n1 0 0", "", 1, "3 by 3 matrix"),
        (";A;B;C\nA;0;1;0\nB;1;0;0", "", 2, "2 rows"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 0", "", 2, "square"),
        ("%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 3", "", 3, "negative"),
        ("p sp 2 2\na 1 2 1", "", 1, "2 edges are promised, but 1"),
        ("p sp 2 1\na 1 3 1", "", 2, "vertices 1 to 2"),
        ("p max 2 1\na 1 2 1", "", 1, "`max`"),
        ("% sym dynamic\n1 2 +1 5\n1 2 -1 6", "", 3, "removes an edge"),
        (
            "<graphml><graph>\n<edge source='a' target='b'/></graph></graphml>",
            "",
            2,
            "`a` is not among",
        ),
        ("graph [\nnode [ id 1", "", 2, "no closing"),
        ("digraph G {\na -> b\n}", "", 1, "DOT"),
    ] {
        let Err(error) = open(text, keys, true, None) else { panic!("{text:?} was read") };
        let message = error.to_string();
        assert!(
            message.contains(&format!(":{line}\n")) && message.contains(cause),
            "{text:?}: {message}"
        );
    }
    for (text, keys, cause) in [
        ("from,to,km,minutes\n1,2,50,30", "", "`km` and the column `minutes` could each"),
        ("from,to,km\n1,2,50", "weights = 'miles'", "it has the column `km`"),
        ("4 3\n2\n1 3\n2 4\n3\n", hama, "which is a METIS graph"),
        ("% sym unweighted\n1 2 1 1200000000", hama, "which is a KONECT network"),
        ("p sp 99999999999 0", "", "over the limit"),
    ] {
        let message = open(text, keys, true, None).err().unwrap().to_string();
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damaged_files_are_read_or_refused_with_their_name(
        opening in prop::sample::select(&[
            "", "", "", "from,to\n", "# to km from\n", "3 2 11\n", "p edge 3 1\n", "% bip weighted\n", ";a;b\n",
            "%%MatrixMarket matrix array real symmetric\n2 2\n", "graph [ edge [", "*Vertices 2\n*Arcs\n", "#\n# GMT \n",
        ]),
        body in "([0-3] |[0-3]\n|[0-3,;:\"\n\t é#.e({}\\]-]){0,24}",
        format in prop::sample::select(&["", "", "", "edges", "adjacency", "metis", "matrix"]),
    ) {
        let keys = if format.is_empty() { String::new() } else { format!("format = '{format}'") };
        if let Err(error) = open(&format!("{opening}{body}"), &keys, true, None) {
            prop_assert!(error.to_string().contains("g.txt") || error.message().contains("`format`"), "{error}");
        }
    }
}
