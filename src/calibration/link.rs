//! Splits measured times into a link's bandwidth, latency, overhead and curves.

use super::curve;
use super::evidence::{LARGE, LinkEvidence, SMALL, Sourced};
use super::model_file::Basis;
use super::reading::{Point, least_time, peak_rate};
use crate::cluster::{Channel, Piece, RateAt};
use crate::statistics::median;
use crate::units::Bytes;

/// The part of a small message's one-way time that goes to overhead where nothing measured it.
/// `osu_bw` against `osu_latency` gives 13% on InfiniBand, 14% on RoCE and 20% on Gigabit Ethernet.
const OVERHEAD_SHARE: f64 = 0.15;
/// A shaped link lets short bursts through above its steady rate, and a ping-pong gets twice the
/// rate from them. Sizes that beat the steady rate by this factor may be such bursts.
const BURST: f64 = 1.7;
/// Larger messages keep a burst's head start. If further bytes are ever this much slower than the
/// steady rate, the head start is lost, and the rate really falls with size.
const FALL: f64 = 1.25;
/// A time that grows by less than this share only bounds the rate from below.
const NOISE: f64 = 0.05;
/// A stream whose messages take less than this many overheads each is held back by the core.
const CORE_BOUND: f64 = 1.5;
/// A size whose time is within this share of the plain bandwidth's needs no point of its own.
const CLOSE: f64 = 0.03;

/// A link's parameters in bytes and seconds, each with what it rests on.
pub(super) struct Link {
    pub bandwidth: (f64, Basis),
    pub latency: (f64, Basis),
    pub overhead: (f64, Basis),
    pub curve: Vec<Piece>,
    pub bandwidth_curve: Vec<RateAt>,
}

impl Link {
    /// Whatever `evidence` cannot tell comes from `usual`.
    pub fn fit(evidence: &LinkEvidence, usual: Self) -> Self {
        let [one_way, stream] = [&evidence.one_way, &evidence.stream].map(|table| {
            let bands = table.iter().flat_map(|table| curve::bands(&table.value));
            bands.map(|band| band.middle).collect::<Vec<_>>()
        });
        let bandwidth = bandwidth(evidence, &one_way, usual.bandwidth);
        let peak = peak_on_the_wire(&one_way, bandwidth.0).max(peak_rate(&stream));
        let peak = if peak > (1.0 + CLOSE) * bandwidth.0 { peak } else { bandwidth.0 };
        let off_wire = |at: &Point| (at.seconds - at.bytes / peak).max(0.0);
        let per_message = evidence.stream.as_ref().and_then(|stream| {
            let time = median(stream.value.iter().filter(|at| at.bytes <= SMALL).map(off_wire))?;
            Some((
                time,
                Basis::Measured(format!("the time per small message in {}", stream.source)),
            ))
        });
        let wire = Wire { bandwidth: bandwidth.0, peak, one_way: &one_way, stream: &stream };
        let Some(Sourced { value: points, source }) = &evidence.one_way else {
            let overhead = per_message.as_ref().unwrap_or(&usual.overhead).0;
            let bandwidth_curve = wire.curve(0.0, overhead);
            return match per_message {
                Some(overhead) if matches!(usual.latency.1, Basis::Assumed(_)) => {
                    let why = "the usual multiple of the overhead; add osu_latency or ping";
                    let latency =
                        (overhead.0 / OVERHEAD_SHARE - overhead.0, Basis::Assumed(why.to_owned()));
                    Self { bandwidth, latency, overhead, bandwidth_curve, ..usual }
                }
                overhead => Self {
                    bandwidth,
                    overhead: overhead.unwrap_or(usual.overhead),
                    bandwidth_curve,
                    ..usual
                },
            };
        };
        let smallest = points.iter().take_while(|at| at.bytes <= points[0].bytes.max(SMALL));
        let least = smallest.map(off_wire).fold(f64::INFINITY, f64::min);
        let overhead =
            per_message.map(|(time, basis)| (time.min(least), basis)).unwrap_or_else(|| {
                let why =
                    format!("{}% of a small message's time; add osu_bw", OVERHEAD_SHARE * 100.0);
                (OVERHEAD_SHARE * least, Basis::Assumed(why))
            });
        let basis = match points[0].bytes {
            _ if overhead.0 >= least => Basis::Assumed(format!(
                "none, as the overhead takes all of the least one-way time in {source}"
            )),
            bytes if bytes <= 4096.0 => {
                Basis::Measured(format!("the least one-way time, less overhead, in {source}"))
            }
            bytes => Basis::Assumed(format!(
                "extrapolated from {}; measure smaller messages",
                Bytes(bytes)
            )),
        };
        let bandwidth_curve = wire.curve(least, overhead.0);
        let channel = Channel { bandwidth_curve: &bandwidth_curve, ..Channel::default() };
        let straight = |bytes: f64| least + channel.load(bytes, 1.0) / bandwidth.0;
        let reaches_large = points[points.len() - 1].bytes >= LARGE;
        let curve = curve::fit(&curve::bands(points), straight, reaches_large);
        Self { latency: (least - overhead.0, basis), bandwidth, overhead, curve, bandwidth_curve }
    }
}

/// What tells how long a message of each size holds the link.
struct Wire<'a> {
    bandwidth: f64,
    peak: f64,
    one_way: &'a [Point],
    stream: &'a [Point],
}

impl Wire<'_> {
    /// A message holds the link for its time in a stream, unless the core sets that, but no longer than it
    /// takes alone, less latency. Nothing goes faster than the peak.
    fn curve(&self, least: f64, overhead: f64) -> Vec<RateAt> {
        let sizes = if self.stream.is_empty() { self.one_way } else { self.stream };
        let point = |at: &Point| {
            let plain = at.bytes / self.bandwidth;
            let streamed = if self.stream.is_empty() || at.seconds < CORE_BOUND * overhead {
                plain
            } else {
                at.seconds
            };
            let alone = self.one_way.iter().find(|alone| alone.bytes == at.bytes);
            let held = alone.map_or(streamed, |alone| streamed.min(alone.seconds - least));
            let held = if at.bytes > SMALL { held } else { 0.0 }.max(at.bytes / self.peak);
            let far = at.bytes <= SMALL || (held - plain).abs() > CLOSE * at.seconds;
            RateAt {
                size: Bytes(at.bytes),
                factor: if far { plain / held } else { 1.0 }.clamp(1e-6, 1e6),
            }
        };
        let all: Vec<RateAt> = sizes.iter().filter(|at| at.bytes > 0.0).map(point).collect();
        // Of a level stretch only its ends are needed, and beyond the last point the factor is 1.
        let needed = |&index: &usize| {
            let factor = |index: usize| all.get(index).map_or(1.0, |at| at.factor);
            let differs = |other: usize| (factor(other) / factor(index) - 1.0).abs() > 1e-3;
            differs(index.saturating_sub(1)) || differs(index + 1)
        };
        (0..all.len()).filter(needed).map(|index| all[index]).collect()
    }
}

/// The highest rate in a ping-pong once latency is paid, if middling sizes beat the `sustained` one.
fn peak_on_the_wire(points: &[Point], sustained: f64) -> f64 {
    let (peak, least) = (peak_rate(points), least_time(points));
    let falls = |two: &[Point]| {
        two[0].rate() > sustained
            && (two[1].seconds - two[0].seconds) * sustained > FALL * (two[1].bytes - two[0].bytes)
    };
    if peak <= sustained || peak > BURST * sustained && !points.windows(2).any(falls) {
        return sustained;
    }
    let telling = points.iter().filter(|at| at.seconds >= 2.0 * least);
    telling.map(|at| at.bytes / (at.seconds - least)).fold(peak, f64::max)
}

/// The rate of very large messages. `points` are the ping-pong's, in bands.
fn bandwidth(evidence: &LinkEvidence, points: &[Point], usual: (f64, Basis)) -> (f64, Basis) {
    let streamed = (evidence.rate.as_ref()).map(|rate| {
        (rate.value, Basis::Measured(format!("the sustained rate of {}", rate.source)))
    });
    let seen = evidence.stream.as_ref().map(|stream| peak_rate(&stream.value));
    let Some(Sourced { source, .. }) = &evidence.one_way else {
        let why = "the most that small messages reached; measure up to 4 MiB, or add iperf3";
        let least =
            seen.filter(|rate| *rate > usual.0).map(|rate| (rate, Basis::Assumed(why.into())));
        return streamed.or(least).unwrap_or(usual);
    };
    let largest = points[points.len() - 1];
    let growth = largest.seconds - least_time(points);
    let overall = largest.bytes / growth.max(NOISE * largest.seconds);
    let sustained = match largest.bytes >= LARGE {
        true => final_slope(points),
        false => final_slope(points).min(overall),
    };
    let sustained = sustained.max(largest.rate());
    // A ping-pong that stops early may have stopped before the rate falls.
    let seen = seen.filter(|_| largest.bytes < LARGE).unwrap_or(0.0);
    let told = largest.bytes >= LARGE || largest.bytes > SMALL && growth >= largest.seconds / 3.0;
    // Short tables are bumpy, so the usual link goes only if it is clearly too slow for them.
    let (too_slow, faster) = match points.len() {
        1 => (largest.rate() > usual.0, largest.rate()),
        _ => (largest.bytes / usual.0 > growth + largest.seconds / 3.0, overall),
    };
    match streamed {
        Some(streamed) if streamed.0.max(seen) >= 0.99 * largest.rate() => streamed,
        _ if told && largest.bytes >= LARGE / 16.0 => {
            (sustained, Basis::Measured(format!("the rate of the largest messages in {source}")))
        }
        _ if told => {
            let why = format!(
                "extrapolated from {}; measure up to 4 MiB, or add osu_bw or iperf3",
                Bytes(largest.bytes)
            );
            (sustained, Basis::Assumed(why))
        }
        _ if too_slow && matches!(usual.1, Basis::Assumed(_)) => {
            let why = format!(
                "a guess from sizes up to {}, which rule out the usual link; add osu_bw or iperf3",
                Bytes(largest.bytes)
            );
            (faster, Basis::Assumed(why))
        }
        _ => usual,
    }
}

/// Further bytes per further second, over the last three doublings. A median outvotes one slow size.
fn final_slope(points: &[Point]) -> f64 {
    let largest = points[points.len() - 1];
    let slope = |at: &Point| {
        (largest.bytes - at.bytes) / (largest.seconds - at.seconds).max(NOISE * largest.seconds)
    };
    let below_half = &points[..points.partition_point(|at| at.bytes <= 0.55 * largest.bytes)];
    let recent = below_half.iter().filter(|at| at.bytes >= 0.12 * largest.bytes);
    median(recent.map(slope)).or(below_half.last().map(slope)).unwrap_or(0.0)
}
