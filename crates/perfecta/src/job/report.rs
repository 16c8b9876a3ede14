//! A plan in plain words and as JSON.

use std::fmt;

use serde_json::{Value, json};

use super::{PartReceipt, Plan};
use crate::method::Method;
use crate::plan::{Part, PartReport, Partition, duration};

/// Parts that are printed in full. A graph can have thousands.
const PARTS_SHOWN: usize = 4;

impl Plan {
    /// So many of the rows and how they are made, as in `5 exact rows by elimination`.
    pub fn describe_rows(&self, count: u64) -> String {
        let mut methods: Vec<&str> = Vec::new();
        for method in self.parts().filter_map(|part| part.method) {
            if !methods.contains(&method) {
                methods.push(method);
            }
        }
        let how = match self.partition.parts.first() {
            None => "(every variable is fixed)".into(),
            Some(_) if self.is_exact() => format!("by {}", methods.join(" and ")),
            Some(chain) => chain.offer.summary.clone(),
        };
        format!("{} {how}", self.count_rows(count))
    }

    fn count_rows(&self, count: u64) -> String {
        let kind = if self.is_exact() { "exact" } else { "approximate" };
        format!("{count} {kind} row{}", if count == 1 { "" } else { "s" })
    }

    /// The plan as JSON: each part's receipt entry, with what every method said.
    pub fn to_json(&self) -> Value {
        let Partition { fixed, parts, refused } = &self.partition;
        let served_entry = |part: &Part| {
            let mut entry = json!(PartReceipt::of(part));
            entry["methods"] = json!(part.report.methods);
            entry
        };
        let refused_entry = |report: &PartReport| {
            let advice = report.describe_advice(self.spelling);
            json!({ "variables": report.variables, "method": null, "methods": report.methods, "advice": advice })
        };
        json!({
            "model": self.model().name(),
            "variables": self.columns().labels().len(),
            "fixed": fixed.len(),
            "count": self.rows(),
            "in_reach": refused.is_none(),
            "seconds": refused.is_none().then(|| self.seconds()),
            "parts": parts.iter().map(served_entry).chain(refused.iter().map(refused_entry)).collect::<Vec<_>>(),
        })
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Partition { fixed, parts, refused } = &self.partition;
        writeln!(out, "{}", self.model())?;
        let time = match refused {
            Some(_) => "out of reach".into(),
            None => format!("{} on one core", duration(self.seconds())),
        };
        writeln!(out, "{}: {time}", self.count_rows(self.rows()))?;
        if let Some(only) = &self.request.only {
            writeln!(out, "Of each row, {} variables are kept", only.len())?;
        }
        if !fixed.is_empty() {
            writeln!(out, "{} variables have one possible value", fixed.len())?;
        }
        for report in parts.iter().take(PARTS_SHOWN).map(|part| &part.report).chain(refused) {
            let method = report.method.unwrap_or("out of reach");
            writeln!(out, "\nA part of {} variables: {method}", report.variables)?;
            report.write_table(out, self.spelling)?;
        }
        let rest = parts.get(PARTS_SHOWN..).unwrap_or_default();
        for method in Method::all().map(Method::name) {
            let count = rest.iter().filter(|part| part.report.method == Some(method)).count();
            if count > 0 {
                writeln!(out, "\nFurther parts by {method}: {count}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
