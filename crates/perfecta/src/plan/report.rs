//! A plan in plain words and as JSON.

use std::fmt;

use serde_json::{Value, json};

use super::{Part, Plan};
use crate::error::{Advice, Assessment, Refusal, Spelling, Standing};
use crate::method::Method;

/// What the methods said of one part.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartReport {
    /// The number of variables.
    pub variables: usize,
    /// The chosen method, or `None` if the part is out of reach.
    pub method: Option<&'static str>,
    /// Every method that was asked.
    pub methods: Vec<Assessment>,
    /// For a part that is out of reach, what would work.
    pub advice: Vec<Advice>,
}

/// A time in words, to about two digits.
pub(super) fn duration(seconds: f64) -> String {
    let units =
        [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms")];
    match units.iter().find(|(unit, _)| seconds >= *unit).map(|(unit, name)| (seconds / unit, name)) {
        None => "under 1 ms".into(),
        Some((amount @ 1e4.., name)) => format!("about {amount:.0e} {name}"),
        Some((amount, name)) => format!("about {amount:.*} {name}", usize::from(amount < 10.0)),
    }
}

impl PartReport {
    /// Lists the methods that came near, or the one that was named.
    pub(super) fn refusal(&self, spelling: Spelling) -> Refusal {
        let summary = format!("no exact method is in reach for a part of {} variables", self.variables);
        let came_near = |assessment: &&Assessment| {
            self.methods.len() == 1 || matches!(assessment.standing, Standing::Failed | Standing::Unfinished)
        };
        let methods = self.methods.iter().filter(came_near).cloned().collect();
        Refusal { methods, ..Refusal::with_advice(summary, self.advice.clone(), spelling) }
    }

    fn describe_advice(&self, spelling: Spelling) -> Vec<String> {
        self.advice.iter().map(|advice| advice.describe(spelling)).collect()
    }

    fn write_table(&self, out: &mut fmt::Formatter<'_>, spelling: Spelling) -> fmt::Result {
        let width = self.methods.iter().map(|assessment| assessment.method.len()).max().unwrap_or(0);
        let time_width = if self.method.is_some() { 13 } else { 2 };
        for Assessment { method, standing, seconds, note } in &self.methods {
            let mark = if self.method == Some(method) { '*' } else { ' ' };
            let is_open =
                *standing == Standing::Skipped || *standing == Standing::Unfinished && self.method.is_some();
            let time = seconds.map_or_else(|| if is_open { "-" } else { "no" }.into(), duration);
            writeln!(out, "{mark} {method:width$}  {time:time_width$}  {note}")?;
        }
        self.describe_advice(spelling)
            .iter()
            .try_for_each(|advice| writeln!(out, "What would work: {advice}"))
    }
}

/// Parts that are printed in full. A graph can have thousands.
const PARTS_SHOWN: usize = 4;

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.model)?;
        let rows = format!("{} exact row{}", self.rows, if self.rows == 1 { "" } else { "s" });
        match self.refused {
            Some(_) => writeln!(out, "{rows}: out of reach")?,
            None => writeln!(out, "{rows}: {} on one core", duration(self.seconds()))?,
        }
        if !self.fixed.is_empty() {
            writeln!(out, "{} variables have one possible value", self.fixed.len())?;
        }
        let shown = self.parts.iter().take(PARTS_SHOWN).map(|part| &part.report).chain(&self.refused);
        for report in shown {
            writeln!(
                out,
                "\nA part of {} variables: {}",
                report.variables,
                report.method.unwrap_or("out of reach")
            )?;
            report.write_table(out, self.spelling)?;
        }
        let rest = self.parts.get(PARTS_SHOWN..).unwrap_or_default();
        for method in Method::all().map(Method::name) {
            let count = rest.iter().filter(|part| part.report.method == Some(method)).count();
            if count > 0 {
                writeln!(out, "\nFurther parts by {method}: {count}")?;
            }
        }
        Ok(())
    }
}

impl Part {
    /// The part's entry in a receipt.
    pub(crate) fn to_json(&self) -> Value {
        let mut entry = json!({ "method": self.report.method, "variables": self.report.variables });
        self.offer.details.iter().for_each(|(name, value)| entry[name] = value.clone());
        entry
    }
}

impl Plan {
    /// The plan as JSON: each part's receipt entry, with what every method said.
    pub fn to_json(&self) -> Value {
        let entry = |part: &Part| {
            let mut entry = part.to_json();
            entry["methods"] = json!(part.report.methods);
            entry
        };
        let refused = |report: &PartReport| {
            let advice = report.describe_advice(self.spelling);
            json!({ "variables": report.variables, "method": null, "methods": report.methods, "advice": advice })
        };
        let parts: Vec<Value> =
            self.parts.iter().map(entry).chain(self.refused.iter().map(refused)).collect();
        json!({
            "model": self.model.name(),
            "variables": self.model.labels().len(),
            "fixed": self.fixed.len(),
            "count": self.rows,
            "in_reach": self.refused.is_none(),
            "seconds": self.refused.is_none().then(|| self.seconds()),
            "parts": parts,
        })
    }
}
