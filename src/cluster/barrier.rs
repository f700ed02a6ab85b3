//! The ways in which a cluster can end a superstep.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::units::Seconds;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum Barrier {
    /// In round k everyone signals the processor 2^k further on.
    Dissemination,
    /// Up a binomial tree and down again.
    Tree,
    /// Everyone reports to processor 0, which releases them one by one.
    Central,
    /// Everyone enters and then leaves through one server outside the job, as in Hama.
    ZooKeeper,
    /// The textbook's L.
    Fixed(Seconds),
    /// Valiant's machine, which checks once in each period whether all have finished.
    Periodic(Seconds),
}

const ALGORITHMS: [(&str, Barrier); 4] = [
    ("dissemination", Barrier::Dissemination),
    ("tree", Barrier::Tree),
    ("central", Barrier::Central),
    ("zookeeper", Barrier::ZooKeeper),
];

impl TryFrom<String> for Barrier {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        if let Some(period) = text.strip_prefix("every ") {
            return match period.parse()? {
                Seconds(0.0) => {
                    Err("a period cannot be 0; give a time such as \"every 1 ms\"".to_owned())
                }
                period => Ok(Self::Periodic(period)),
            };
        }
        if !text.starts_with(char::is_alphabetic) {
            return text.parse().map(Self::Fixed);
        }
        let known = ALGORITHMS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        known.map(|(_, barrier)| *barrier).ok_or_else(|| {
            let names = ALGORITHMS.map(|(name, _)| name).join(", ");
            format!("{text:?} is no barrier; use {names}, a fixed time such as \"100 us\", or \"every 1 ms\"")
        })
    }
}

impl From<Barrier> for String {
    fn from(barrier: Barrier) -> Self {
        match barrier {
            Barrier::Fixed(time) => time.exact(),
            Barrier::Periodic(period) => format!("every {}", period.exact()),
            _ => ALGORITHMS
                .iter()
                .filter(|(_, known)| *known == barrier)
                .map(|(name, _)| *name)
                .collect(),
        }
    }
}

impl JsonSchema for Barrier {
    fn schema_name() -> Cow<'static, str> {
        "Barrier".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [
            { "enum": ALGORITHMS.map(|(name, _)| name) },
            { "type": "string", "pattern": "^(every )?[0-9.]", "examples": ["100 us", "every 1 ms"] },
        ] })
    }
}
