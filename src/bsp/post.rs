//! Messages between the send and the read: envelopes, and the payload that they point into.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

/// Payload is kept in words of this type, so that any plain data can be read in place.
pub(crate) type Word = u128;
const WORD: usize = size_of::<Word>();

/// Keeps apart messages of different types, and those of the library itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Channel(u32);

impl Channel {
    /// A size without a payload.
    pub const BLANK: Self = Self(0);
    pub const PUT: Self = Self(1);
    pub const GET: Self = Self(2);
    /// The answer to a get.
    pub const REPLY: Self = Self(3);

    /// The channel of the type `T`. All processors run one binary, so they agree on it.
    pub fn of<T: 'static>() -> Self {
        struct Fold(u64);
        impl Hasher for Fold {
            fn write(&mut self, bytes: &[u8]) {
                self.0 =
                    bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
            }

            fn finish(&self) -> u64 {
                self.0
            }
        }
        let mut hasher = Fold(0);
        TypeId::of::<T>().hash(&mut hasher);
        Self(hasher.finish() as u32 | 4)
    }

    pub fn is_remote_memory(self) -> bool {
        matches!(self, Self::PUT | Self::GET | Self::REPLY)
    }
}

/// Where in which array a put or get acts. It precedes their payload and, like a tag, is not in h.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Address {
    pub array: u64,
    pub start: u64,
    pub end: u64,
    pub element_size: u64,
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Envelope {
    pub from: u32,
    pub to: u32,
    pub channel: Channel,
    pub tag: u32,
    /// The first word in the sender's payload.
    pub offset: u64,
    /// What counts towards h.
    pub bytes: u64,
}

impl Envelope {
    fn address_words(&self) -> usize {
        if matches!(self.channel, Channel::PUT | Channel::GET) {
            size_of::<Address>() / WORD
        } else {
            0
        }
    }

    /// The words of payload that belong to this envelope.
    pub fn words(&self) -> std::ops::Range<usize> {
        let data =
            if self.channel == Channel::BLANK { 0 } else { (self.bytes as usize).div_ceil(WORD) };
        self.offset as usize..self.offset as usize + self.address_words() + data
    }
}

/// Appends `bytes`, padded to whole words.
pub(crate) fn append(payload: &mut Vec<Word>, bytes: &[u8]) {
    let (whole, rest) = bytes.as_chunks::<WORD>();
    payload.reserve(whole.len() + 1);
    payload.extend(whole.iter().map(|word| Word::from_ne_bytes(*word)));
    if !rest.is_empty() {
        let mut last = [0; WORD];
        last[..rest.len()].copy_from_slice(rest);
        payload.push(Word::from_ne_bytes(last));
    }
}

/// Everything delivered by one sync.
#[derive(Default)]
pub(crate) struct Post {
    /// The payload of processor i is in number i modulo their count.
    pub payloads: Vec<Arc<Vec<Word>>>,
    /// In order of receiver, then sender, then sending.
    pub envelopes: Vec<Envelope>,
    /// Where each receiver's envelopes start, and last their count. Empty if there are none.
    pub starts: Vec<u32>,
    /// Whether any processor, anywhere, waits for the answer to a get.
    pub gets: bool,
    /// Whether there is any put here.
    pub puts: bool,
}

impl Post {
    pub fn addressed_to(
        &self,
        processor: usize,
        channel: Channel,
    ) -> impl Iterator<Item = &Envelope> {
        let range = self
            .starts
            .get(processor..processor + 2)
            .map_or(0..0, |at| at[0] as usize..at[1] as usize);
        self.envelopes[range].iter().filter(move |envelope| envelope.channel == channel)
    }

    fn words(&self, envelope: &Envelope) -> &[Word] {
        &self.payloads[envelope.from as usize % self.payloads.len()][envelope.words()]
    }

    pub fn data(&self, envelope: &Envelope) -> &[u8] {
        &bytemuck::cast_slice(&self.words(envelope)[envelope.address_words()..])
            [..envelope.bytes as usize]
    }

    pub fn address(&self, envelope: &Envelope) -> Address {
        bytemuck::cast_slice(&self.words(envelope)[..envelope.address_words()])[0]
    }
}
