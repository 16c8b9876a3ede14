//! All passes over one model.

use perfecta::{Control, Error, Result, SimdLevel};

use crate::judge::Oracle;
use crate::pass::{Pass, Record, within};
use crate::source::{Order, Source};

/// The chance that the tests of one pass reject exact rows.
pub const FALSE_ALARM: f64 = 1e-7;
pub const MOST_ROWS: u64 = 100_000_000;
/// The seconds after which planning, or a block that should be quick, has stalled.
const STALL: f64 = 30.0;
/// The seconds for a pass that is to have a certain number of rows.
pub const LONGEST: f64 = 1200.0;

pub type Planner = Box<dyn Fn(&Control) -> Result<Source>>;

/// A way to draw rows, and what they should look like.
pub struct Trial {
    pub plan: Planner,
    pub oracle: Box<dyn Oracle>,
    /// The model, to be shown with a fault.
    pub about: String,
}

/// How far a trial goes.
pub struct Scope {
    pub seed: u64,
    pub seconds: f64,
    /// The rows of the long pass, if it is not to end with its share of the seconds.
    pub rows: Option<u64>,
    /// Whether there are passes with coarse comparisons.
    pub coarse: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// What the plan and the receipts show.
    pub words: Vec<String>,
    /// The size of the long pass.
    pub rows: u64,
    pub draws: u64,
    /// The draws with coarse comparisons.
    pub coarse: u64,
    /// The fewest leading rows of the long pass that some other level and thread count was seen to repeat.
    pub repeated: u64,
    /// The p-value of each pass that was tested.
    pub p_values: Vec<f64>,
    pub faults: Vec<String>,
    /// The passes that a method's own budget ended.
    pub gave_up: Vec<String>,
}

/// One thread at the widest level.
pub fn control(coarse: bool) -> Control {
    let control = Control::default().with_threads(1);
    if coarse { control.with_coarse_comparisons() } else { control }
}

impl Trial {
    pub fn source(&self, control: Control) -> Result<Source> {
        within(STALL, &control, || (self.plan)(&control)).map_err(|error| match error {
            Error::OutOfReach(_) => error,
            Error::Cancelled => Error::Invalid(format!("planning took over {STALL} s\n  on {}", self.about)),
            _ => Error::Invalid(format!("{error}\n  on {}", self.about)),
        })
    }

    /// Makes all passes, or fails if there is no plan that is quick enough.
    pub fn run(&self, Scope { seed, seconds, rows, coarse }: Scope) -> Result<Outcome> {
        let mut source = self.source(control(false))?;
        if source.block_seconds > (0.1 * seconds).max(0.15) {
            return Err(Error::OutOfReach("a block would take too long".into()));
        }
        let mut outcome = Outcome { words: source.words(), repeated: u64::MAX, ..Outcome::default() };
        let (block, straight) = (source.block, Order::Straight { first: source.block });
        let pass = |order, share: f64| Pass {
            order,
            seed,
            rows: MOST_ROWS,
            seconds: share * seconds,
            slack: 1.0 + 0.1 * seconds,
        };
        let long = Pass { slack: STALL + seconds, ..pass(straight, 0.45) };
        let long = rows.map_or(long, |rows| Pass { rows, seconds: LONGEST, ..long });

        let (usual, draws) = self.test("the long pass", long, &mut source, false, &mut outcome);
        (outcome.rows, outcome.draws) = (usual.rows, draws);
        if usual.error.is_none() && usual.rows < rows.unwrap_or(1) && outcome.faults.is_empty() {
            outcome.faults.push(format!("the long pass stalled after {} rows", usual.rows));
        }
        let events = [("corrections", usual.tally.corrections), ("handoffs", usual.tally.handoffs)];
        outcome.words.extend(events.iter().filter(|event| event.1 > 0).map(|event| event.0.into()));
        self.test("nearby seeds", pass(Order::Seeds, 0.06), &mut source, false, &mut outcome);
        if source.has_shards() {
            self.test("shards", pass(Order::Shards, 0.04), &mut source, false, &mut outcome);
        }
        let mut originals = vec![(false, usual, 0.05)];
        if coarse {
            let (record, draws) =
                self.test("coarse comparisons", pass(straight, 0.17), &mut source, true, &mut outcome);
            outcome.coarse = draws;
            // If a block took most of that pass, there is no time to repeat it.
            originals.extend((record.rows >= 4 * block).then_some((true, record, 0.02)));
        }

        // Equal rows carry the verdict to the other levels. The widest comes again for its threads, and with pieces
        // that end inside blocks.
        for (index, (name, level)) in SimdLevel::supported().into_iter().enumerate() {
            let (threads, order) =
                if index == 0 { (3, Order::Straight { first: 3 * block + 1 }) } else { (1, straight) };
            let control = |coarse| control(coarse).with_simd(level).with_threads(threads);
            let mut twin = self.source(control(false))?;
            if twin.parts != source.parts {
                outcome.faults.push(format!("{name} gives another plan"));
            }
            for (is_coarse, original, share) in &originals {
                let name =
                    format!("{name}{} on {threads} threads", if *is_coarse { ", coarse," } else { "" });
                let pass = Pass { rows: original.rows, ..pass(order, *share) };
                let record = pass.run(&mut twin, control(*is_coarse), |_| true);
                outcome.note(&name, &record);
                match record.shared(original) {
                    Ok(rows) if !is_coarse => outcome.repeated = outcome.repeated.min(rows),
                    Ok(_) => {}
                    Err(rows) => {
                        outcome.faults.push(format!("{name} gives other rows within the first {rows}"))
                    }
                }
            }
        }
        if let Some(fault) = outcome.faults.last_mut() {
            *fault += &format!("\n  on {}", self.about);
        }
        Ok(outcome)
    }

    fn test(
        &self,
        name: &str,
        pass: Pass,
        source: &mut Source,
        coarse: bool,
        outcome: &mut Outcome,
    ) -> (Record, u64) {
        let (record, finding, draws) = pass.judge(source, &*self.oracle, control(coarse));
        outcome.note(name, &record);
        outcome.p_values.push(finding.p);
        if finding.p < FALSE_ALARM {
            outcome.faults.push(format!("{name}: {} (p = {:.1e})", finding.what, finding.p));
        }
        (record, draws)
    }
}

impl Outcome {
    fn note(&mut self, pass: &str, record: &Record) {
        match &record.error {
            Some(Error::OutOfReach(_)) => self.gave_up.push(pass.into()),
            Some(error) => self.faults.push(format!("{pass}: {error}")),
            None => {}
        }
    }
}
