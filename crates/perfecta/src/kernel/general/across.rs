//! The same race for one large row of a Potts model, with the variables of a scan class as lanes.

use std::sync::Arc;

use super::score::{Span, exact_winner, exponential, gumbel, prefix_length, rounding_margin};
use crate::kernel::layout::{LANES, Layout};
use crate::kernel::tiled::{Tile, TileRule, Tiled};
use crate::kernel::{Kernel, lanes_of};
use crate::model::{Bond, System};
use crate::random::Stream;
use crate::simd::*;

/// A cell has a bit for each value that it may hold.
const MOST_VALUES: usize = 8;
const _: () = assert!(2 * MOST_VALUES <= Stream::MOST_TAKEN);

/// The kernel, if the system is a Potts model whose scan classes fill the lanes.
pub(super) fn kernel(system: &Arc<System>) -> Option<Arc<dyn Kernel>> {
    let q = system.max_size();
    let is_potts = system.factors().is_empty()
        && system.sites().items().iter().all(|site| site.size() == q)
        && system.bonds().items().iter().all(|bond| matches!(bond, Bond::Equal(weight) if !weight.is_zero()));
    let (tile_cost, slot_cost) = (10.0 + 22.0 * q as f64, 2.5 * q as f64);
    let layout =
        (is_potts && q <= MOST_VALUES).then(|| Layout::choose(system.graph(), 1, tile_cost, slot_cost));
    let layout = layout.filter(|layout| layout.across)?;
    // For each variable: its margin, a field per value, and a coupling per link.
    let terms = system.by_neighborhood(|v| {
        let fields = (0..q as u16).map(|value| system.sites()[v].ln(value) as f32);
        let logs: Vec<f32> = fields.chain(system.links(v).map(|link| link.ln(0, 0) as f32)).collect();
        let magnitude = logs.iter().filter(|log| log.is_finite()).map(|log| log.abs()).sum();
        std::iter::once(rounding_margin(logs.len(), magnitude)).chain(logs).collect::<Vec<f32>>()
    });
    let (mut table, mut starts) = (Vec::new(), Vec::new());
    for (tile, degree) in layout.degrees() {
        let lines = 1 + q + degree;
        starts.push(if layout.repeats(tile, &terms) {
            starts[tile - 1]
        } else {
            layout.spread(tile, lines, |v| terms[v].iter().copied(), &mut table)
        });
    }
    let sweep_cost = layout.cost(tile_cost, slot_cost);
    Some(Arc::new(Tiled {
        rule: PottsAcross { system: system.clone(), q, table, starts },
        layout,
        sweep_cost,
    }))
}

struct PottsAcross {
    system: Arc<System>,
    q: usize,
    table: Vec<f32>,
    starts: Vec<usize>,
}

impl TileRule for PottsAcross {
    type Cell = u8;
    const ACROSS: bool = true;
    const UNROLLS: bool = false;
    const NAME: &'static str = "race";
    const ABSENT: u8 = 0;
    const UNKNOWN: u8 = u8::MAX;

    fn cell(value: u16) -> u8 {
        1 << value
    }

    fn value(cell: u8) -> u16 {
        cell.trailing_zeros() as u16
    }

    #[inline(always)]
    fn update<S: Simd, const D: usize>(
        &self,
        simd: S,
        tile: Tile<u8>,
        stream: &mut Stream,
    ) -> ([u8; LANES], u32) {
        let lines = self.table[self.starts[tile.index]..].as_chunks::<16>().0.as_chunks::<2>().0;
        let (length, zero) = (prefix_length(tile.sweep), f32x16::splat(simd, 0.0));
        // A value has a number for each half of the lanes.
        let numbers = stream.take(simd, 2 * self.q).as_chunks::<2>().0;
        // It holds each value's exponential, and then the highest score that the value can have.
        let mut scores = [[zero; 2]; MOST_VALUES];
        let scores = &mut scores[..self.q];
        for (time, number) in scores.as_flattened_mut().iter_mut().zip(numbers.as_flattened()) {
            *time = exponential(simd, number.load(simd) >> (32 - length), length);
        }
        let mut best = [f32x16::splat(simd, f32::MIN); 2];
        for (value, (scores, numbers)) in scores.iter_mut().zip(numbers).enumerate() {
            for half in 0..2 {
                let field = f32x16::simd_from(simd, lines[1 + value][half]);
                let mut span = gumbel(simd, numbers[half].load(simd) >> (32 - length), length, scores[half]);
                let mut terms = Span(field, field);
                for (&slot, coupling) in tile.slots.iter().zip(&lines[1 + self.q..]) {
                    let cells = widen_bytes(simd, &tile.read(slot).as_chunks().0[half]);
                    let coupling = f32x16::simd_from(simd, coupling[half]);
                    let certain = cells.simd_eq(1 << value).select(coupling, zero);
                    let possible = (cells & (1 << value)).simd_eq(0).select(zero, coupling);
                    terms.add(Span(certain.min(possible), certain.max(possible)));
                }
                span.add(terms);
                best[half] = best[half].max(span.0 - f32x16::simd_from(simd, lines[0][half]));
                scores[half] = span.1;
            }
        }
        let none = u32x16::splat(simd, 0);
        let mut kept = [none; 2];
        for (value, scores) in scores.iter().enumerate() {
            for half in 0..2 {
                kept[half] |= scores[half].simd_ge(best[half]).select(u32x16::splat(simd, 1 << value), none);
            }
        }
        let cells = low_bytes(kept[0].narrow(kept[1]));
        // Without its lowest bit, a cell is zero unless it may hold several values.
        let mut spare = u8x32::splat(simd, 0);
        for &slot in tile.slots {
            let cells = u8x32::simd_from(simd, *tile.read(slot));
            spare = spare.max(cells & (cells - 1));
        }
        let vague = spare.simd_ne(0).to_bitmask();
        let several = (cells & (cells - 1)).simd_ne(0).to_bitmask() & u64::from(tile.used);
        let mut cells = cells.to_array();
        for lane in lanes_of(several & !vague) {
            let value = |u| {
                Some(tile.cells[tile.layout.cell(u, 0)]).filter(|&cell| cell != Self::ABSENT).map(Self::value)
            };
            let prefix = |value: usize| numbers[value][lane / 16].0[lane % 16] >> (32 - length);
            let runners = lanes_of(cells[lane].into()).map(|value| (value, prefix(value)));
            cells[lane] = 1
                << exact_winner(
                    &self.system,
                    tile.layout.place(tile.index, lane),
                    value,
                    runners.collect(),
                    tile.sweep,
                );
        }
        (cells, (several & vague).count_ones())
    }
}
