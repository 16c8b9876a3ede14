//! Listing the feasible states of a system that is too wide for elimination but has few of them.

use crate::control::Control;
use crate::error::{Error, Result};
use crate::inference::Beliefs;
use crate::model::{Block, Bond, System};
use crate::real::Weight;

/// The most states, and the most values of all of them, that are listed.
const MOST_STATES: (usize, usize) = (1 << 16, 1 << 23);
/// The most weights that a search looks at, at effort 1.
const LONGEST_SEARCH: f64 = 3e7;

/// Backtracking with forward checking, which takes the variable with the fewest values left first.
struct Search<'a> {
    system: &'a System,
    state: Vec<Option<u16>>,
    /// The values that agree with the variables set so far.
    domains: Vec<Vec<u16>>,
    /// The values that have been struck, to be put back.
    trail: Vec<(usize, u16)>,
    work: usize,
}

impl Search<'_> {
    /// Sets a variable and strikes what that rules out. Returns whether every variable has a value left.
    fn set(&mut self, v: usize, value: u16) -> bool {
        let Self { system, state, domains, trail, work } = self;
        state[v] = Some(value);
        let mut strike = |u: usize, is_zero: &dyn Fn(u16) -> bool| {
            *work += domains[u].len();
            trail.extend(domains[u].extract_if(.., |other| is_zero(*other)).map(|other| (u, other)));
            !domains[u].is_empty()
        };
        let mut open = system.links(v).filter(|link| state[link.neighbor].is_none());
        open.all(|link| strike(link.neighbor, &|other| link.weight(value, other).is_zero()))
            && system.factors_at(v).iter().map(|&index| &system.factors()[index as usize]).all(|factor| {
                let mut open = factor.scope.iter().filter(|&&u| state[u as usize].is_none());
                let (Some(&last), None) = (open.next(), open.next()) else { return true };
                let weight = |other| factor.weight(|u| system.size(u), |u| state[u].unwrap_or(other));
                strike(last as usize, &|other| weight(other).is_zero())
            })
    }
}

/// The feasible states with their weights.
pub(super) struct Listing {
    /// A row for each state.
    states: Block,
    pub weights: Vec<Weight>,
}

impl Listing {
    /// Lists the states, unless they are too many or too hard to find. It is an error if there is none.
    pub fn of(system: &System, effort: f64, control: &Control) -> Result<Option<Self>> {
        let is_constrained = !system.bonds().items().iter().all(Bond::is_positive)
            || system.factors().iter().any(|factor| !factor.is_positive());
        let (count, budget) = (system.len(), (effort * LONGEST_SEARCH) as usize);
        if !is_constrained || count * count.max(system.max_size()) > budget {
            return Ok(None);
        }
        let domains = system.sites().iter().map(|site| site.support().collect()).collect();
        let mut search = Search { system, state: vec![None; count], domains, trail: Vec::new(), work: 0 };
        // Each level holds a variable, its values yet to try, and the length of the trail before it.
        let (mut levels, mut found) = (Vec::<(usize, Vec<u16>, usize)>::new(), Vec::<u16>::new());
        'search: loop {
            control.check()?;
            let open = (0..count).filter(|&v| search.state[v].is_none());
            match open.min_by_key(|&v| search.domains[v].len()) {
                Some(v) => levels.push((v, search.domains[v].clone(), search.trail.len())),
                None => found.extend(search.state.iter().flatten()),
            }
            search.work += count / 4;
            if search.work > budget || found.len() > MOST_STATES.1.min(MOST_STATES.0 * count) {
                return Ok(None);
            }
            while let Some((v, values, mark)) = levels.last_mut() {
                search.trail.drain(*mark..).for_each(|(u, value)| search.domains[u].push(value));
                search.state[*v] = None;
                search.work += system.graph().degree(*v) + system.factors_at(*v).len();
                match values.pop() {
                    Some(value) if search.set(*v, value) => continue 'search,
                    Some(_) => {}
                    None => drop(levels.pop()),
                }
            }
            break;
        }
        if found.is_empty() {
            return Err(Error::Infeasible(
                "a search of all states shows that the constraints contradict each other".into(),
            ));
        }
        let mut states = Block::new(count, found.len() / count);
        let weigh = |(row, state): (usize, &[u16])| {
            states.set_row(row, state.iter().copied());
            control.check().map(|()| system.weight(state))
        };
        let weights = found.chunks(count).enumerate().map(weigh).collect::<Result<_>>()?;
        Ok(Some(Self { states, weights }))
    }

    /// The laws of the variables, and of some pairs of them.
    pub fn beliefs(&self, system: &System, pairs: &[[usize; 2]]) -> Beliefs {
        let chances = self.law().1;
        let law = |variables: &[usize]| {
            let mut law = vec![0.0; variables.iter().map(|&v| system.size(v)).product()];
            for (row, chance) in chances.iter().enumerate() {
                let further =
                    |cell: usize, &v: &usize| cell * system.size(v) + self.states.column(v)[row] as usize;
                law[variables.iter().fold(0, further)] += chance;
            }
            law
        };
        Beliefs {
            singles: (0..system.len()).map(|v| law(&[v])).collect(),
            pairs: pairs.iter().map(|pair| law(pair)).collect(),
        }
    }

    /// The logarithm of the total weight, and the chance of each state.
    pub fn law(&self) -> (f64, Vec<f64>) {
        let logs: Vec<f64> = self.weights.iter().map(Weight::ln).collect();
        let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let scaled = logs.iter().map(|log| crate::real::exp(log - top));
        let total: f64 = scaled.clone().sum();
        (top + crate::real::ln(total), scaled.map(|weight| weight / total).collect())
    }
}
