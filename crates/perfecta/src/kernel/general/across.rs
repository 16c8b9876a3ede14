//! The same race for one large row of a Potts model, with the variables of a scan class as lanes.

use std::sync::Arc;

use super::score::{Span, exact_winner, gumbel, prefix_length, rounding_margin};
use crate::kernel::layout::{LANES, Layout};
use crate::kernel::tiled::{Tile, TileRule, Tiled};
use crate::kernel::{Kernel, lanes_of};
use crate::model::{Bond, System};
use crate::random::Stream;
use crate::simd::*;

/// A cell has a bit for each value that it may hold.
const MOST_VALUES: usize = 8;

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
        let (mut prefixes, mut spans) =
            ([[Word::default(); 2]; MOST_VALUES], [[Span(zero, zero); 2]; MOST_VALUES]);
        let spans = &mut spans[..self.q];
        for ((spans, prefixes), field) in spans.iter_mut().zip(&mut prefixes).zip(&lines[1..]) {
            for half in 0..2 {
                let (bits, field) =
                    (stream.word(simd) >> (32 - length), f32x16::simd_from(simd, field[half]));
                (prefixes[half], spans[half]) = (Word(bits.to_array()), gumbel(simd, bits, length));
                spans[half].add(Span(field, field));
            }
        }
        let mut vague = 0;
        for (&slot, coupling) in tile.slots.iter().zip(&lines[1 + self.q..]) {
            let cells = u8x32::simd_from(simd, *tile.read(slot));
            vague |= (cells & (cells - 1)).simd_ne(0).to_bitmask();
            for (value, spans) in spans.iter_mut().enumerate() {
                let lanes =
                    [cells.simd_eq(1 << value).to_bitmask(), (cells & (1 << value)).simd_ne(0).to_bitmask()];
                for half in 0..2 {
                    let coupling = f32x16::simd_from(simd, coupling[half]);
                    let certain =
                        mask32x16::from_bitmask(simd, lanes[0] >> (16 * half)).select(coupling, zero);
                    let possible =
                        mask32x16::from_bitmask(simd, lanes[1] >> (16 * half)).select(coupling, zero);
                    spans[half].add(Span(certain.min(possible), certain.max(possible)));
                }
            }
        }
        let mut best = [f32x16::splat(simd, f32::MIN); 2];
        for (spans, half) in spans.iter().flat_map(|spans| [(spans, 0), (spans, 1)]) {
            best[half] = best[half].max(spans[half].0 - f32x16::simd_from(simd, lines[0][half]));
        }
        let mut cells = u8x32::splat(simd, 0);
        for (value, spans) in spans.iter().enumerate() {
            let kept =
                spans[0].1.simd_ge(best[0]).to_bitmask() | spans[1].1.simd_ge(best[1]).to_bitmask() << 16;
            cells = mask8x32::from_bitmask(simd, kept).select(cells | (1 << value), cells);
        }
        let several = (cells & (cells - 1)).simd_ne(0).to_bitmask() & u64::from(tile.used);
        let mut cells = cells.to_array();
        for lane in lanes_of(several & !vague) {
            let value = |u| {
                Some(tile.cells[tile.layout.cell(u, 0)]).filter(|&cell| cell != Self::ABSENT).map(Self::value)
            };
            let runners =
                lanes_of(cells[lane].into()).map(|value| (value, prefixes[value][lane / 16].0[lane % 16]));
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
