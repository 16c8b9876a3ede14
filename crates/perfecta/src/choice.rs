//! Choosing the cheapest of some candidates without spending much on the choice.
//!
//! The candidates are methods, kernels or certificates. Each is asked with a budget, and may answer that it needs a
//! larger one. Costs and budgets are *nominal nanoseconds*: operation counts times constants that were fitted once, on
//! one core with 512-bit words. They never come from a clock, so a choice is the same on every machine.

use crate::error::Result;

/// A candidate that is asked again gets at least this many times its last budget, so it is asked few times.
const LEAST_GROWTH: f64 = 1.5;

/// What a candidate says. Reasons are in lower case, without a full stop.
#[derive(Clone, Debug)]
pub(crate) enum Answer<T> {
    Yes(T),
    /// It is made for such models, but cannot serve this one.
    No(String),
    /// It is made for another kind of model.
    NotApplicable(String),
    /// It cannot beat the best offer so far.
    Slower(String),
    /// Telling takes this budget. `so_far` is what it has found, if it has begun.
    Needs {
        budget: f64,
        so_far: Option<String>,
    },
}

impl<T> Answer<T> {
    /// The answer of a candidate that does not begin on less than this budget.
    pub fn needs(budget: f64) -> Self {
        Self::Needs { budget, so_far: None }
    }

    /// The answer of a candidate that has used up its budget, and would go on with this one.
    pub fn unfinished(budget: f64, so_far: impl Into<String>) -> Self {
        Self::Needs { budget, so_far: Some(so_far.into()) }
    }

    pub fn other_kind() -> Self {
        Self::NotApplicable("it is for another kind of model".into())
    }

    pub fn slower() -> Self {
        Self::Slower("another method is cheaper".into())
    }

    /// What follows from a yes.
    pub fn map<U>(self, conclude: impl FnOnce(T) -> U) -> Answer<U> {
        self.into_yes().map_or_else(|other| other, |fact| Answer::Yes(conclude(fact)))
    }

    /// Like [`Answer::map`], for a conclusion that need not be a yes.
    pub fn and_then<U>(self, conclude: impl FnOnce(T) -> Result<Answer<U>>) -> Result<Answer<U>> {
        self.into_yes().map_or_else(Ok, conclude)
    }

    /// The content of a yes, or else the same answer to another question.
    pub fn into_yes<U>(self) -> Result<T, Answer<U>> {
        match self {
            Self::Yes(fact) => Ok(fact),
            Self::No(reason) => Err(Answer::No(reason)),
            Self::NotApplicable(reason) => Err(Answer::NotApplicable(reason)),
            Self::Slower(reason) => Err(Answer::Slower(reason)),
            Self::Needs { budget, so_far } => Err(Answer::Needs { budget, so_far }),
        }
    }

    pub fn yes(&self) -> Option<&T> {
        if let Self::Yes(fact) = self { Some(fact) } else { None }
    }

    fn needed_budget(&self) -> Option<f64> {
        if let Self::Needs { budget, .. } = self { Some(*budget) } else { None }
    }

    /// Why a candidate that was tried has made no offer.
    pub fn failure(&self) -> Option<&str> {
        match self {
            Self::No(reason) | Self::Slower(reason) => Some(reason),
            Self::Needs { so_far, .. } => so_far.as_deref(),
            Self::Yes(_) | Self::NotApplicable(_) => None,
        }
    }
}

/// An offer that can be compared with others.
pub(crate) trait Costed {
    fn cost(&self) -> f64;
}

/// One question to one candidate.
pub(crate) struct Turn<'a, T> {
    pub candidate: usize,
    pub budget: f64,
    /// The cheapest offer so far.
    pub best: Option<&'a T>,
}

/// The latest answer of each candidate.
pub(crate) struct Chooser<T> {
    answers: Vec<Answer<T>>,
    winner: Option<usize>,
}

impl<T: Costed> Chooser<T> {
    pub fn new(candidates: usize) -> Self {
        Self { answers: (0..candidates).map(|_| Answer::needs(0.0)).collect(), winner: None }
    }

    /// The candidate with the cheapest offer. Of equal offers, the earliest wins.
    pub fn winner(&self) -> Option<usize> {
        self.winner
    }

    pub fn answers(&self) -> &[Answer<T>] {
        &self.answers
    }

    pub fn into_best(mut self) -> Option<T> {
        self.answers.swap_remove(self.winner?).into_yes::<T>().ok()
    }

    fn best(&self) -> Option<&T> {
        self.answers[self.winner?].yes()
    }

    /// Asks the candidate that needs least, with just that budget, until all the rest need more than is `allowed`
    /// beside the best offer. The first round has a budget of 0.
    pub fn run(
        &mut self,
        allowed: impl Fn(Option<&T>) -> f64,
        ask: impl FnMut(Turn<T>) -> Result<Answer<T>>,
    ) -> Result<()> {
        self.ask_in_turn(allowed, |needed, _| needed, ask)
    }

    fn ask_in_turn(
        &mut self,
        allowed: impl Fn(Option<&T>) -> f64,
        grant: impl Fn(f64, f64) -> f64,
        mut ask: impl FnMut(Turn<T>) -> Result<Answer<T>>,
    ) -> Result<()> {
        loop {
            let allowed = allowed(self.best());
            let Some((candidate, needed)) = self.least_need().filter(|&(_, needed)| needed <= allowed) else {
                return Ok(());
            };
            let granted = grant(needed, allowed);
            let mut answer = ask(Turn { candidate, budget: granted, best: self.best() })?;
            if let Answer::Needs { budget, .. } = &mut answer {
                // The last try gets all that is allowed, rather than being skipped for asking a little too much.
                if granted > 0.0 && 2.0 * granted <= allowed {
                    *budget = budget.min(allowed);
                }
                *budget = budget.max(1.0 + LEAST_GROWTH * granted);
            }
            if answer.yes().is_some_and(|offer| self.best().is_none_or(|best| offer.cost() < best.cost())) {
                self.winner = Some(candidate);
            }
            self.answers[candidate] = answer;
        }
    }

    fn least_need(&self) -> Option<(usize, f64)> {
        let needs = self.answers.iter().map(Answer::needed_budget).enumerate();
        let waiting = needs.filter_map(|(candidate, needed)| Some((candidate, needed?)));
        waiting.filter(|(_, needed)| needed.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl<T: Costed + Clone> Chooser<T> {
    /// One turn of a candidate that itself chooses among alternatives. Each that has not given its last word gets all
    /// that is `allowed`. Their answers become one.
    pub fn resume(
        &mut self,
        allowed: impl Fn(Option<&T>) -> f64,
        ask: impl FnMut(Turn<T>) -> Result<Answer<T>>,
    ) -> Result<Answer<T>> {
        for answer in &mut self.answers {
            if let Answer::Needs { budget, .. } = answer {
                *budget = 0.0;
            }
        }
        self.ask_in_turn(allowed, |_, allowed| allowed, ask)?;
        if let Some(best) = self.best() {
            return Ok(Answer::Yes(best.clone()));
        }
        let mut reasons: Vec<&str> = Vec::new();
        for reason in self.answers.iter().filter_map(Answer::failure) {
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        let so_far = (!reasons.is_empty()).then(|| reasons.join("; "));
        let has_failed = self.answers.iter().any(|answer| matches!(answer, Answer::No(_)));
        Ok(match (self.least_need(), so_far) {
            (Some((_, budget)), so_far) => Answer::Needs { budget, so_far },
            (None, Some(reasons)) if has_failed => Answer::No(reasons),
            (None, Some(reasons)) => Answer::Slower(reasons),
            (None, None) => Answer::other_kind(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Costed for f64 {
        fn cost(&self) -> f64 {
            *self
        }
    }

    /// Each candidate is the budget that it needs and the cost that it then offers.
    fn answer(candidates: &[(f64, f64)], turn: &Turn<f64>) -> Answer<f64> {
        let (needed, cost) = candidates[turn.candidate];
        if turn.budget < needed { Answer::needs(needed) } else { Answer::Yes(cost) }
    }

    #[test]
    fn the_least_need_goes_first_and_an_offer_limits_the_rest() {
        let candidates = [(50.0, 1.0), (10.0, 100.0), (20.0, 90.0)];
        let (mut chooser, mut asked) = (Chooser::new(3), Vec::new());
        let allowed = |best: Option<&f64>| best.map_or(1000.0, |cost| cost / 4.0);
        let ask = |turn: Turn<f64>| {
            asked.push((turn.candidate, turn.budget));
            Ok(answer(&candidates, &turn))
        };
        chooser.run(allowed, ask).unwrap();
        assert_eq!(asked, [(0, 0.0), (1, 0.0), (2, 0.0), (1, 10.0), (2, 20.0)]);
        assert_eq!(chooser.into_best(), Some(90.0));
    }

    #[test]
    fn resuming_asks_only_those_that_are_undecided() {
        let (mut chooser, mut asked) = (Chooser::new(2), Vec::new());
        let mut ask = |turn: Turn<f64>| {
            asked.push(turn.candidate);
            Ok(if turn.candidate == 0 {
                Answer::No("too wide".into())
            } else {
                answer(&[(0.0, 0.0), (30.0, 7.0)], &turn)
            })
        };
        let first = chooser.resume(|_| 10.0, &mut ask).unwrap();
        assert_eq!((first.needed_budget(), first.failure()), (Some(30.0), Some("too wide")));
        assert_eq!(chooser.resume(|_| 30.0, &mut ask).unwrap().yes(), Some(&7.0));
        assert_eq!(asked, [0, 1, 1]);
    }
}
