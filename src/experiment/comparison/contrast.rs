//! Says which of two curves is faster, and why.

use crate::doubt::Order;
use crate::results::comparison::{Curve, Time};
use crate::units::{Seconds, grouped, significant};

/// Where `other` overtakes `first` or falls behind, and what parts them at their largest common p.
pub(super) fn contrast(first: &Curve, other: &Curve) -> Vec<String> {
    let shared = Vec::from_iter(
        first.runs.iter().filter_map(|(&p, own)| Some((p, own, other.runs.get(&p)?))),
    );
    let pair = format!("“{}” and “{}”", first.label, other.label);
    let Some(&(p, a, b)) = shared.last() else {
        return vec![format!("{pair} have no processor count in common.")];
    };
    let decided =
        Vec::from_iter(shared.iter().filter_map(
            |&(p, a, b)| match a.timed().against(&b.timed()) {
                Order::Faster => Some((p, [&first.label, &other.label])),
                Order::Slower => Some((p, [&other.label, &first.label])),
                _ => None,
            },
        ));
    let crossings = decided.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| {
        let ([winner, loser], [from, to]) = (pair[1].1, [pair[0].0, pair[1].0].map(grouped));
        format!("“{winner}” overtakes “{loser}” between p = {from} and p = {to}.")
    });
    let p = grouped(p);
    let last = match a.timed().against(&b.timed()) {
        Order::Tie if a.ci95_s + b.ci95_s > 0.0 => {
            format!(
                "At p = {p} {pair} tie: their intervals overlap. More repeats would narrow them."
            )
        }
        Order::Tie => format!("At p = {p} {pair} take the same time."),
        Order::Open(doubt) => doubt.leaves_open(&format!("which of {pair} is faster at p = {p}")),
        Order::Faster => format!("At p = {p} {}", lead([(first, a), (other, b)])),
        Order::Slower => format!("At p = {p} {}", lead([(other, b), (first, a)])),
    };
    crossings.chain([last]).collect()
}

fn lead([(winner, fast), (loser, slow)]: [(&Curve, &Time); 2]) -> String {
    let lead = slow.time_s - fast.time_s;
    let terms = slow.terms.named().into_iter().zip(fast.terms.named());
    let terms = terms.map(|((name, slow), (_, fast))| (name, slow - fast));
    let (term, seconds) = terms.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let mut sentence = format!(
        "“{}” is {} times as fast as “{}”, or {} sooner; it saves {} on {term}.",
        winner.label,
        significant(slow.time_s / fast.time_s.max(f64::MIN_POSITIVE)),
        loser.label,
        Seconds(lead),
        Seconds(seconds)
    );
    if let Some((slow, fast)) = slow.gap.zip(fast.gap) {
        let causes = slow.by_cause().into_iter().zip(fast.by_cause());
        let causes = causes.map(|((cause, slow), (_, fast))| (cause, slow - fast));
        sentence += &match causes
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|(_, seconds)| *seconds > 0.02 * lead)
        {
            Some((cause, seconds)) => format!(
                " Of what the formulas do not foresee, the cause `{}` accounts for most: {}.",
                cause.name(),
                Seconds(seconds)
            ),
            None => " The formulas foresee this; no cause of the gap adds to it.".to_owned(),
        };
    }
    sentence
}
