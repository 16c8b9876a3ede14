//! A model's terms as flat tables, which answers index without building a conditioned model.

use super::MISSING;
use crate::model::{Bond, Factor, System};
use crate::real::{Bounds, Exact, Interval, Weight};

/// The most terms, and the most entries of their distinct tables.
const MOST_TERMS: usize = 1 << 20;
const MOST_ENTRIES: usize = 1 << 18;

/// A variable of a table, and the distance between the entries of its consecutive values.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub variable: u32,
    pub stride: u32,
}

/// A site, a bond or a factor.
pub(super) struct Term {
    /// The place of its first entry.
    start: usize,
    pub axes: Box<[Axis]>,
}

impl Term {
    /// The place of the entry that has the row's answers, and the first value of each missing variable.
    #[inline]
    pub fn corner(&self, row: &[u16]) -> usize {
        let offset = |axis: &Axis| match row[axis.variable as usize] {
            MISSING => 0,
            value => usize::from(value) * axis.stride as usize,
        };
        self.start + self.axes.iter().map(offset).sum::<usize>()
    }
}

/// All terms of a system. Each table is scaled so that its largest entry is about 1, which does not change the law.
pub(super) struct Tables {
    pub sizes: Vec<usize>,
    pub terms: Vec<Term>,
    /// The terms that hold each variable, with its stride in each.
    pub terms_at: Vec<Vec<(u32, u32)>>,
    /// The terms with an entry of zero.
    constraints: Vec<u32>,
    /// The entries of all tables, and their enclosures.
    pub weights: Vec<Weight>,
    pub intervals: Vec<Interval>,
}

/// Where a table lies among the entries.
#[derive(Clone, Copy)]
struct Stored {
    start: usize,
    has_zero: bool,
}

impl Tables {
    /// The tables, unless they would be large or an entry would take a search.
    pub fn new(system: &System) -> Option<Self> {
        let terms = system.len() + system.graph().edge_count() + system.factors().len();
        if terms > MOST_TERMS || system.has_hidden() {
            return None;
        }
        let mut tables = Self {
            sizes: (0..system.len()).map(|v| system.size(v)).collect(),
            terms: Vec::new(),
            terms_at: vec![Vec::new(); system.len()],
            constraints: Vec::new(),
            weights: Vec::new(),
            intervals: Vec::new(),
        };
        let sites =
            system.sites().try_map(|site| tables.store(site.size(), |value| site.weight(value as u16)))?;
        for (&table, variable) in sites.iter().zip(0..) {
            tables.add(table, [Axis { variable, stride: 1 }].into());
        }
        let bonds = system.bonds().try_map(|bond| {
            let [rows, columns] =
                if let Bond::Equal(_) = bond { [system.max_size(); 2] } else { bond.table_shape() };
            let weight = |entry: usize| bond.weight((entry / columns) as u16, (entry % columns) as u16);
            Some((tables.store(rows * columns, weight)?, columns as u32))
        })?;
        for ((u, v), &(table, stride)) in system.graph().edges().zip(bonds.iter()) {
            tables.add(
                table,
                [Axis { variable: u as u32, stride }, Axis { variable: v as u32, stride: 1 }].into(),
            );
        }
        system.factors().iter().try_for_each(|factor| tables.add_factor(system, factor))?;
        Some(tables)
    }

    fn add_factor(&mut self, system: &System, factor: &Factor) -> Option<()> {
        let mut axes = Vec::new();
        let mut entries = 1u32;
        for &variable in &factor.scope {
            axes.push(Axis { variable, stride: entries });
            entries = entries.checked_mul(system.size(variable as usize) as u32)?;
        }
        let value = |entry: usize, v: usize| {
            let axis = axes.iter().find(|axis| axis.variable as usize == v).expect("it is in the scope");
            (entry / axis.stride as usize % system.size(v)) as u16
        };
        let weight = |entry| factor.weight(|v| system.size(v), |v| value(entry, v));
        let table = self.store(entries as usize, weight)?;
        self.add(table, axes.into());
        Some(())
    }

    fn store(&mut self, entries: usize, weight: impl Fn(usize) -> Weight) -> Option<Stored> {
        let start = self.weights.len();
        if entries > MOST_ENTRIES - start {
            return None;
        }
        self.weights.extend((0..entries).map(weight));
        let table = &mut self.weights[start..];
        let largest = table.iter().map(Weight::ln).fold(f64::NEG_INFINITY, f64::max);
        let shift = if largest.is_finite() { Exact::from(-largest) } else { Exact::ZERO };
        table.iter_mut().for_each(|weight| *weight = weight.shifted(&shift));
        self.intervals.extend(table.iter().map(|weight| Interval::weight(weight, 0)));
        Some(Stored { start, has_zero: table.iter().any(Weight::is_zero) })
    }

    fn add(&mut self, table: Stored, axes: Box<[Axis]>) {
        let index = self.terms.len() as u32;
        axes.iter().for_each(|axis| self.terms_at[axis.variable as usize].push((index, axis.stride)));
        self.constraints.extend(table.has_zero.then_some(index));
        self.terms.push(Term { start: table.start, axes });
    }

    /// Whether no term that holds only answered variables is zero.
    pub fn allow(&self, row: &[u16]) -> bool {
        self.constraints.iter().map(|&index| &self.terms[index as usize]).all(|term| {
            let is_open = term.axes.iter().any(|axis| row[axis.variable as usize] == MISSING);
            is_open || !self.weights[term.corner(row)].is_zero()
        })
    }
}
