//! The recursion of the pointwise certificate on a colouring.
//!
//! An update there passes the same amount to each neighbour, and between two visits of `v` each neighbour is visited
//! once. So it is enough to keep what every variable last passed on: `d(v)` is the sum of that over `v`'s neighbours.
//! Nothing is then written but a variable's own entry, and a class can be shared among lanes and threads.

use std::sync::Arc;

use super::upward::{ROUGH_EXP, ROUGH_LN, exp_m1, ln_1p, rough_exp_m1, rough_ln_1p, rounding};
use crate::chain::Ramp;
use crate::control::share::{self, PIECE};
use crate::graph::Graph;
use crate::kernel::layout::{LANES, Layout, read, update_stage};
use crate::model::Interned;
use crate::simd::{SimdLevel, dispatch};

/// The least entry of a present variable. That of an absent one is zero.
const LEAST: f64 = 1e-280;

/// The schedule, run over one entry for each place in the scan, and a tile of zeros after those.
pub(in crate::certificate) struct Recolorings {
    layout: Arc<Layout>,
    /// For each entry, the variable's number of colours.
    colors: Vec<u16>,
    /// For each entry, the neighbours that come earlier in the scan. They hold its amount when a sweep ends.
    pub holders: Vec<u16>,
    ramp: Ramp,
    rounding: f64,
    simd: SimdLevel,
}

impl Recolorings {
    /// Every variable must have more colours than neighbours.
    pub fn new(
        graph: &Graph,
        colors: &Interned<usize>,
        layout: Arc<Layout>,
        ramp: Ramp,
        simd: SimdLevel,
    ) -> Self {
        let scan = &layout.scan;
        let entries = graph.vertex_count() + LANES;
        let mut own = vec![0; entries];
        let mut holders = vec![0; entries];
        let pieces = scan.order.chunks(PIECE).zip(own.chunks_mut(PIECE).zip(holders.chunks_mut(PIECE)));
        share::each(pieces, |(vertices, (own, holders))| {
            for (v, (own, holders)) in vertices.iter().map(|&v| v as usize).zip(own.iter_mut().zip(holders)) {
                let earlier =
                    graph.neighbors(v).iter().filter(|&&u| scan.places[u as usize] < scan.places[v]);
                *own = colors[v] as u16;
                *holders = earlier.count() as u16;
            }
        });
        Self { layout, colors: own, holders, ramp, rounding: rounding(graph), simd }
    }

    /// Runs sweep number `index`. `fresh` only saves an allocation.
    pub fn sweep(&self, index: u32, passed: &mut [f64], fresh: &mut Vec<[f64; LANES]>) {
        for stage in &self.layout.stages {
            if !self.layout.across {
                for (tile, slots) in stage.iter().flat_map(|segment| segment.tiles_with_slots()) {
                    [passed[tile]] =
                        self.visit(index, tile, slots.iter().map(|&slot| [passed[slot as usize]]));
                }
                continue;
            }
            update_stage(stage, passed, fresh, |segment, old, fresh| {
                let gathered = segment.gather(old);
                dispatch!(self.simd, _ => {
                    for ((tile, slots), fresh) in segment.tiles_with_slots().zip(fresh) {
                        *fresh = self.visit(index, tile, slots.iter().map(|&slot| *read(slot, old, &gathered)));
                    }
                })
            });
        }
    }

    /// What the variables of a tile pass on, given what their neighbours last did.
    #[inline(always)]
    fn visit<const W: usize>(
        &self,
        index: u32,
        tile: usize,
        around: impl Iterator<Item = [f64; W]>,
    ) -> [f64; W] {
        let sites = self.layout.sites(tile);
        let colors = &self.colors[self.layout.first_place(tile)..][..W];
        let mut own = [0.0; W];
        let mut spare = [0.0; W];
        let mut passed = [0.0; W];
        (0..W).for_each(|lane| spare[lane] = colors[lane].into());
        for entries in around {
            for lane in 0..W {
                own[lane] += entries[lane];
                spare[lane] -= f64::from(u8::from(entries[lane] > 0.0));
            }
        }
        let mut stages = [0; W];
        let mut is_large = false;
        if index < self.ramp.stages {
            stages.iter_mut().zip(sites).for_each(|(stage, &v)| *stage = self.ramp.stage(v as usize));
        }
        // An insertion passes on as much as an update whose growth is 1.
        for lane in 0..W {
            own[lane] *= self.rounding;
            let ratio = if stages[lane] == index { 1.0 } else { rough_exp_m1(own[lane]) } / spare[lane];
            is_large |= (own[lane] >= ROUGH_EXP) | (ratio >= ROUGH_LN);
            passed[lane] = rough_ln_1p(ratio);
        }
        for lane in 0..if is_large { sites.len() } else { 0 } {
            let growth = if stages[lane] == index { 1.0 } else { exp_m1(own[lane].min(700.0)) };
            passed[lane] = ln_1p(growth / spare[lane]) + (own[lane] - 700.0).max(0.0);
        }
        for lane in 0..W {
            passed[lane] = if stages[lane] > index { 0.0 } else { passed[lane] * self.rounding + LEAST };
        }
        passed
    }
}
