//! Boolean formulas, with parity constraints, literal weights and a sampling set.

use std::sync::Arc;

use super::parity::{Parity, reduce_rows};
use super::{Factor, FactorGraph, Hidden, Model, Table};
use crate::error::{Result, check_weight, require};
use crate::graph::Labels;
use crate::limits::{check_graph_size, check_memory};
use crate::sat::{Clauses, Literal};

/// Collects a formula in conjunctive normal form. As in DIMACS, variables count from 1 and a literal is a variable's
/// number, negative for its negation. A variable's label is its number, and its values are 0 and 1.
///
/// ```
/// use perfecta::Cnf;
/// use perfecta::estimate::{Accuracy, Estimator};
///
/// let mut formula = Cnf::new(3)?;
/// formula.add_clause(&[1, 3])?;
/// formula.add_to_sampling_set(1)?;
/// formula.add_to_sampling_set(2)?;
/// let count = Estimator::new(1).count(&formula.build()?, Accuracy::COUNT, |_| {})?;
/// assert_eq!(count.count.as_deref(), Some("4"));
/// # Ok::<(), perfecta::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cnf {
    declared: usize,
    /// The hidden variables that link parity constraints come after the declared ones.
    variables: usize,
    clauses: Clauses,
    long_parities: Vec<Parity>,
    weights: Vec<(usize, [f64; 2])>,
    sampling_set: Vec<usize>,
    names: Vec<(String, usize)>,
}

impl Cnf {
    /// A formula that every assignment of this many variables satisfies.
    pub fn new(variables: usize) -> Result<Self> {
        check_graph_size(variables as u128, 0)?;
        Ok(Self {
            declared: variables,
            variables,
            clauses: Clauses::default(),
            long_parities: Vec::new(),
            weights: Vec::new(),
            sampling_set: Vec::new(),
            names: Vec::new(),
        })
    }

    fn index(&self, variable: usize) -> Result<usize> {
        let declared = self.declared;
        require!(
            (1..=declared).contains(&variable),
            "there is no variable {variable} among the {declared} declared"
        );
        Ok(variable - 1)
    }

    /// The literals in ascending order.
    fn sorted(&self, literals: &[i32]) -> Result<Vec<Literal>> {
        let convert =
            |&literal: &i32| Ok(Literal::new(self.index(literal.unsigned_abs() as usize)?, literal > 0));
        let mut literals = literals.iter().map(convert).collect::<Result<Vec<_>>>()?;
        literals.sort_unstable();
        Ok(literals)
    }

    /// Requires at least one of the literals to hold.
    pub fn add_clause(&mut self, literals: &[i32]) -> Result<()> {
        let mut clause = self.sorted(literals)?;
        clause.dedup();
        if clause.windows(2).all(|pair| pair[0] != !pair[1]) {
            self.clauses.push(clause);
        }
        Ok(())
    }

    /// Requires an odd number of the literals to hold.
    pub fn add_xor(&mut self, literals: &[i32]) -> Result<()> {
        let literals = self.sorted(literals)?;
        let is_odd = literals.iter().filter(|literal| !literal.value()).count().is_multiple_of(2);
        let parity = Parity::new(literals.iter().map(|literal| literal.variable()).collect(), is_odd);
        if parity.is_long() {
            self.long_parities.push(parity);
        } else {
            parity.write(&mut self.clauses, &mut self.variables);
        }
        Ok(())
    }

    /// Turns the long parity constraints into clauses.
    fn write_long_parities(&mut self) -> Result<()> {
        if self.long_parities.is_empty() {
            return Ok(());
        }
        let mut is_loose = vec![true; self.variables];
        self.clauses.literals().iter().for_each(|literal| is_loose[literal.variable()] = false);
        self.weights.iter().for_each(|&(v, weights)| is_loose[v] &= weights[0] == weights[1]);
        reduce_rows(&mut self.long_parities, |v| is_loose[v]);
        for parity in self.long_parities.drain(..) {
            check_graph_size((self.variables + parity.len()) as u128, 0)?;
            parity.write(&mut self.clauses, &mut self.variables);
        }
        Ok(())
    }

    /// Multiplies the weight of each solution by one of two numbers, as the variable is false or true.
    pub fn add_weights(&mut self, variable: usize, when_false: f64, when_true: f64) -> Result<()> {
        check_weight("a weight", when_false)?;
        check_weight("a weight", when_true)?;
        self.weights.push((self.index(variable)?, [when_false, when_true]));
        Ok(())
    }

    /// Adds a variable to the sampling set. If there is such a set, the model has only its variables, and its states
    /// are their assignments that extend to a solution.
    pub fn add_to_sampling_set(&mut self, variable: usize) -> Result<()> {
        self.sampling_set.push(self.index(variable)?);
        Ok(())
    }

    /// Lets a variable also be found by a name, unless another has that name too.
    pub fn add_name(&mut self, variable: usize, name: &str) -> Result<()> {
        self.names.push((name.into(), self.index(variable)?));
        Ok(())
    }

    /// The model.
    pub fn build(mut self) -> Result<Model> {
        self.write_long_parities()?;
        let size =
            self.variables + self.clauses.len() + self.clauses.literals().len() + 4 * self.weights.len();
        check_memory(32 * size, || "the formula".into())?;
        let mut shown = self.sampling_set;
        shown.sort_unstable();
        shown.dedup();
        if shown.is_empty() {
            shown.extend(0..self.declared);
        }
        let mut columns = vec![None; self.variables];
        shown.iter().enumerate().for_each(|(column, &v)| columns[v] = Some(column));
        let labels = match shown.last() {
            Some(&last) if last >= shown.len() => {
                Labels::named(shown.iter().map(|v| (v + 1).to_string()).collect())?
            }
            _ => Labels::numbered(1, shown.len()),
        };
        let labels = labels.with_aliases(self.names.into_iter().map(|(name, v)| (name, columns[v])));
        let mut graph = FactorGraph::new(labels, &vec![2; shown.len()])?;
        let mut hidden = Clauses::default();
        for clause in self.clauses.iter() {
            let in_columns = |literal: &Literal| Some((columns[literal.variable()]?, literal.value()));
            match clause.iter().map(in_columns).collect::<Option<Vec<_>>>() {
                Some(literals) => graph.add_clause(&literals)?,
                None => hidden.push(clause.iter().copied()),
            }
        }
        for (v, weights) in self.weights {
            require!(
                columns[v].is_some() || weights[0] == weights[1] && weights[0] > 0.0,
                "variable {} has weights, but is not in the sampling set",
                v + 1
            );
            columns[v].map(|column| graph.add_table(&[column], &weights)).transpose()?;
        }
        graph.factors.extend((hidden.len() > 0).then(|| hidden_factor(&hidden, &columns, shown[0])));
        graph.build()
    }
}

/// One factor for all the clauses that hold a variable without a column.
fn hidden_factor(clauses: &Clauses, columns: &[Option<usize>], first_shown: usize) -> Factor {
    let mut used: Vec<usize> = clauses.literals().iter().map(|literal| literal.variable()).collect();
    // The clauses must have a solution even if they hold no column, and a factor needs a variable to belong to a part.
    if used.iter().all(|&v| columns[v].is_none()) {
        used.push(first_shown);
    }
    used.sort_unstable_by_key(|&v| (columns[v].is_none(), v));
    used.dedup();
    let mut places = vec![0; columns.len()];
    used.iter().enumerate().for_each(|(place, &v)| places[v] = place);
    Factor {
        scope: used.iter().map_while(|&v| columns[v]).map(|column| column as u32).collect(),
        table: Table::Hidden(Arc::new(Hidden::new(used.len(), clauses.renamed(|v| places[v])))),
    }
}
