//! A long test of exactness: every method, chain and kernel, at every SIMD level, on random and extreme models.
//!
//!     cargo run --release --example deep_test -- [SECONDS] [SEED] [FILTER] [ROUND]
//!
//! It first plants faults in exact rows, and must catch them all. Then it goes through the cases in rounds until the
//! seconds are spent. Round 0 has usual parameters and long passes, and the later ones have extreme parameters. A
//! model depends only on the seed, the case and the round, so a filter on the cases' names and a round repeat a trial.

mod cases;
mod conditional;
mod coverage;
mod enumerated;
mod evidence;
mod graphs;
mod judge;
mod own_chain;
mod pairwise;
mod pass;
mod planted;
mod roll;
mod setup;
mod source;
mod trial;

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use cases::Case;
use coverage::Coverage;
use perfecta::{Error, SimdLevel};
use roll::{Mood, Roll};
use setup::Setup;
use trial::{FALSE_ALARM, Scope};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const USUAL_SECONDS: f64 = 900.0;
/// The shares of the time that round 0 and each later round get, beside the passes that have a set number of rows.
const SHARES: [f64; 2] = [0.25, 0.05];

struct Request {
    seconds: f64,
    seed: u64,
    filter: String,
    round: Option<u64>,
}

impl Request {
    fn parse(words: &[String]) -> Option<Self> {
        let request = Self {
            seconds: words.first().map_or(Ok(USUAL_SECONDS), |word| word.parse()).ok()?,
            seed: words.get(1).map_or(Ok(1), |word| word.parse()).ok()?,
            filter: words.get(2).cloned().unwrap_or_default(),
            round: words.get(3).map(|word| word.parse()).transpose().ok()?,
        };
        (words.len() <= 4 && request.seconds > 0.0 && request.seconds < 1e9).then_some(request)
    }
}

#[derive(Default)]
struct Results {
    faults: Vec<String>,
    p_values: Vec<f64>,
}

impl Results {
    fn fault(&mut self, fault: String) {
        println!("FAULT: {fault}");
        self.faults.push(fault);
    }

    fn plant(&mut self, request: &Request) -> usize {
        let named = planted::PLANTS.iter().map(|plant| (format!("planted: {}", plant.what), plant));
        let chosen: Vec<_> = named.filter(|(name, _)| name.contains(&request.filter)).collect();
        for (name, plant) in &chosen {
            match plant.test(request.seed) {
                Ok(finding) if finding.p < FALSE_ALARM => {
                    println!("{name}: caught by {} (p = {:.0e})", finding.what, finding.p)
                }
                Ok(finding) => self.fault(format!("{name}: not caught (p = {:.0e})", finding.p)),
                Err(error) => self.fault(format!("{name}: {error}")),
            }
        }
        chosen.len()
    }

    /// Tries ever milder models until one meets the case's aim.
    fn examine(&mut self, case: &Case, coverage: &mut Coverage, round: u64, seconds: f64, request: &Request) {
        let moods: &[Mood] =
            if round == 0 { &[Mood::Usual; 3] } else { &[Mood::Extreme, Mood::ExtremeFields, Mood::Faint] };
        let rows = case
            .rows
            .filter(|_| round == 0)
            .map(|rows| (rows as f64 * (request.seconds / USUAL_SECONDS).min(1.0)) as u64);
        for (attempt, &mood) in moods.iter().enumerate() {
            let name = format!("round {round}, {} ({mood:?})", case.name());
            let seed = xxh3_64_with_seed(format!("{name} {attempt}").as_bytes(), request.seed);
            // The name comes first, so that a hang or a crash shows where it is.
            print!("{name}: ");
            std::io::stdout().flush().expect("the output is open");
            let start = Instant::now();
            let outcome = std::panic::catch_unwind(|| {
                let trial = (case.make)(&mut Roll::new(seed, mood), Setup::new(case.aim, mood))?;
                trial.run(Scope { seed, seconds, rows, coarse: case.has_coarse })
            });
            let taken = start.elapsed().as_secs_f64();
            let outcome = match outcome {
                Ok(Ok(outcome)) => outcome,
                Ok(Err(Error::OutOfReach(refusal))) => {
                    let reason = refusal.methods.first().map_or(&refusal.summary, |named| &named.note);
                    println!("refused ({reason:.100}), {taken:.1} s");
                    coverage.refused += 1;
                    continue;
                }

                Ok(Err(error)) => return self.fault(format!("{name}: {error}")),
                Err(_) => return self.fault(format!("{name}: a panic")),
            };
            let is_met = coverage.add(case, mood, &outcome);
            let least = outcome.p_values.iter().copied().fold(1.0, f64::min);
            print!(
                "{:.1e} rows, {:.1e} draws, least p {least:.0e}, {taken:.1} s",
                outcome.rows as f64, outcome.draws as f64
            );
            if !is_met {
                print!("; planned as {}", outcome.words.join(" "));
            }
            if !outcome.gave_up.is_empty() {
                print!("; gave up in {}", outcome.gave_up.join(", "));
            }
            println!();
            self.p_values.extend(outcome.p_values);
            outcome.faults.iter().for_each(|fault| self.fault(format!("{name}: {fault}")));
            if is_met {
                return;
            }
        }
    }
}

fn main() -> ExitCode {
    let Some(request) = Request::parse(&Vec::from_iter(std::env::args().skip(1))) else {
        eprintln!("usage: deep_test [SECONDS] [SEED] [FILTER] [ROUND]");
        return ExitCode::from(2);
    };
    let (start, mut results) = (Instant::now(), Results::default());
    let chosen = cases::all().filter(|case| case.name().contains(&request.filter));
    let mut cases: Vec<_> = chosen.map(|case| (case, Coverage::default())).collect();
    let levels: Vec<&str> = SimdLevel::supported().iter().map(|level| level.0).collect();
    println!("seed {}, {} cases, levels {}", request.seed, cases.len(), levels.join(" "));
    let plants = if request.round.is_none() { results.plant(&request) } else { 0 };
    if plants + cases.len() == 0 {
        eprintln!("no case has {:?} in its name", request.filter);
        return ExitCode::from(2);
    }

    let (first, count) = (request.round.unwrap_or(0), cases.len());
    let goes_on =
        |round| round == first || request.round.is_none() && start.elapsed().as_secs_f64() < request.seconds;
    for round in (first..).take_while(|&round| count > 0 && goes_on(round)) {
        let share = if request.round.is_some() { 1.0 } else { SHARES[usize::from(round > 0)] };
        for (case, coverage) in cases.iter_mut().take_while(|_| goes_on(round)) {
            results.examine(case, coverage, round, share * request.seconds / count as f64, &request);
        }
    }

    let gaps = coverage::report(&cases);
    // Extreme models alone need not reach anything.
    results.faults.extend(gaps.into_iter().filter(|_| first == 0));
    let (passes, least) = (results.p_values.len(), results.p_values.iter().copied().fold(1.0, f64::min));
    println!(
        "\n{passes} passes in {:.0} s, least p {least:.0e}. Each fails below {FALSE_ALARM:.0e}, so exact rows would fail \
         this run with chance at most about {:.0e}.",
        start.elapsed().as_secs_f64(),
        passes as f64 * FALSE_ALARM
    );
    results.faults.iter().for_each(|fault| println!("FAULT: {fault}"));
    println!("{} faults", results.faults.len());
    ExitCode::from(u8::from(!results.faults.is_empty()))
}
