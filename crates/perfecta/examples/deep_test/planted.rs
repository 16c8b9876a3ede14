//! Faults that are planted in exact rows, to show that the tests would see them.

use std::ops::Range;

use perfecta::testing::{Dice, Law};
use perfecta::{Control, Result, Rows, Values};

use crate::conditional::Conditional;
use crate::enumerated::Enumerated;
use crate::evidence::Finding;
use crate::graphs::Graph::Named;
use crate::pairwise::{Kind, Pairwise, Site};
use crate::pass::Pass;
use crate::roll::Mood;
use crate::setup::{MANY, Setup};
use crate::source::{Order, Sink};
use crate::trial::{LONGEST, MOST_ROWS, control};

/// Ising rows from elimination, and what is wrong with them.
#[derive(Clone, Copy)]
pub struct Plant {
    pub what: &'static str,
    order: Order,
    rows: u64,
    /// Whether the model is a strip for [`Conditional`], instead of a cycle for [`Enumerated`].
    is_large: bool,
    coupling: f64,
    /// The sampler's coupling over the oracle's.
    excess: f64,
    /// The seed and the first row that are drawn in place of these.
    address: fn(u64, u64) -> (u64, u64),
    /// Changes a batch of rows, given their width.
    tamper: fn(&mut [i8], usize),
}

const SOUND: Plant = Plant {
    what: "",
    order: Order::Straight { first: 1 << 16 },
    rows: 1 << 22,
    is_large: false,
    coupling: 0.8,
    excess: 1.0,
    address: |seed, row| (seed, row),
    tamper: |_, _| {},
};

pub const PLANTS: &[Plant] = &[
    Plant { what: "couplings are 0.1% too strong", excess: 1.001, rows: MOST_ROWS, ..SOUND },
    Plant {
        what: "couplings of a strip are 1% too strong",
        excess: 1.01,
        is_large: true,
        rows: 1 << 19,
        ..SOUND
    },
    Plant {
        what: "one row in 1024 is all ones",
        coupling: 0.1,
        tamper: |cells, width| cells.chunks_mut(1024 * width).for_each(|block| block[..width].fill(1)),
        ..SOUND
    },
    Plant {
        what: "a state of chance 1e-9 comes once a batch",
        coupling: 5.0,
        tamper: |cells, _| cells[0] = -cells[0],
        ..SOUND
    },
    Plant {
        what: "one lane in 512 repeats another",
        rows: 1 << 25,
        tamper: |cells, width| {
            cells
                .chunks_exact_mut(512 * width)
                .for_each(|word| word.copy_within(5 * width..6 * width, 37 * width))
        },
        ..SOUND
    },
    Plant {
        what: "one site of a strip repeats another",
        is_large: true,
        coupling: 0.0,
        rows: 1 << 15,
        tamper: |cells, width| cells.chunks_mut(width).for_each(|row| row[70] = row[6]),
        ..SOUND
    },
    Plant {
        what: "parts of a row are the same",
        is_large: true,
        coupling: 0.0,
        rows: 1 << 13,
        tamper: |cells, width| cells.chunks_mut(width).for_each(|row| row.copy_within(0..20, 130)),
        ..SOUND
    },
    Plant {
        what: "blocks come twice",
        address: |seed, row| (seed, row & !1024),
        order: Order::Shards,
        ..SOUND
    },
    Plant {
        what: "shards repeat",
        address: |seed, row| (seed, row % (MANY / 2)),
        order: Order::Shards,
        ..SOUND
    },
    Plant {
        what: "the next seed is the next block",
        address: |seed, row| (seed >> 10, row + seed % 1024 * 1024),
        order: Order::Seeds,
        ..SOUND
    },
    Plant {
        what: "a high bit of the seed is ignored",
        address: |seed, row| (seed & !(1 << 63), row),
        order: Order::Seeds,
        ..SOUND
    },
];

impl Plant {
    /// What the tests make of the faulty rows.
    pub fn test(self, seed: u64) -> Result<Finding> {
        let (vertices, pairs) =
            Named(if self.is_large { "grid:50x3" } else { "cycle:8" }).edges(&mut Dice::new(0));
        let ising = |coupling| Pairwise {
            kind: Kind::Ising(Default::default()),
            edges: pairs.iter().map(|&(u, v)| (u, v, coupling)).collect(),
            sites: vec![Site { fields: vec![0.0], ..Site::default() }; vertices],
        };
        let (setup, truth) = (Setup::new("elimination", Mood::Usual), ising(self.coupling));
        let model = ising(self.coupling * self.excess).model()?;
        let trial = match self.is_large {
            true => setup.trial(model, Conditional::new(truth, 0))?,
            false => setup.trial(model, Enumerated::new(&Law::of(&truth.model()?), 1))?,
        };
        let mut source = trial.source(control(false))?;
        let mut sound = source.draw;
        source.draw = Box::new(move |seed, range: Range<u64>, control: &Control, sink: Sink| {
            let (seed, first) = (self.address)(seed, range.start);
            sound(seed, first..first + (range.end - range.start), control, &mut |rows| {
                let width = rows.columns();
                let Values::I8(mut cells) = rows.into_values() else { unreachable!("spins fit in a byte") };
                (self.tamper)(&mut cells, width);
                sink(Rows::new(width, Values::I8(cells))?)
            })
        });
        let pass = Pass { order: self.order, seed, rows: self.rows, seconds: LONGEST, slack: 0.0 };
        let (record, finding, _) = pass.judge(&mut source, &*trial.oracle, control(false));
        record.error.map_or(Ok(finding), Err)
    }
}
