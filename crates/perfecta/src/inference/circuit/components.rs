//! Splitting what is left of a formula into components, and naming each by a key.

use std::ops::Range;

use super::formula::Formula;
use crate::sat::{Clauses, FALSE, Literal, Solver, TRUE};

/// Unassigned variables that the unsatisfied clauses connect. Its lists lie on the stacks of [`Components`].
#[derive(Clone, Debug)]
pub(super) struct Component {
    variables: Range<usize>,
    clauses: Range<usize>,
}

/// The components along the search's path, and those that wait their turn.
pub(super) struct Components {
    /// The clauses of three literals or more.
    pub long: Clauses,
    /// For each variable, the later ones with which it shares a clause of two.
    partners: Vec<Vec<u32>>,
    /// Ascending within each component.
    variables: Vec<u32>,
    /// Twice the number of each unsatisfied long clause, plus one if it has lost a literal. Ascending likewise.
    clauses: Vec<u32>,
    /// A forest on the variables of the component that is being split, in which a parent precedes its child.
    parents: Vec<u32>,
    /// The unsatisfied clauses that held each variable when its component was made.
    frequencies: Vec<u32>,
    open_variables: Vec<u32>,
    /// Each with one of its unassigned variables.
    open_clauses: Vec<(u32, u32)>,
    groups: Vec<Group>,
}

/// A component while it is being laid out.
#[derive(Clone, Copy, Default)]
struct Group {
    variables: usize,
    clauses: usize,
    counts: bool,
}

impl Components {
    /// The stacks, with the whole formula on them.
    pub fn new(formula: &Formula) -> (Self, Component) {
        let count = formula.variables();
        let long: Clauses = formula
            .clauses
            .iter()
            .filter(|clause| clause.len() > 2)
            .map(|clause| clause.iter().copied())
            .collect();
        let mut partners = vec![Vec::new(); count];
        for clause in formula.clauses.iter() {
            if let [a, b] = *clause {
                partners[a.min(b).variable()].push(a.max(b).variable() as u32);
            }
        }
        let whole = Component { variables: 0..count, clauses: 0..long.len() };
        let components = Self {
            partners,
            variables: (0..count as u32).collect(),
            clauses: (0..long.len() as u32).map(|index| 2 * index).collect(),
            long,
            parents: vec![0; count],
            frequencies: vec![0; count],
            open_variables: Vec::new(),
            open_clauses: Vec::new(),
            groups: Vec::new(),
        };
        (components, whole)
    }

    pub fn variables(&self, component: &Component) -> &[u32] {
        &self.variables[component.variables.clone()]
    }

    pub fn frequency(&self, variable: usize) -> u32 {
        self.frequencies[variable]
    }

    pub fn bytes(&self) -> usize {
        4 * (self.variables.len() + self.clauses.len())
    }

    /// Takes a component, and all that were made after it, off the stacks.
    pub fn release(&mut self, component: &Component) {
        self.variables.truncate(component.variables.start);
        self.clauses.truncate(component.clauses.start);
    }

    /// Takes all components that were made after this one off the stacks.
    pub fn release_after(&mut self, component: &Component) {
        self.variables.truncate(component.variables.end);
        self.clauses.truncate(component.clauses.end);
    }

    /// Appends bytes that determine the component's clauses: its variables, and the clauses that have lost a literal.
    /// Its other clauses are all those that lie wholly within its variables.
    pub fn write_key(&self, component: &Component, key: &mut Vec<u8>) {
        write_ascending(self.variables(component).iter().copied(), key);
        key.push(0);
        let shortened = self.clauses[component.clauses.clone()].iter().filter(|&&entry| entry & 1 == 1);
        write_ascending(shortened.map(|entry| entry >> 1), key);
    }

    /// Appends to `found` the components into which `whole` falls under the solver's trail, apart from those in which
    /// no variable counts.
    pub fn split(
        &mut self,
        whole: &Component,
        formula: &Formula,
        solver: &mut Solver,
        found: &mut Vec<Component>,
    ) {
        solver.work += self.connect(whole, solver.states());
        self.groups.clear();
        // From here on, `parents` holds each variable's group.
        for &v in &self.open_variables {
            let v = v as usize;
            let parent = self.parents[v] as usize;
            if parent == v {
                self.parents[v] = self.groups.len() as u32;
                self.groups.push(Group::default());
            } else {
                self.parents[v] = self.parents[parent];
            }
            let group = &mut self.groups[self.parents[v] as usize];
            group.variables += 1;
            group.counts |= formula.counts(v);
        }
        for &(_, v) in &self.open_clauses {
            self.groups[self.parents[v as usize] as usize].clauses += 1;
        }
        // Each group's sizes turn into the places at which its next variable and clause go.
        let mut end = Group { variables: self.variables.len(), clauses: self.clauses.len(), counts: true };
        for group in self.groups.iter_mut().filter(|group| group.counts) {
            let start = end;
            end.variables += group.variables;
            end.clauses += group.clauses;
            found.push(Component {
                variables: start.variables..end.variables,
                clauses: start.clauses..end.clauses,
            });
            *group = start;
        }
        self.variables.resize(end.variables, 0);
        self.clauses.resize(end.clauses, 0);
        for &v in &self.open_variables {
            let group = &mut self.groups[self.parents[v as usize] as usize];
            if group.counts {
                self.variables[group.variables] = v;
                group.variables += 1;
            }
        }
        for &(entry, v) in &self.open_clauses {
            let group = &mut self.groups[self.parents[v as usize] as usize];
            if group.counts {
                self.clauses[group.clauses] = entry;
                group.clauses += 1;
            }
        }
    }

    /// Lists the unassigned variables and the unsatisfied clauses, and builds the forest. Returns the work.
    fn connect(&mut self, whole: &Component, states: &[u8]) -> u64 {
        let Self { parents, frequencies, open_variables, open_clauses, .. } = self;
        let is_open = |v: &u32| states[Literal::new(*v as usize, true).index()] == 0;
        open_variables.clear();
        open_variables.extend(self.variables[whole.variables.clone()].iter().copied().filter(is_open));
        for &v in open_variables.iter() {
            parents[v as usize] = v;
            frequencies[v as usize] = 0;
        }
        let mut looked_at = 0;
        let mut joined = 0;
        for &v in open_variables.iter() {
            looked_at += self.partners[v as usize].len();
            let mut root = v;
            for u in self.partners[v as usize].iter().copied().filter(is_open) {
                root = join(parents, root, u);
                frequencies[u as usize] += 1;
                frequencies[v as usize] += 1;
                joined += 1;
            }
        }
        open_clauses.clear();
        for &entry in &self.clauses[whole.clauses.clone()] {
            let clause = self.long.get(entry as usize >> 1);
            looked_at += 4 + clause.len();
            let seen = clause.iter().fold(0, |seen, literal| seen | states[literal.index()]);
            if seen & TRUE == 0 {
                let mut open = clause
                    .iter()
                    .filter(|literal| states[literal.index()] == 0)
                    .map(|literal| literal.variable() as u32);
                let first = open.next().expect("propagation leaves no clause false");
                frequencies[first as usize] += 1;
                let root = open.fold(first, |root, v| {
                    frequencies[v as usize] += 1;
                    join(parents, root, v)
                });
                joined += 2 + clause.len();
                open_clauses.push((entry | u32::from(seen == FALSE), root));
            }
        }
        (100 + 16 * whole.variables.len() + looked_at + 3 * joined) as u64
    }
}

/// Merges the trees of two variables, and returns the root.
#[inline]
fn join(parents: &mut [u32], a: u32, b: u32) -> u32 {
    let [a, b] = [a, b].map(|v| {
        let mut root = parents[v as usize];
        while parents[root as usize] != root {
            parents[root as usize] = parents[parents[root as usize] as usize];
            root = parents[root as usize];
        }
        parents[v as usize] = root;
        root
    });
    parents[a.max(b) as usize] = a.min(b);
    a.min(b)
}

/// Writes the gaps between ascending numbers, seven bits to a byte. No gap's code starts with a zero byte.
#[inline]
fn write_ascending(numbers: impl Iterator<Item = u32>, key: &mut Vec<u8>) {
    let mut last = u32::MAX;
    for number in numbers {
        let mut gap = number.wrapping_sub(std::mem::replace(&mut last, number));
        while gap >= 0x80 {
            key.push(gap as u8 | 0x80);
            gap >>= 7;
        }
        key.push(gap as u8);
    }
}
