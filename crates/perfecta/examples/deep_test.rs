//! A long test of exactness: every method and chain at every SIMD level, on random small models with extreme weights.
//!
//!     cargo run --release --example deep_test -- [ROUNDS] [SECONDS] [FIRST_ROUND]
//!
//! Each run draws as many rows as fit in about `SECONDS`, up to 10^8, and goes through the harness, which also tests
//! neighbouring lanes and blocks for independence. Two more runs pair the rows of two shards and of two adjacent seeds.

use std::collections::BTreeMap;
use std::process::ExitCode;

use perfecta::testing::{Dice, Law};
use perfecta::*;

const MOST_ROWS: f64 = 1e8;
const KINDS: u64 = 10;

/// A magnitude between 1e-9 and 1e3. Half are moderate, where most methods apply.
fn strength(dice: &mut Dice) -> f64 {
    if dice.below(2) == 0 { dice.between(0.1, 0.8) } else { 10f64.powf(dice.between(-9.0, 3.0)) }
}

fn model(round: u64) -> Result<Model> {
    let dice = &mut Dice::new(round);
    let (scale, other, extra) = (strength(dice), strength(dice), dice.below(5));
    let plain = LabelledGraph::from_edges(6, dice.graph(6, extra, 1.0, 1.0).graph().edges())?;
    match round % KINDS {
        0 => Ok(dice.ising(6, scale)),
        1 => Model::ising(&plain, &Ising { coupling: scale, field: other.into(), ..Ising::default() }),
        2 => Model::ising(&plain, &Ising { coupling: -scale, ..Ising::default() }),
        3 => Model::hard_core(&plain, scale),
        4 => Model::two_spin(&plain, scale, 1.0 + other, strength(dice)),
        5 => Ok(dice.potts(4, 3, scale)),
        6 => Model::potts(&dice.graph(4, extra, 0.5, 1.0), &Potts::new(4, scale)),
        7 => Model::coloring(&dice.graph(4, extra / 2, 1.0, 1.0), 6 + dice.below(6)),
        8 => Model::matching(&plain, scale),
        _ => Ok(dice.factor_graph(5, 3, 3, scale.min(0.9), 0.05)),
    }
}

/// The rows of two tables in turn, so that the harness's test of neighbours compares them.
fn interleaved(a: &Rows, b: &Rows) -> Result<Rows> {
    let cells = (0..a.len().min(b.len())).flat_map(|row| a.row(row).chain(b.row(row)));
    Rows::new(a.columns(), Values::I32(cells.collect()))
}

/// The faults of one method on one model, and the number of rows that were tested.
fn examine(
    model: &Model,
    law: &Law,
    options: &Options,
    seconds: f64,
    seed: u64,
) -> Result<(Vec<String>, u64)> {
    let control = Control::default();
    let probe = Plan::new(model, 1 << 20, options, &control)?;
    let rows = (seconds / probe.seconds() * f64::from(1 << 20)).min(MOST_ROWS) as u64;
    if rows < 2_000 {
        return Err(Error::OutOfReach("too slow".into()));
    }
    let mut faults = Vec::new();
    let mut test =
        |what: &str, rows: &Rows| faults.extend(law.test(rows).err().map(|fault| format!("{what}: {fault}")));
    test("the long run", &sample_with(model, rows, seed, options, &control)?.rows);
    let short = (rows / 16).clamp(2_000, 400_000);
    let draw =
        |seed, control: Control| sample_with(model, short, seed, options, &control).map(|draws| draws.rows);
    let (first, second) = (draw(seed + 1, control.clone())?, draw(seed + 2, control.clone())?);
    test("adjacent seeds", &interleaved(&first, &second)?);
    let run = Run::new(Plan::new(model, short, options, &control)?, seed + 3, &control)?;
    let shard = |index| Ok::<_, Error>(run.collect(run.plan().shard(index, 2)?, &control, |_| {})?.0);
    test("two shards", &interleaved(&shard(0)?, &shard(1)?)?);
    // Coarse comparisons can keep a bound from coalescing, and then there is nothing to test.
    if let Ok(draws) =
        sample_with(model, short.min(20_000), seed + 4, options, &control.clone().with_coarse_comparisons())
    {
        test("coarse comparisons", &draws.rows);
    }
    for (name, level) in SimdLevel::supported().into_iter().skip(1) {
        if draw(seed + 1, control.clone().with_simd(level))? != first {
            faults.push(format!("{name} gives other rows"));
        }
    }
    Ok((faults, rows))
}

fn main() -> ExitCode {
    let number = |place, default: f64| {
        std::env::args().nth(place).map_or(default, |text| text.parse().expect("a number"))
    };
    let (rounds, seconds, first) = (number(1, 100.0) as u64, number(2, 2.0), number(3, 0.0) as u64);
    let methods = method_names().map(|name| (name.to_string(), Options::method(name)));
    let lazy = |chain: &str, epsilon| Options { chain: Some(chain.into()), epsilon, ..Options::default() };
    let chains =
        chain_names().map(|chain| (format!("lazy, {chain}, eps 0.3"), lazy(chain, Epsilon::Fixed(0.3))));
    let choices: Vec<(String, Options)> = methods.chain(chains).collect();
    let (mut tested, mut failures) = (BTreeMap::<&str, (u64, u64)>::new(), 0);
    for round in first..first + rounds {
        let model = model(round).expect("a valid model");
        let law = Law::of(&model);
        for (name, options) in &choices {
            let options = Options { effort: 0.1, ..options.clone() };
            let (faults, rows) = match examine(&model, &law, &options, seconds, 8 * round) {
                Ok(outcome) => outcome,
                Err(Error::OutOfReach(_)) => continue,
                Err(error) => (vec![error.to_string()], 0),
            };
            faults.iter().for_each(|fault| println!("round {round}, {name} on {model}: {fault}"));
            let entry = tested.entry(name).or_default();
            (*entry, failures) = ((entry.0 + 1, entry.1 + rows), failures + faults.len());
        }
    }
    tested.iter().for_each(|(name, (models, rows))| println!("{name}: {models} models, {rows} rows"));
    println!("{failures} faults");
    ExitCode::from(u8::from(failures > 0))
}
