//! A set of clauses that keeps itself free of units, and of clauses that others subsume or shorten.

use crate::sat::{Clauses, Literal};

/// A clause is not used on others if each of its variables lies in more clauses than this.
const MOST_COMPARED: usize = 500;

/// Clauses by number, with the clauses of each literal. Every change keeps the solutions as they are.
pub(super) struct ClauseSet {
    /// Each ascending. One that has been removed is empty.
    clauses: Vec<Vec<Literal>>,
    /// A bit for each variable of a clause, modulo 64.
    signatures: Vec<u64>,
    /// These may still list removed clauses.
    occurrences: Vec<Vec<u32>>,
    /// The clauses that have not yet been used on the others.
    pending: Vec<u32>,
    /// The variables whose clauses have changed.
    pub touched: Vec<bool>,
    has_empty_clause: bool,
    pub work: u64,
}

fn signature(clause: &[Literal]) -> u64 {
    clause.iter().fold(0, |bits, literal| bits | 1 << (literal.variable() % 64))
}

impl ClauseSet {
    pub fn new(variables: usize, clauses: &Clauses) -> Self {
        let mut set = Self {
            clauses: Vec::new(),
            signatures: Vec::new(),
            occurrences: vec![Vec::new(); 2 * variables],
            pending: Vec::new(),
            touched: vec![true; variables],
            has_empty_clause: false,
            work: 0,
        };
        for clause in clauses.iter() {
            let mut clause = clause.to_vec();
            clause.sort_unstable();
            set.add(clause);
        }
        set.pending.sort_by_key(|&number| std::cmp::Reverse(set.clauses[number as usize].len()));
        set
    }

    pub fn get(&self, number: u32) -> &[Literal] {
        &self.clauses[number as usize]
    }

    /// At least the number of clauses that hold a literal.
    pub fn frequency(&self, literal: Literal) -> usize {
        self.occurrences[literal.index()].len()
    }

    /// The clauses that hold a literal.
    pub fn holding(&mut self, literal: Literal) -> &[u32] {
        let numbers = &mut self.occurrences[literal.index()];
        self.work += 20 + 4 * numbers.len() as u64;
        numbers.retain(|&number| !self.clauses[number as usize].is_empty());
        numbers
    }

    /// Adds an ascending clause.
    pub fn add(&mut self, clause: Vec<Literal>) {
        let number = self.clauses.len() as u32;
        self.work += 120 + 40 * clause.len() as u64;
        self.has_empty_clause |= clause.is_empty();
        clause.iter().for_each(|literal| self.occurrences[literal.index()].push(number));
        self.signatures.push(signature(&clause));
        self.clauses.push(clause);
        self.pending.push(number);
    }

    pub fn remove(&mut self, number: u32) -> Vec<Literal> {
        let clause = std::mem::take(&mut self.clauses[number as usize]);
        self.signatures[number as usize] = 0;
        clause.iter().for_each(|literal| self.touched[literal.variable()] = true);
        clause
    }

    /// Uses each new clause on the others, until the work reaches `limit`. For a unit, that is propagation.
    pub fn reduce(&mut self, limit: u64) {
        while self.work < limit
            && !self.has_empty_clause
            && let Some(number) = self.pending.pop()
        {
            let frequency = |literal: &Literal| self.frequency(*literal) + self.frequency(!*literal);
            let Some(rarest) = self.get(number).iter().copied().min_by_key(frequency) else { continue };
            if frequency(&rarest) > MOST_COMPARED && self.get(number).len() > 1 {
                continue;
            }
            let own = self.signatures[number as usize];
            for literal in [rarest, !rarest] {
                for place in 0..self.holding(literal).len() {
                    let other = self.occurrences[literal.index()][place];
                    if own & !self.signatures[other as usize] == 0 && other != number {
                        self.use_on(number, other);
                    }
                }
            }
        }
    }

    /// Removes `other` if it holds all of the clause. If it holds all but one literal, and the negation of that, it
    /// loses that negation.
    fn use_on(&mut self, number: u32, other: u32) {
        self.work += 30 + 4 * self.get(other).len() as u64;
        let mut rest = self.get(other).iter();
        let mut negated = None;
        for literal in self.get(number) {
            match rest.find(|found| found.variable() >= literal.variable()) {
                Some(found) if found == literal => {}
                Some(&found) if found == !*literal && negated.is_none() => negated = Some(found),
                _ => return,
            }
        }
        let mut clause = self.remove(other);
        if let Some(negated) = negated {
            clause.retain(|&literal| literal != negated);
            self.add(clause);
        }
    }

    pub fn to_clauses(&self) -> Clauses {
        if self.has_empty_clause {
            return [[]].into_iter().collect();
        }
        self.clauses.iter().filter(|clause| !clause.is_empty()).map(|clause| clause.iter().copied()).collect()
    }
}
