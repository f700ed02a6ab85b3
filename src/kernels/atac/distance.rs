//! Edit distance: Myers' bit-parallel table, filled only inside Ukkonen's band.
//!
//! A pass looks for an alignment within a limit and gives up once no cell can lead to one. The limit
//! then doubles, so similar sequences cost far less than their whole table.

const WORDS: usize = 3;
/// Rows of the table that are filled together.
const STRIP: usize = 64 * WORDS;
/// The edits that the first pass allows, beyond the difference in length.
const FIRST_SLACK: usize = 128;

/// The outcome of comparing two sequences.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Comparison {
    /// The fewest insertions, deletions and substitutions that turn one into the other.
    pub distance: u32,
    /// The cells of the table that were filled.
    pub cells: u64,
}

/// Compares two sequences letter by letter. Every byte matches only itself.
pub(crate) fn compare(a: &[u8], b: &[u8]) -> Comparison {
    let (rows, columns) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let (mut slack, mut cells) = (FIRST_SLACK, 0);
    loop {
        if let Some(distance) =
            within(rows, columns, columns.len() - rows.len() + slack, &mut cells)
        {
            return Comparison { distance: distance as u32, cells };
        }
        slack *= 2;
    }
}

/// The cells that `compare` fills for two sequences of `length` with evenly spread edits.
pub(crate) fn expected_cells(length: f64, distance: f64) -> f64 {
    let (mut limit, mut cells) = (FIRST_SLACK as f64, 0.0);
    loop {
        // The band narrows as edits use up the limit, and the pass ends where it closes.
        let rows = (length * limit / distance.max(1.0) + STRIP as f64 / 2.0).min(length);
        let width = limit - distance.min(limit) / 2.0 + STRIP as f64;
        cells += rows * width.min(length) * (1.0 - width.min(length) / length / 4.0);
        if limit >= distance {
            return cells;
        }
        limit *= 2.0;
    }
}

/// The distance, if it is at most `limit`. There are no more `rows` than `columns`.
fn within(rows: &[u8], columns: &[u8], limit: usize, cells: &mut u64) -> Option<usize> {
    // Below the last strip: each column's step from its left neighbour, and the band's two ends.
    let mut steps = vec![1i8; columns.len()];
    let (mut left, mut left_score, mut right, mut right_score) = (0, 0, 0, 0);
    let (limit, goal) = (limit as isize, (columns.len() - rows.len()) as isize);
    let mut matches = [[0; WORDS]; 256];
    for (index, strip) in rows.chunks(STRIP).enumerate() {
        let top = (index * STRIP) as isize;
        let is_dead =
            |column: usize, score: isize| score + (column as isize - top - goal).abs() > limit;
        while is_dead(left, left_score) {
            left_score += isize::from(*steps[..right].get(left)?);
            left += 1;
        }
        while is_dead(right, right_score) {
            right -= 1;
            right_score -= isize::from(std::mem::replace(&mut steps[right], 1));
        }
        // The furthest diagonal from which an alignment can still return to the goal.
        let diagonal = (limit - right_score + right as isize - top + goal) / 2;
        let end = ((top + STRIP as isize + diagonal) as usize).min(columns.len());
        right_score += (end - right) as isize;
        right = end;
        for (row, &letter) in strip.iter().enumerate() {
            matches[usize::from(letter)][row / 64] |= 1 << (row % 64);
        }
        right_score += fill(&matches, strip.len(), &columns[left..right], &mut steps[left..right]);
        strip.iter().for_each(|&letter| matches[usize::from(letter)] = [0; WORDS]);
        left_score += strip.len() as isize;
        *cells += (strip.len() * (right - left)) as u64;
    }
    let distance = right_score + (columns.len() - right) as isize;
    (distance <= limit).then_some(distance as usize)
}

/// Fills a strip, turning the `steps` above it into those below it. Returns the sum of the steps
/// down the first `rows` rows of its last column.
fn fill(matches: &[[u64; WORDS]; 256], rows: usize, columns: &[u8], steps: &mut [i8]) -> isize {
    // The rows in which the score rises, and falls, on the way down the current column.
    let (mut rises, mut falls) = ([u64::MAX; WORDS], [0u64; WORDS]);
    for (&letter, step) in columns.iter().zip(steps) {
        let (mut rise_in, mut fall_in) = (u64::from(*step > 0), u64::from(*step < 0));
        for word in 0..WORDS {
            let (rise, fall) = (rises[word], falls[word]);
            let equal = matches[usize::from(letter)][word] | fall_in;
            let unchanged = ((equal & rise).wrapping_add(rise) ^ rise) | equal | fall;
            let (rise_across, fall_across) = (fall | !(unchanged | rise), rise & unchanged);
            let (rise_above, fall_above) = (rise_across << 1 | rise_in, fall_across << 1 | fall_in);
            rises[word] = fall_above | !(unchanged | rise_above);
            falls[word] = rise_above & unchanged;
            (rise_in, fall_in) = (rise_across >> 63, fall_across >> 63);
        }
        *step = rise_in as i8 - fall_in as i8;
    }
    let count = |bits: [u64; WORDS]| {
        let used = |word: usize| (1u128 << rows.saturating_sub(64 * word).min(64)) - 1;
        (0..WORDS).map(|word| (bits[word] & used(word) as u64).count_ones() as isize).sum::<isize>()
    };
    count(rises) - count(falls)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// Wagner and Fischer's whole table.
    fn textbook(a: &[u8], b: &[u8]) -> u32 {
        let mut row: Vec<u32> = (0..=b.len() as u32).collect();
        for letter in a {
            let mut diagonal = row[0];
            row[0] += 1;
            for column in 0..b.len() {
                let replace = diagonal + u32::from(*letter != b[column]);
                diagonal = row[column + 1];
                row[column + 1] = replace.min(diagonal + 1).min(row[column] + 1);
            }
        }
        row[b.len()]
    }

    #[test]
    fn known_distances() {
        assert_eq!(compare(b"KITTEN", b"SITTING"), Comparison { distance: 3, cells: 42 });
        assert_eq!(compare(b"", b"ACGT").distance, 4);
        assert_eq!(compare(&[b'A'; 2 * STRIP], &[b'C'; 2 * STRIP]).distance, 2 * STRIP as u32);
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn the_band_loses_nothing(
            a in prop::collection::vec(0u8..4, 0..1200),
            splices in prop::collection::vec(
                (0usize..1200, 0usize..200, prop::collection::vec(0u8..5, 0..200)), 0..6),
        ) {
            let mut b = a.clone();
            for (at, removed, inserted) in splices {
                b.splice(at.min(b.len())..(at + removed).min(b.len()), inserted);
            }
            prop_assert_eq!(compare(&a, &b).distance, textbook(&a, &b));
        }
    }
}
