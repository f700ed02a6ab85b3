//! Moves one superstep's mail between ranks: one bundle for each pair.

use std::borrow::Cow;

use bytemuck::Zeroable;

use super::World;
use crate::bsp::post::{Channel, Envelope, Post, Word};
use crate::engine::router;

/// The numbers of envelopes, of payload words and of blank bytes in a bundle.
pub(super) type Sizes = [u64; 3];

/// What this rank sends to one other.
#[derive(Default)]
pub(super) struct Bundle<'a> {
    envelopes: Vec<Envelope>,
    payload: Cow<'a, [Word]>,
}

/// Sorts `envelopes` into a bundle for each rank. Those to `own` keep pointing into `payload`.
pub(super) fn pack<'a>(
    envelopes: &[Envelope],
    payload: &'a [Word],
    own: usize,
    ranks: usize,
) -> Vec<Bundle<'a>> {
    let mut bundles: Vec<Bundle<'a>> = (0..ranks).map(|_| Bundle::default()).collect();
    envelopes.iter().for_each(|envelope| bundles[envelope.to as usize].envelopes.push(*envelope));
    for (_, bundle) in bundles.iter_mut().enumerate().filter(|(to, _)| *to != own) {
        for envelope in &mut bundle.envelopes {
            let words = &payload[envelope.words()];
            envelope.offset = bundle.payload.len() as u64;
            // A lone message, the usual case, is sent from where it lies.
            match bundle.payload.is_empty() {
                true => bundle.payload = Cow::Borrowed(words),
                false => bundle.payload.to_mut().extend_from_slice(words),
            }
        }
    }
    bundles
}

impl Bundle<'_> {
    pub fn sizes(&self) -> Sizes {
        let blank = self.envelopes.iter().filter(|envelope| envelope.channel == Channel::BLANK);
        [
            self.envelopes.len() as u64,
            self.payload.len() as u64,
            blank.map(|envelope| envelope.bytes).sum(),
        ]
    }
}

/// Sends the `bundles`, and receives bundles of the `incoming` sizes. Blank bytes really travel.
///
/// Returns the envelopes and payload from each rank; this rank's own payload is left empty.
pub(super) fn swap(
    world: &World,
    mut bundles: Vec<Bundle<'_>>,
    incoming: &[Sizes],
) -> Vec<(Vec<Envelope>, Vec<Word>)> {
    let (own, ranks) = (world.rank(), world.size());
    let own_envelopes = std::mem::take(&mut bundles[own].envelopes);
    let zeros = vec![0; bundles.iter().map(|bundle| bundle.sizes()[2]).max().unwrap_or(0) as usize];
    let room = |(from, sizes): (usize, &Sizes)| {
        let [envelopes, words, blank] =
            if from == own { [0; 3] } else { sizes.map(|size| size as usize) };
        (vec![Envelope::zeroed(); envelopes], vec![0; words], vec![0u8; blank])
    };
    let mut buffers: Vec<(_, Vec<Word>, _)> = incoming.iter().enumerate().map(room).collect();

    // Starting with the next rank keeps all senders from turning to rank 0 first.
    let sends = (1..ranks).map(|offset| (own + offset) % ranks).flat_map(|to| {
        let bundle = &bundles[to];
        let blank = &zeros[..bundle.sizes()[2] as usize];
        [bytemuck::cast_slice(&bundle.envelopes), bytemuck::cast_slice(&bundle.payload), blank]
            .map(|part| (to, part))
    });
    let receives =
        buffers.iter_mut().enumerate().flat_map(|(from, (envelopes, payload, blank))| {
            [
                bytemuck::cast_slice_mut(envelopes),
                bytemuck::cast_slice_mut(payload),
                blank.as_mut_slice(),
            ]
            .map(|part| (from, part))
        });
    world.transfer(&sends.collect::<Vec<_>>(), receives.collect());

    buffers[own].0 = own_envelopes;
    buffers.into_iter().map(|(envelopes, payload, _)| (envelopes, payload)).collect()
}

/// The post that this rank reads. `gets` says whether any rank has asked for one.
pub(super) fn post(mail: Vec<(Vec<Envelope>, Vec<Word>)>, gets: bool) -> Post {
    let ranks = mail.len();
    Post { gets, ..router::bundle(mail, ranks) }
}
