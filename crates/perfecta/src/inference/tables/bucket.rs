//! The product of the terms and messages that meet at one step.

use super::convert::Converter;
use super::schedule::Schedule;
use crate::inference::number::{Number, Span, TERM_ROUNDINGS};
use crate::inference::tiling::{Cursor, Pattern, Tiling, held};
use crate::model::{Factor, Table};
use crate::real::Weight;

/// Where the entries of a table are.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Terms,
    Messages,
    /// Nowhere: the entry with this index is 0 and the others are 1.
    Clause(usize),
}

/// The workspace of one step at a time.
pub(crate) struct Bucket<N> {
    pub tiling: Tiling,
    /// The product at the current tile, value by value.
    pub weights: Vec<N>,
    /// Bounds on every partial product.
    pub span: Span,
    /// The roundings that an entry of the message goes through at this step.
    pub roundings: f64,
    /// The product of the tables that are the same at every tile.
    fixed: Vec<N>,
    moving: Vec<(Cursor, Source)>,
    terms: Vec<N>,
    converter: Converter<N>,
    zero: N,
    one: N,
    /// The allowed values of this step's variable, and of one other.
    own: Vec<u16>,
    other: Vec<u16>,
}

impl<N: Number> Bucket<N> {
    pub fn new(precision: usize) -> Self {
        Self {
            tiling: Tiling::default(),
            weights: Vec::new(),
            span: Span::ONE,
            roundings: 0.0,
            fixed: Vec::new(),
            moving: Vec::new(),
            terms: Vec::new(),
            converter: Converter::new(precision),
            zero: N::of(&Weight::ZERO, precision),
            one: N::of(&Weight::ONE, precision),
            own: Vec::new(),
            other: Vec::new(),
        }
    }

    /// Starts a step with the terms whose first variable it sums out.
    #[inline(always)]
    pub fn open(&mut self, schedule: &Schedule, step: usize) {
        let (system, tree) = (schedule.system, schedule.tree);
        let (v, scope) = (tree.variable(step), tree.scope(step));
        schedule.allowed(step, &mut self.own);
        self.tiling.reset(self.own.len(), scope.iter().map(|&later| schedule.size(later as usize)));
        self.moving.clear();
        self.terms.clear();
        self.terms.extend(self.own.iter().map(|&a| self.converter.weight(system.sites()[v].weight(a))));
        (self.span, self.roundings) = (N::span(&self.terms), TERM_ROUNDINGS + self.own.len() as f64);
        self.fixed.clear();
        for weight in self.terms.drain(..) {
            self.fixed.resize(self.fixed.len() + self.tiling.tile, weight);
        }
        self.weights.resize(self.fixed.len(), self.zero.clone());
        for link in system.links(v) {
            let later = tree.step(link.neighbor);
            if later < step {
                continue;
            }
            let start = self.terms.len();
            schedule.allowed(later, &mut self.other);
            let complete = self.own.len() * self.other.len() == system.size(v) * system.size(link.neighbor);
            self.converter.bond(link, [&self.own, &self.other], complete, &mut self.terms);
            self.add_term(start, held(scope, &[later as u32]), Source::Terms);
        }
        for &index in system.factors_at(v) {
            let start = self.terms.len();
            if let Some((held, source)) = self.tabulate(schedule, step, &system.factors()[index as usize]) {
                self.add_term(start, held, source);
            }
        }
    }

    /// Lays out a factor that belongs to this step, unless it is 1 at all allowed values.
    fn tabulate(&mut self, schedule: &Schedule, step: usize, factor: &Factor) -> Option<(u64, Source)> {
        let step_of = |slot: usize| schedule.tree.step(factor.scope[slot] as usize);
        if (0..factor.scope.len()).any(|slot| step_of(slot) < step) {
            return None;
        }
        let mut slots: Vec<usize> = (0..factor.scope.len()).collect();
        slots.sort_unstable_by_key(|&slot| step_of(slot));
        let later: Vec<u32> = slots[1..].iter().map(|&slot| step_of(slot) as u32).collect();
        let source = match &factor.table {
            Table::Clause(forbidden) => Source::Clause(slots.iter().try_fold(0, |index, &slot| {
                schedule.allowed(step_of(slot), &mut self.other);
                Some(index * self.other.len() + self.other.binary_search(&forbidden[slot]).ok()?)
            })?),
            Table::Hidden(_) => unreachable!("the registry keeps such terms from this method"),
            Table::Dense(entries) => {
                let indices = slots.iter().fold(vec![0], |indices, &slot| {
                    let stride: usize =
                        factor.scope[slot + 1..].iter().map(|&u| schedule.system.size(u as usize)).product();
                    schedule.allowed(step_of(slot), &mut self.other);
                    let moves = self.other.iter().map(|&value| value as usize * stride);
                    indices.iter().flat_map(|index| moves.clone().map(move |by| index + by)).collect()
                });
                self.terms.extend(indices.iter().map(|&index| self.converter.weight(entries[index].clone())));
                Source::Terms
            }
        };
        Some((held(schedule.tree.scope(step), &later), source))
    }

    /// Multiplies by the term whose entries have been pushed from `start` on.
    #[inline(always)]
    fn add_term(&mut self, start: usize, held: u64, source: Source) {
        let cursor = self.tiling.cursor(if source == Source::Terms { start } else { 0 }, held);
        self.span = self.span.times(N::span(&self.terms[start..]));
        self.roundings += TERM_ROUNDINGS;
        if !self.add(cursor, source, &[]) {
            self.terms.truncate(start);
        }
    }

    /// Multiplies by the message at `start`, which holds these variables of the scope.
    #[inline(always)]
    pub fn add_message(&mut self, messages: &[N], start: usize, held: u64, span: Span) {
        let cursor = self.tiling.cursor(start, held);
        self.span = self.span.times(span);
        self.roundings += 1.0;
        self.add(cursor, Source::Messages, messages);
    }

    /// Returns whether the table is still needed.
    #[inline(always)]
    fn add(&mut self, cursor: Cursor, source: Source, messages: &[N]) -> bool {
        if cursor.moves() {
            self.moving.push((cursor, source));
            return true;
        }
        let table = if source == Source::Messages { messages } else { &self.terms };
        for value in 0..self.tiling.values {
            let tile = &mut self.fixed[value * self.tiling.tile..][..self.tiling.tile];
            multiply(&self.tiling, tile, value, (&cursor, source), table, &self.zero);
        }
        false
    }

    /// Puts the product at the current tile into `weights`.
    #[inline(always)]
    pub fn multiply(&mut self, messages: &[N]) {
        if self.tiling.tile == self.tiling.entries && self.moving.is_empty() {
            return std::mem::swap(&mut self.weights, &mut self.fixed);
        }
        let table = |source| if source == Source::Messages { messages } else { &self.terms };
        let is_scalar = |(cursor, source): &(Cursor, Source)| {
            cursor.pattern == Pattern::Constant && !matches!(source, Source::Clause(_))
        };
        let length = self.tiling.tile;
        for value in 0..self.tiling.values {
            let mut scalar = self.one.clone();
            for (cursor, source) in self.moving.iter().filter(|input| is_scalar(input)) {
                scalar = scalar.times(&table(*source)[cursor.window(value).start]);
            }
            let tile = &mut self.weights[value * length..][..length];
            for (weight, fixed) in tile.iter_mut().zip(&self.fixed[value * length..][..length]) {
                *weight = fixed.times(&scalar);
            }
            for (cursor, source) in self.moving.iter().filter(|input| !is_scalar(input)) {
                multiply(&self.tiling, tile, value, (cursor, *source), table(*source), &self.zero);
            }
        }
    }

    /// Moves on to the next tile, together with some further cursors.
    #[inline(always)]
    pub fn advance(&mut self, others: &mut [Cursor]) {
        self.tiling.advance(self.moving.iter_mut().map(|(cursor, _)| cursor).chain(others));
    }
}

/// Multiplies the tile of one value by a table.
#[inline(always)]
fn multiply<N: Number>(
    tiling: &Tiling,
    tile: &mut [N],
    value: usize,
    (cursor, source): (&Cursor, Source),
    table: &[N],
    zero: &N,
) {
    let window = cursor.window(value);
    match source {
        Source::Clause(index) if window.contains(&index) => {
            for (entry, weight) in tile.iter_mut().enumerate() {
                if window.start + tiling.offset(cursor.pattern, entry) == index {
                    *weight = zero.clone();
                }
            }
        }
        Source::Clause(_) => {}
        _ => tiling.gather(
            tile,
            cursor.pattern,
            &table[window],
            #[inline(always)]
            |weight, factor| *weight = weight.times(factor),
        ),
    }
}
