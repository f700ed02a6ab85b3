//! Keeps one copy of each distinct part of a superstep, so that each is priced once.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Flow, Role, Step, Usage};

/// The parts seen so far. Repeats of a run share a store, and with it their flows.
#[derive(Default)]
pub(crate) struct Store {
    names: HashSet<Arc<str>>,
    usage: HashMap<u64, Arc<[Usage]>>,
    flows: HashMap<u64, Arc<[Flow]>>,
}

impl Store {
    pub fn step(&mut self, name: &str, role: Role, usage: &[Usage], flows: &[Flow]) -> Step {
        let name = self.names.get(name).cloned().unwrap_or_else(|| name.into());
        self.names.insert(name.clone());
        Step {
            name,
            role,
            usage: intern(&mut self.usage, usage, |item| {
                [item.processor.into(), item.amount.to_bits()]
            }),
            flows: intern(&mut self.flows, flows, |flow| {
                [u64::from(flow.from) << 32 | u64::from(flow.to), flow.bytes ^ flow.messages << 48]
            }),
        }
    }
}

/// Two different lists with one fingerprint are merely not shared.
fn intern<T: Clone + PartialEq>(
    known: &mut HashMap<u64, Arc<[T]>>,
    items: &[T],
    words: impl Fn(&T) -> [u64; 2],
) -> Arc<[T]> {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let fingerprint = items.iter().fold(1, |hash, item| words(item).into_iter().fold(hash, mix));
    let stored = known.entry(fingerprint).or_insert_with(|| items.into());
    if **stored == *items { stored.clone() } else { items.into() }
}
