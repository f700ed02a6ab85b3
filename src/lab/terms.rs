//! The formulas, conditions and lists of choices that `lab.toml` is written in.

use std::cmp::Ordering;

use serde::Deserialize;
use toml::Value;

use crate::expression::Expression;

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Formula(pub Expression);

impl TryFrom<String> for Formula {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Expression::parse(&text).map(Self).map_err(|fault| fault.error.message().to_owned())
    }
}

/// Two formulas with `<=`, `>=` or `==` between them.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Condition {
    pub sides: [Formula; 2],
    /// How the left side may compare with the right, besides being equal.
    allowed: Ordering,
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let relations =
            [("<=", Ordering::Less), (">=", Ordering::Greater), ("==", Ordering::Equal)];
        let split = |(sign, allowed)| Some((allowed, text.split_once(sign)?));
        let found = relations.into_iter().find_map(split);
        let (allowed, (left, right)) =
            found.ok_or("this is no condition; compare two formulas with <=, >= or ==")?;
        Ok(Self { sides: [left.to_owned().try_into()?, right.to_owned().try_into()?], allowed })
    }
}

impl Condition {
    pub fn holds(&self, left: f64, right: f64) -> bool {
        (left - right).abs() <= 1e-9 * right.abs() || left.total_cmp(&right) == self.allowed
    }
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "these are no choices; give a list, or whole numbers { from, to, step }")]
pub(super) enum Choices {
    List(Vec<Value>),
    Range { from: u32, to: u32, step: Option<std::num::NonZeroU32> },
}

impl Choices {
    pub fn len(&self) -> usize {
        match self {
            Self::List(values) => values.len(),
            Self::Range { from, to, step } => {
                (*from..=*to).step_by(step.map_or(1, |step| step.get() as usize)).size_hint().0
            }
        }
    }

    pub fn nth(&self, index: usize) -> Value {
        match self {
            Self::List(values) => values[index].clone(),
            Self::Range { from, step, .. } => {
                (from + index as u32 * step.map_or(1, u32::from)).into()
            }
        }
    }
}
