//! What the trials of each case have reached.

use perfecta::testing::certificate_names;
use perfecta::{Method, chain_names};

use crate::cases::Case;
use crate::roll::Mood;
use crate::trial::Outcome;

#[derive(Clone, Default)]
pub struct Coverage {
    /// The models whose plan met the aim, and the unusual ones among them. Only these add to the sizes below.
    models: u64,
    unusual: u64,
    /// The models that were tested under another plan, and those that got none.
    elsewhere: u64,
    pub refused: u64,
    longest: u64,
    draws: u64,
    coarse: u64,
    repeated: u64,
}

impl Coverage {
    /// Adds a trial, and says whether it met the aim.
    pub fn add(&mut self, case: &Case, mood: Mood, outcome: &Outcome) -> bool {
        let is_met =
            case.aim.split(' ').all(|word| word == "auto" || outcome.words.iter().any(|own| own == word));
        if is_met {
            (self.models, self.unusual) = (self.models + 1, self.unusual + u64::from(mood != Mood::Usual));
            (self.longest, self.draws) = (self.longest.max(outcome.rows), self.draws + outcome.draws);
            (self.coarse, self.repeated) = (self.coarse + outcome.coarse, self.repeated + outcome.repeated);
        } else {
            self.elsewhere += 1;
        }
        is_met
    }

    fn gap(&self, case: &Case) -> Option<&'static str> {
        let needs = [(self.draws, "was never reached"), (self.repeated, "did not run at every level")];
        let coarse = (self.coarse, "drew nothing with coarse comparisons");
        needs.into_iter().chain(case.has_coarse.then_some(coarse)).find(|need| need.0 == 0).map(|need| need.1)
    }
}

/// Prints the table, and returns what is missing from it.
pub fn report(cases: &[(&Case, Coverage)]) -> Vec<String> {
    let width = cases.iter().map(|(case, _)| case.name().len()).max().unwrap_or(0);
    println!("\n{:width$}  models unusual elsewhere refused  longest    draws   coarse all levels", "case");
    for (case, own) in cases {
        let Coverage { models, unusual, elsewhere, refused, .. } = own;
        let [longest, draws, coarse, repeated] =
            [own.longest, own.draws, own.coarse, own.repeated].map(|n| n as f64);
        println!(
            "{:width$}  {models:6} {unusual:7} {elsewhere:9} {refused:7} {longest:8.1e} {draws:8.1e} {coarse:8.1e} \
             {repeated:10.1e}",
            case.name()
        );
    }
    let unmet = cases.iter().filter_map(|(case, own)| Some(format!("{} {}", case.name(), own.gap(case)?)));
    let has_case =
        |name: &&str| crate::cases::all().any(|case| case.aim.split(' ').any(|word| word == *name));
    let names = Method::all().map(Method::name).chain(chain_names()).chain(certificate_names());
    let forgotten = names.filter(|name| !has_case(name));
    unmet.chain(forgotten.map(|name| format!("no case aims at {name}"))).collect()
}
