//! A system as a formula with weighted literals, whose solutions are the system's feasible states.
//!
//! A variable with two allowed values becomes one Boolean. One with more gets a Boolean for each, of which exactly one
//! is true. A zero becomes a clause. Any other entry that is not 1 gets a Boolean that is true exactly when a state
//! picks that entry, and that carries its weight.

use crate::inference::circuit::{Formula, Role};
use crate::model::{Bond, Factor, Interned, Site, System, Table};
use crate::real::Weight;
use crate::sat::Literal;

pub(super) struct Encoding {
    /// For each variable of the system: its allowed values, each with the literal that holds when it has that value.
    pub values: Vec<Vec<(u16, Literal)>>,
    /// For each literal of the formula.
    pub weights: Vec<Weight>,
    /// What multiplies the weight of every solution, beside the system's own constants.
    pub constants: Vec<Weight>,
}

/// Whether some term on several variables has a zero. It takes no pass over the graph.
pub(super) fn has_zeros(system: &System) -> bool {
    !system.bonds().items().iter().all(Bond::is_positive) || !system.factors().iter().all(Factor::is_positive)
}

/// About the most variables and literals that the formula has.
pub(super) fn size(system: &System) -> f64 {
    let per_site = |values: f64| if values > 2.0 { values * (values + 1.0) } else { 1.0 };
    let sites = system.sites().map(|site| per_site(site.support_size() as f64));
    let bonds = system.bonds().map(|bond| match bond {
        Bond::Equal(weight) => system.max_size() as f64 * if weight.is_zero() { 2.0 } else { 8.0 },
        Bond::Product { spins, .. } => 8.0 * spins.len().pow(2) as f64,
        Bond::Table { entries, .. } => table_size(entries, 2),
    });
    let factors = system.factors().iter().map(|factor| match &factor.table {
        Table::Dense(entries) => table_size(entries, factor.scope.len()),
        Table::Clause(forbidden) => forbidden.len() as f64,
        Table::Hidden(hidden) => (hidden.variables() + hidden.clauses().literals().len()) as f64,
    });
    let total = |sizes: &Interned<f64>| {
        sizes.common().map_or_else(|| sizes.iter().sum(), |size| size * sizes.len() as f64)
    };
    total(&sites) + total(&bonds) + factors.sum::<f64>()
}

fn table_size(entries: &[Weight], arity: usize) -> f64 {
    let literals = |entry: &Weight| if entry.is_zero() { arity } else { 3 * arity + 2 };
    entries.iter().filter(|entry| !entry.is_one()).map(literals).sum::<usize>() as f64
}

/// The formula of a system. With `keeps_all`, the circuit will hold each of the system's variables.
pub(super) fn encode(system: &System, keeps_all: bool) -> (Formula, Encoding) {
    let encoding = Encoding { values: Vec::new(), weights: Vec::new(), constants: Vec::new() };
    let mut encoder = Encoder { formula: Formula::default(), encoding };
    system.sites().iter().for_each(|site| encoder.add_site(site, keeps_all));
    for ((u, v), bond) in system.graph().edges().zip(system.bonds().iter()) {
        if let Bond::Equal(weight) = bond {
            encoder.add_equality(u, v, weight);
        } else {
            encoder.add_table(&[u as u32, v as u32], |values| bond.weight(values[0], values[1]));
        }
    }
    system.factors().iter().for_each(|factor| encoder.add_factor(system, factor));
    (encoder.formula, encoder.encoding)
}

struct Encoder {
    formula: Formula,
    encoding: Encoding,
}

impl Encoder {
    /// A new variable with the weights of its two values. Returns its positive literal.
    fn add_boolean(&mut self, role: Role, weights: [Weight; 2]) -> Literal {
        self.formula.roles.push(if weights.iter().all(Weight::is_one) { role } else { Role::Kept });
        self.encoding.weights.extend(weights);
        Literal::new(self.formula.variables() - 1, true)
    }

    fn add_site(&mut self, site: &Site, is_kept: bool) {
        let role = if is_kept { Role::Kept } else { Role::Plain };
        let allowed: Vec<u16> = site.support().collect();
        let literals = if let [low, high] = *allowed {
            let mut weights = [site.weight(low), site.weight(high)];
            // Only a variable without weights can be left to a definition.
            if weights[0] == weights[1] && !weights[0].is_one() {
                let [common, _] = std::mem::replace(&mut weights, [Weight::ONE; 2]);
                self.encoding.constants.push(common);
            }
            let literal = self.add_boolean(role, weights);
            vec![!literal, literal]
        } else {
            let literals: Vec<Literal> = allowed
                .iter()
                .map(|&value| self.add_boolean(role, [Weight::ONE, site.weight(value)]))
                .collect();
            self.formula.clauses.push(literals.iter().copied());
            for (place, &later) in literals.iter().enumerate() {
                literals[..place].iter().for_each(|&earlier| self.formula.clauses.push([!earlier, !later]));
            }
            literals
        };
        self.encoding.values.push(allowed.into_iter().zip(literals).collect());
    }

    /// Gives a weight to the solutions in which all the literals hold.
    fn add_entry(&mut self, literals: &[Literal], weight: &Weight) {
        let negations = literals.iter().map(|&literal| !literal);
        if weight.is_zero() {
            self.formula.clauses.push(negations);
        } else if !weight.is_one() {
            let is_picked = self.add_boolean(Role::Kept, [Weight::ONE, weight.clone()]);
            self.formula.clauses.push(negations.chain([is_picked]));
            literals.iter().for_each(|&literal| self.formula.clauses.push([literal, !is_picked]));
        }
    }

    fn add_equality(&mut self, u: usize, v: usize, weight: &Weight) {
        for place in 0..self.encoding.values[u].len() {
            let (value, own) = self.encoding.values[u][place];
            if let Some(other) = self.encoding.literal(v, value) {
                self.add_entry(&[own, other], weight);
            }
        }
    }

    fn add_table(&mut self, scope: &[u32], weight: impl Fn(&[u16]) -> Weight) {
        let choices: Vec<Vec<(u16, Literal)>> =
            scope.iter().map(|&v| self.encoding.values[v as usize].clone()).collect();
        let entry = |mut index: usize| {
            let pick = |choice: &Vec<(u16, Literal)>| {
                let picked = choice[index % choice.len()];
                index /= choice.len();
                picked
            };
            let (values, literals): (Vec<u16>, Vec<Literal>) = choices.iter().map(pick).unzip();
            (literals, weight(&values))
        };
        let entries = (0..choices.iter().map(Vec::len).product()).map(entry);
        // A table with one positive weight only says what is allowed.
        let mut positive = entries.clone().map(|(_, weight)| weight).filter(|weight| !weight.is_zero());
        let common = positive.next().filter(|first| positive.all(|weight| weight == *first));
        for (literals, weight) in entries.filter(|(_, weight)| common.is_none() || weight.is_zero()) {
            self.add_entry(&literals, &weight);
        }
        self.encoding.constants.extend(common.filter(|weight| !weight.is_one()));
    }

    fn add_factor(&mut self, system: &System, factor: &Factor) {
        match &factor.table {
            Table::Dense(_) => self.add_table(&factor.scope, |values| {
                let value = |v: usize| values[factor.scope.iter().take_while(|&&u| u as usize != v).count()];
                factor.weight(|v| system.size(v), value)
            }),
            Table::Clause(forbidden) => {
                let literal = |(&v, &value): (&u32, &u16)| self.encoding.literal(v as usize, value);
                if let Some(literals) =
                    factor.scope.iter().zip(forbidden).map(literal).collect::<Option<Vec<_>>>()
                {
                    self.add_entry(&literals, &Weight::ZERO);
                }
            }
            Table::Hidden(hidden) => {
                // Both values of a variable of such a scope are allowed, so it is one Boolean of the same sign.
                let mut names: Vec<usize> =
                    factor.scope.iter().map(|&v| self.encoding.values[v as usize][1].1.variable()).collect();
                names.resize_with(hidden.variables(), || {
                    self.add_boolean(Role::Hidden, [Weight::ONE; 2]).variable()
                });
                for clause in hidden.clauses().iter() {
                    self.formula.clauses.push(clause.iter().map(|literal| literal.renamed(|v| names[v])));
                }
            }
        }
    }
}

impl Encoding {
    /// The literal that holds when a variable has a value, if that value is allowed.
    fn literal(&self, v: usize, value: u16) -> Option<Literal> {
        let values = &self.values[v];
        values.binary_search_by_key(&value, |entry| entry.0).ok().map(|place| values[place].1)
    }
}
