//! A formula, judged by its values and not by its spelling.

use std::collections::BTreeMap;

use super::{Verdict, near};
use crate::error::Result;
use crate::expression::{Expression, Fault};
use crate::lab::Edition;
use crate::lab::figures::Figures;
use crate::lab::task::FormulaTask;
use crate::units::significant;

pub(super) fn judge(edition: &Edition<'_>, task: &FormulaTask, answer: &str) -> Result<Verdict> {
    // Students often write the left side too, as in "T = h*g + L".
    let answer = answer.rsplit('=').next().unwrap_or(answer).trim();
    let points = combinations(&task.variables);
    let (formula, found) = match values_of(answer, task, &points) {
        Ok(parsed) => parsed,
        Err(fault) => {
            let error = fault.error.at_span("your formula", answer, fault.span);
            return Ok(Verdict::blame(&error));
        }
    };
    let values = |formula: &Expression| -> Result<Vec<f64>> {
        points.iter().map(|point| edition.evaluate(formula, point)).collect()
    };
    let miss = |others: &[f64], factor: f64| {
        found
            .iter()
            .zip(others)
            .position(|(&own, &other)| !near(own * factor, other, task.tolerance))
    };
    let expected = values(&task.answer.0)?;
    let Some(at) = miss(&expected, 1.0) else { return Ok(Verdict::Passed) };
    for slip in &task.slips {
        if miss(&values(&slip.answer.0)?, 1.0).is_none() {
            return Ok(Verdict::advise(&edition.fill(&slip.advice)?));
        }
    }
    let used = |name: &str| formula.variables().any(|(own, _)| own == name);
    let forgotten = task
        .answer
        .0
        .variables()
        .find(|(name, _)| task.variables.contains_key(*name) && !used(name));
    let way = if found[at] > expected[at] { "high" } else { "low" };
    let place: Vec<String> = points[at]
        .iter()
        .map(|(name, &value)| format!("{name} = {}", significant(value)))
        .collect();
    Ok(Verdict::advise(&if let Some((name, _)) = forgotten {
        format!("Your formula does not use {name}. Where does that come in?")
    } else if miss(&expected, 8.0).is_none() || miss(&expected, 0.125).is_none() {
        format!(
            "Your formula is always too {way}, as if bits, bytes and numbers were mixed up. A byte has 8 bits, and a number 8 bytes."
        )
    } else {
        format!(
            "At {} your formula gives {}, which is too {way}. Work that case out by hand.",
            place.join(", "),
            significant(found[at])
        )
    }))
}

fn values_of(
    answer: &str,
    task: &FormulaTask,
    points: &[Figures],
) -> Result<(Expression, Vec<f64>), Fault> {
    let formula = Expression::parse(answer)?;
    formula.check_variables(&task.variables.keys().map(String::as_str).collect::<Vec<_>>())?;
    let at = |point: &Figures| {
        formula.evaluate(
            &point.iter().map(|(name, &value)| (name.as_str(), value)).collect::<Vec<_>>(),
        )
    };
    let values = points.iter().map(at).collect::<Result<_, _>>()?;
    Ok((formula, values))
}

fn combinations(variables: &BTreeMap<String, Vec<f64>>) -> Vec<Figures> {
    variables.iter().fold(vec![Figures::new()], |points, (name, values)| {
        let with = |point: &Figures, value: f64| {
            point.clone().into_iter().chain([(name.clone(), value)]).collect()
        };
        points
            .iter()
            .flat_map(|point| values.iter().map(move |&value| with(point, value)))
            .collect()
    })
}
