//! Fills the template in, to make one UVFITS file.

use super::array::{BASELINES, CHANNELS, FRAME_NANOS, PAIRS};
use super::fits::Value::{Real, Text};
use super::plan::Product;
use super::sun::{Hour, Pointing};
use super::template::{GROUP_WORDS, PARAMETERS, TEMPLATE};
use super::visibilities::Visibilities;

/// Turns `file`, which is the template or an earlier file, into that of `product`.
pub(super) fn encode(product: &Product, mean: &Visibilities, hours: &[Hour], file: &mut [u8]) {
    let pointing = Pointing::at(product.time, hours);
    describe(product, &pointing, file);

    let coarse_date = pointing.day_fraction as f32;
    let fine_date = (pointing.day_fraction - f64::from(coarse_date)) as f32;
    let weight = product.frames as f32;
    let seconds = (f64::from(product.frames) * FRAME_NANOS as f64 / 1e9) as f32;
    let (words, _) = file[TEMPLATE.groups_at..].as_chunks_mut::<4>();
    let groups = &mut words.as_chunks_mut::<GROUP_WORDS>().0[..BASELINES];
    for ((group, &(i, j)), spectrum) in groups.iter_mut().zip(&PAIRS).zip(mean.spectra()) {
        // Readers expect antenna i less antenna j, the observatory's j less i. Turning the
        // baseline round and conjugating the visibility describes the same sky.
        let along = |axis: usize| (pointing.uvw[i][axis] - pointing.uvw[j][axis]) as f32;
        let baseline = (256 * (i + 1) + j + 1) as i32 as f32;
        let parameters =
            [along(0), along(1), along(2), coarse_date, fine_date, baseline, 1.0, 1.0, seconds];
        for (word, parameter) in group.iter_mut().zip(parameters) {
            *word = parameter.to_be_bytes();
        }
        for channel in 0..CHANNELS {
            let (re, im) = spectrum.channel(channel);
            let at = PARAMETERS.len() + 3 * channel;
            group[at] = re.to_be_bytes();
            group[at + 1] = (-im).to_be_bytes();
            group[at + 2] = weight.to_be_bytes();
        }
    }
}

/// Fills in the blanks of the headers and tables.
fn describe(product: &Product, pointing: &Pointing, file: &mut [u8]) {
    let template = &*TEMPLATE;
    let date = pointing.day.to_string();
    let frequency = Real(product.tuning.first_channel_hz());
    for (card, value) in [
        (template.dates[0], Text(&date)),
        (template.dates[1], Text(&date)),
        (template.frequencies[0], frequency),
        (template.frequencies[1], frequency),
        (template.julian_date, Real(pointing.day.julian_date())),
        (template.stokes, Real(product.tuning.stokes())),
        (template.right_ascension, Real(pointing.j2000[0])),
        (template.declination, Real(pointing.j2000[1])),
        (template.midnight_sidereal, Real(pointing.midnight_sidereal)),
    ] {
        card.set(file, value);
    }
    for (at, angles) in
        [(template.j2000_at, pointing.j2000), (template.apparent_at, pointing.apparent)]
    {
        file[at..at + size_of_val(&angles)]
            .copy_from_slice(angles.map(f64::to_be_bytes).as_flattened());
    }
}
