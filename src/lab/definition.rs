//! The keys of `lab.toml`.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Table, Value};

use crate::error::{Error, Result};
use crate::expression::Expression;
use crate::files::document::typed;

/// The newest version of `lab.toml`. Labs of every earlier one must still open.
const FORMAT: u32 = 1;
/// The lines of an answer file that are not answers.
pub(super) const RESERVED: [&str; 3] = ["lab", "student", "folder"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Definition {
    #[serde(rename = "format")]
    _format: u32,
    pub title: String,
    pub minutes: u32,
    /// Numbers that differ from student to student.
    #[serde(default)]
    pub(super) parameters: BTreeMap<String, Choices>,
    #[serde(default)]
    pub(super) values: BTreeMap<String, Formula>,
    #[serde(default)]
    pub(super) runs: BTreeMap<String, Reading>,
    pub(super) measure: Option<Measure>,
    #[serde(skip)]
    pub tasks: Vec<Task>,
}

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

/// A number that comes from simulating one of the lab's scenarios.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reading {
    pub scenario: String,
    #[serde(default)]
    pub set: Vec<String>,
    pub read: Formula,
    pub superstep: Option<String>,
    /// Of several runs, those that meet `given` count, and of them the one with the least `least`.
    pub given: Option<Condition>,
    pub least: Option<Formula>,
}

/// A scenario that students can time their files on, but not read.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Measure {
    pub scenario: String,
    pub files: Vec<String>,
}

#[derive(Deserialize)]
pub(crate) struct Task {
    pub name: String,
    pub title: String,
    #[serde(default = "one")]
    points: u16,
    #[serde(default)]
    pub hints: Vec<String>,
    #[serde(skip)]
    pub(super) kind: Kind,
}

fn one() -> u16 {
    1
}

#[derive(Default)]
pub(super) enum Kind {
    Number(NumberTask),
    Formula(FormulaTask),
    Choice(ChoiceTask),
    Run(RunTask),
    #[default]
    Text,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NumberTask {
    pub answer: Formula,
    pub unit: Option<Unit>,
    #[serde(default)]
    pub tolerance: f64,
    #[serde(default)]
    pub slips: Vec<Slip>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) enum Unit {
    #[serde(rename = "s")]
    Seconds,
    #[serde(rename = "B")]
    Bytes,
    #[serde(rename = "B/s")]
    Rate,
    #[serde(rename = "s/B")]
    PerByte,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FormulaTask {
    pub answer: Formula,
    /// The values at which formulas are compared, in every combination.
    pub variables: BTreeMap<String, Vec<f64>>,
    #[serde(default)]
    pub tolerance: f64,
    #[serde(default)]
    pub slips: Vec<Slip>,
}

/// What a usual mistake gives, and what to say about it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Slip {
    pub answer: Formula,
    pub advice: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ChoiceTask {
    pub options: Vec<Choice>,
}

/// The right choice is the one of least `cost`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Choice {
    pub name: String,
    pub cost: Formula,
    pub advice: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RunTask {
    pub scenario: String,
    /// The student's file: it replaces the lab's own, unless only some keys are taken from it.
    pub file: String,
    #[serde(default)]
    pub take: BTreeMap<String, Choices>,
    /// The `--set` arguments of each trial.
    #[serde(default)]
    pub cases: Vec<Vec<String>>,
    #[serde(default)]
    pub require: Vec<Requirement>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Requirement {
    pub that: Condition,
    pub advice: String,
}

impl Definition {
    pub(super) fn parse(table: &Table) -> Result<Self> {
        let mut table = table.clone();
        let format = table.get("format").and_then(Value::as_integer);
        if format.is_some_and(|format| format > FORMAT.into()) {
            return Err(Error::setting("format", "the lab is made for a later version")
                .help("install a newer superstep"));
        }
        let tasks = table.remove("task");
        let mut definition: Self = typed(&table, "")?;
        for (index, task) in tasks.iter().filter_map(Value::as_array).flatten().enumerate() {
            let key = format!("task[{index}]");
            let task = Task::parse(task.as_table().cloned().unwrap_or_default(), &key)?;
            if definition.tasks.iter().any(|earlier| earlier.name == task.name) {
                return Err(Error::setting(key + ".name", "two tasks have this name")
                    .help("rename one of them"));
            }
            definition.tasks.push(task);
        }
        if definition.tasks.is_empty() {
            return Err(Error::setting("task", "the lab has no task").help("add a [[task]]"));
        }
        Ok(definition)
    }
}

impl Task {
    fn parse(keys: Table, prefix: &str) -> Result<Self> {
        const KINDS: [&str; 5] = ["number", "formula", "choice", "run", "text"];
        let is_common = |key: &str| ["name", "title", "points", "hints", "kind"].contains(&key);
        let (common, own): (Table, Table) = keys.into_iter().partition(|(key, _)| is_common(key));
        let mut task: Self = typed(&common, prefix)?;
        let refuse = |key: &str, what: &str| Error::setting(format!("{prefix}.{key}"), what);
        task.kind = match common.get("kind").and_then(Value::as_str).unwrap_or("") {
            "number" => Kind::Number(typed(&own, prefix)?),
            "formula" => Kind::Formula(typed(&own, prefix)?),
            "choice" => Kind::Choice(typed(&own, prefix)?),
            "run" => Kind::Run(typed(&own, prefix)?),
            "text" => match own.keys().next() {
                Some(key) => {
                    return Err(refuse(key, "a text task has no such key").help("remove it"));
                }
                None => Kind::Text,
            },
            other => {
                return Err(refuse("kind", "the task has no known `kind`").suggest(other, KINDS));
            }
        };
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
        if task.name.is_empty() || !task.name.chars().all(plain) || RESERVED.contains(&&*task.name)
        {
            return Err(refuse("name", "a task cannot have this name")
                .help("use small letters, digits and hyphens, but not lab, student or folder"));
        }
        if let Kind::Formula(FormulaTask { variables, .. }) = &task.kind
            && !(1.0..=1e4).contains(&variables.values().map(|it| it.len() as f64).product::<f64>())
        {
            return Err(refuse("variables", "the variables have no values, or too many")
                .help("give each a few, for 10,000 combinations at most"));
        }
        Ok(task)
    }

    /// What it is worth. Explanations are read, not scored.
    pub fn points(&self) -> u32 {
        if matches!(self.kind, Kind::Text) { 0 } else { self.points.into() }
    }

    /// The student's file that it judges, if its answer is not a line of the answer file.
    pub(super) fn file(&self) -> Option<&str> {
        match &self.kind {
            Kind::Run(task) => Some(&task.file),
            _ => None,
        }
    }
}
