//! Damaged scenarios are read or refused, and what is read has finite costs.

use proptest::prelude::*;

use super::*;
use crate::cost::Machine;
use crate::kernels::BUILT_IN;
use crate::testing::seeded;

const SOUND: &str = "title = 'T'\nprocessors = [2, 4]\nrepeats = 2\n[kernel]\nname = 'psrs'\nkeys = 10\n[cluster]
nodes = 4\ncores_per_node = 2\nracks = 2\nspeed = 1.5\ng = '8 ns/B'\nuplink = '1 Gbps'\nbarrier = 'every 1 ms'
curve = [{ from = '1 kB', extra = '2 us' }]\n[sweep]\n'cluster.efficiency' = [0.5, 1]\n";

fn damage() -> impl Strategy<Value = String> {
    prop_oneof![
        "[-0-9.e]{0,4}",
        r#"[\[\]'"=,.{}#\n\ré]{0,2}"#,
        Just("inf".to_owned()),
        Just("9".repeat(18))
    ]
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn damage_never_panics(at in 0..SOUND.len() - 3, cut in 0..3usize, insert in damage(), set in "((cluster|sweep|kernel|seed)[.=][0.=a]{0,3})?") {
        let text = format!("{}{insert}{}", &SOUND[..at], &SOUND[at + cut..]);
        let sets = Vec::from_iter((at % 8 == 0).then_some(set));
        match Document::parse("s.toml", text).and_then(|text| Scenario::new(text, String::new(), Path::new(""), &sets, BUILT_IN)) {
            Err(error) => prop_assert!(error.exit_status() == 2 && error.to_string().contains("-->"), "{error}"),
            Ok(scenario) => {
                for placement in scenario.points.iter().flat_map(|point| point.cluster.place(2)) {
                    let Machine { g, l } = Machine::of(&placement);
                    prop_assert!(g.is_finite() && l.is_finite());
                }
            }
        }
    }
}
