//! Puts one rank's calls on the schedule.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::actions::ACTIONS;
use super::call::{self, Call, Line};
use super::messages::Tags;
use crate::recording::Totals;
use crate::trace::Schedule;
use crate::trace::schedule::{
    Action, Arguments, BLOCKING, DETACHED, FIRST_REQUEST, Mode, Receive, Request, Send, Site,
    Sizes, WORLD,
};

/// The request of the two halves of a `sendRecv`.
const PAIRED: Request = FIRST_REQUEST;

/// `ends` gives the line that completes the request of each line.
pub(super) fn lower(
    rank: u32,
    lines: &[Line],
    ends: &[Option<u32>],
    tags: &Tags,
    schedule: &mut Schedule,
    totals: &mut Totals,
) {
    let mut names = [[None; 2]; ACTIONS.len()];
    let (mut due, mut unused, mut actions) = (BinaryHeap::new(), Vec::new(), Vec::new());
    for (at, (Line { number, action, call }, end)) in (0..).zip(lines.iter().zip(ends)) {
        let is_immediate = call.request(rank).is_some();
        let request = match *end {
            Some(end) => {
                let request = unused.pop().unwrap_or(PAIRED + 1 + due.len() as Request);
                due.push(Reverse((end, at, request)));
                request
            }
            None if is_immediate => DETACHED,
            None if matches!(call, Call::Exchange { .. }) => PAIRED,
            None => BLOCKING,
        };
        if let Some((to, tag)) = call.sends() {
            let (bytes, mode) = match *call {
                Call::Send { bytes, mode: call::Mode::Synchronous, .. } => {
                    (bytes, Mode::Synchronous)
                }
                Call::Send { bytes, mode: call::Mode::Buffered, .. } => (bytes, Mode::Buffered),
                Call::Send { bytes, .. } | Call::Exchange { bytes, .. } => (bytes, Mode::Standard),
                _ => unreachable!("no other call sends"),
            };
            let tag = tags.sent([rank, to], tag);
            actions.push(Action::Send(Send { to, tag, communicator: WORLD, bytes, mode }, request));
        }
        if let Some((from, _)) = call.receives() {
            let (from, tag) = (from.rank(), tags.wanted(rank, call));
            let (any_source, any_tag) = (from.is_none(), tag.is_none());
            let receive = Receive { from, tag, communicator: WORLD, any_source, any_tag };
            actions.push(Action::Receive(receive, request));
        }
        match call {
            Call::Flops(count) => actions.push(Action::Flops(*count)),
            Call::Sleep(seconds) => actions.push(Action::Sleep(*seconds)),
            Call::Exchange { .. } => actions.push(Action::Wait(PAIRED)),
            Call::Collective { part, .. } => {
                let listed = part.listed.as_ref().map(|sizes| schedule.add_sizes(sizes));
                let plain = Arguments::new(part.kind, listed.unwrap_or(Sizes::Equal(part.own)));
                let arguments = Arguments { root: part.root, element: part.element, ..plain };
                actions.push(Action::Collective(arguments, request));
                actions.extend((part.flops > 0.0).then_some(Action::Flops(part.flops)));
            }
            _ => {}
        }
        while let Some(&Reverse((_, _, request))) = due.peek().filter(|next| next.0.0 == at) {
            due.pop();
            unused.push(request);
            actions.push(Action::Wait(request));
        }
        let (action, kind) = (usize::from(*action), usize::from(is_immediate));
        let name = *names[action][kind].get_or_insert_with(|| {
            let name = ACTIONS[action].0;
            let prefix = if is_immediate && name != "start" { "i" } else { "" };
            schedule.add_name(&format!("{prefix}{name}"))
        });
        for action in actions.drain(..) {
            count(totals, action);
            schedule.push(rank as usize, Site { name, line: *number }, action);
        }
    }
}

fn count(totals: &mut Totals, action: Action) {
    match action {
        Action::Flops(count) => totals.flops += count,
        Action::Sleep(seconds) => totals.work_s += seconds,
        Action::Send(send, _) => {
            totals.messages += 1;
            totals.bytes = totals.bytes.saturating_add(send.bytes);
        }
        _ => {}
    }
}
