//! The findings in plain words.

use std::fmt::{Display, Formatter, Result};

use super::Mixing;
use crate::analysis::format::{count, number, some};

/// The most lines of one list.
const SHOWN: usize = 24;
const NEXT_LINE: &str = "\n  ";

/// Sorts states by return time, and says how many different times there are. States whose times differ only by
/// rounding keep the order of their numbers.
fn rank(states: &mut [usize], time: impl Fn(usize) -> f64) -> usize {
    states.sort_by(|&x, &y| time(x).total_cmp(&time(y)));
    let mut ranks = 0;
    for tied in states.chunk_by_mut(|&x, &y| time(y) <= time(x) * (1.0 + 1e-9)) {
        tied.sort_unstable();
        ranks += 1;
    }
    ranks
}

impl Display for Mixing {
    fn fmt(&self, out: &mut Formatter<'_>) -> Result {
        let label = |x: usize| self.labels[x].replace(char::is_control, " ");
        let closed: Vec<_> = self.classes.iter().filter(|class| class.closed).collect();
        self.chain.iter().try_for_each(|chain| write!(out, "{chain} chain on "))?;
        write!(out, "{}: ", count(self.states, "state", "states"))?;
        if self.irreducible {
            write!(out, "irreducible")?;
        } else {
            write!(out, "not irreducible ({} classes, {} closed)", self.classes.len(), closed.len())?;
        }
        match self.period {
            1 => write!(out, ", aperiodic")?,
            period => write!(out, ", period {period}")?,
        }
        let scope = if closed.len() < self.classes.len() { " once in a closed class" } else { "" };
        write!(out, ", {}reversible{scope}", if self.reversible { "" } else { "not " })?;
        write!(out, "\nspectral gap: {}", number(self.spectral_gap))?;
        if self.spectral_gap > 0.0 {
            write!(out, " (relaxation time {})", number(1.0 / self.spectral_gap))?;
        }
        let start = self.start.as_ref().map_or("the worst start".into(), |start| format!("{start:?}"));
        let time = self.mixing_time.map_or("none found".into(), |time| count(time as usize, "step", "steps"));
        write!(out, "\nmixing time, to total variation {} from {start}: {time}", number(self.tv))?;
        self.bound.iter().try_for_each(|bound| write!(out, "\n{bound}"))?;
        for (index, class) in closed.iter().enumerate().take(SHOWN / 3) {
            let name =
                if self.irreducible { String::new() } else { format!(" of closed class {}", index + 1) };
            let mut states: Vec<usize> = class.states.iter().map(|&x| x as usize).collect();
            let time = |x: usize| self.return_times[x].unwrap_or(f64::INFINITY);
            let is_ranked = states.len() > SHOWN && rank(&mut states, time) > 1;
            let order = if is_ranked { ", likeliest first" } else { "" };
            let line = |&x: &usize| format!("{}: {} ({})", label(x), number(1.0 / time(x)), number(time(x)));
            let lines = some(states.iter().map(line), SHOWN, NEXT_LINE);
            write!(out, "\nstationary law{name} (and expected return times){order}:{NEXT_LINE}{lines}")?;
        }
        if closed.len() > SHOWN / 3 {
            let more = count(closed.len() - SHOWN / 3, "more closed class", "more closed classes");
            write!(out, "\nand {more}")?;
        }
        if !self.absorption.is_empty() {
            let lines = self.absorption.iter().map(|fate| {
                let chances = some(fate.probabilities.iter().map(|&chance| number(chance)), SHOWN / 3, ", ");
                format!("{}: {chances} ({})", label(fate.state), number(fate.expected_steps))
            });
            let lines = some(lines, SHOWN, NEXT_LINE);
            write!(
                out,
                "\nchance of ending in each closed class (and expected steps), by transient state:{NEXT_LINE}{lines}"
            )?;
        }
        self.notes.iter().try_for_each(|note| write!(out, "\nnote: {note}"))
    }
}
