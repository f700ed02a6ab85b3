//! Makes a trace of a BSPlib program's files. Its supersteps are its calls of `bsp_sync`.

use std::collections::HashMap;
use std::path::Path;

use super::Totals;
use super::calls::{Header, Reader, Record};
use super::manifest::Entry;
use crate::error::Result;
use crate::trace::{Flow, Resource, Role, Store, Trace, Usage};

pub(super) fn read(folder: &Path, run: &Entry) -> Result<(Trace, Totals, Header)> {
    let (processors, symbols) = (run.processors, &run.symbols);
    let (mut totals, mut header, mut names) =
        (Totals::default(), Header::default(), HashMap::new());
    let mut steps: Vec<([u64; 2], Vec<Usage>, Vec<Flow>)> = Vec::new();
    for rank in 0..processors {
        let (mut reader, mut step, processor) =
            (Reader::open(folder.join(run.file_name(rank)))?, 0, rank as u32);
        while let Some(record) = reader.next()? {
            if rank == 0 && record == Record::Call && step == steps.len() {
                steps.push(Default::default());
            }
            let Some((site, usage, flows)) = steps.get_mut(step) else {
                return Err(reader.damaged());
            };
            match record {
                Record::Call => {
                    let [name, address, work] = reader.numbers()?;
                    usage.push(Usage {
                        processor,
                        resource: Resource::Stated,
                        amount: 1e-9 * work as f64,
                    });
                    (totals.calls, totals.work_s) =
                        (totals.calls + 1, totals.work_s + 1e-9 * work as f64);
                    if rank == 0 {
                        *site = [name, address];
                        names
                            .entry(*site)
                            .or_insert_with(|| reader.site_name(name, address, symbols));
                    }
                }
                Record::Put | Record::Get => {
                    let [peer, bytes] = reader.numbers()?;
                    if peer >= processors as u64 {
                        return Err(reader.damaged());
                    }
                    let (from, to) = if record == Record::Put {
                        (processor, peer as u32)
                    } else {
                        (peer as u32, processor)
                    };
                    flows.extend((from != to).then_some(Flow { from, to, bytes, messages: 1 }));
                }
                Record::Sync => step += 1,
                _ => return Err(reader.damaged()),
            }
        }
        if rank == 0 {
            header = reader.header;
        }
    }
    let mut store = Store::default();
    let step = |(site, usage, mut flows): ([u64; 2], Vec<Usage>, Vec<Flow>)| {
        Flow::merge(&mut flows);
        for flow in &mut flows {
            flow.messages = 1;
            (totals.messages, totals.bytes) =
                (totals.messages + 1, totals.bytes.saturating_add(flow.bytes));
        }
        store.step(&names[&site], Role::Ordinary, &usage, &flows)
    };
    Ok((Trace::new(processors, steps.into_iter().map(step).collect()), totals, header))
}
