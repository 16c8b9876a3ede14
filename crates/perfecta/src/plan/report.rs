//! What the methods said of a part, in plain words.

use std::fmt;

use crate::error::{Advice, Assessment, Refusal, Spelling, Standing};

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
pub(crate) fn duration(seconds: f64) -> String {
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
    pub(crate) fn refusal(&self, spelling: Spelling) -> Refusal {
        let summary = format!("no exact method is in reach for a part of {} variables", self.variables);
        let came_near = |assessment: &&Assessment| {
            self.methods.len() == 1 || matches!(assessment.standing, Standing::Failed | Standing::Unfinished)
        };
        let methods = self.methods.iter().filter(came_near).cloned().collect();
        Refusal { methods, ..Refusal::with_advice(summary, self.advice.clone(), spelling) }
    }

    pub(crate) fn describe_advice(&self, spelling: Spelling) -> Vec<String> {
        self.advice.iter().map(|advice| advice.describe(spelling)).collect()
    }

    pub(crate) fn write_table(&self, out: &mut fmt::Formatter<'_>, spelling: Spelling) -> fmt::Result {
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
