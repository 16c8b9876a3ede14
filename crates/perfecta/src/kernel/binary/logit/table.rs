//! The numbers that the tiles of a layout need, with those that repeat stored once.

use rustc_hash::FxHashMap;

use super::lookup::{Lookup, MOST_LINKS};
use crate::kernel::layout::{LANES, Layout};
use crate::model::{LogOdds, System};

/// Where a tile's numbers are.
#[derive(Clone, Copy)]
pub(super) enum TilePlace {
    /// The first of two lines in [`LogitTable::own`], and of two per slot in [`LogitTable::links`].
    Lines(u32, u32),
    Lookup(u32),
}

/// A *line* holds one number per lane, or one for all if the lanes are rows.
#[derive(Default)]
pub(super) struct LogitTable {
    /// The two ends of the margin around the variables' own log-odds.
    pub own: Vec<f32>,
    /// What a link adds when the neighbour holds 0 and when it holds 1.
    pub links: Vec<f32>,
    pub lookups: Vec<Lookup>,
    pub sources: Vec<TilePlace>,
}

impl LogitTable {
    /// With `by_lookup`, a tile whose lanes are all alike and have few links gets a [`Lookup`].
    pub fn new(system: &System, views: &[LogOdds], layout: &Layout, by_lookup: bool) -> Self {
        let sites = system.sites().map(LogOdds::of_site);
        let own = system.by_neighborhood(|v| {
            let terms = system.links(v).map(|link| views[link.view]).chain([sites[v]]);
            let roundings = (system.graph().degree(v) + 4) as f64 * f64::from(f32::EPSILON);
            let margin: f64 = terms.map(|term| roundings * term.magnitude() + 1e-13 * term.scale).sum();
            [sites[v].given[0] - margin, sites[v].given[0] + margin].map(|log| log as f32)
        });
        let links = |v| system.links(v).flat_map(|link| views[link.view].given.map(|log| log as f32));
        let width = if layout.across { LANES } else { 1 };
        let (mut table, mut known) = (Self::default(), FxHashMap::default());
        for (tile, degree) in layout.degrees() {
            if layout.repeats(tile, &own) {
                table.sources.push(table.sources[tile - 1]);
                continue;
            }
            let own_start = layout.spread(tile, 2, |v| own[v], &mut table.own);
            let start = layout.spread(tile, 2 * degree, links, &mut table.links);
            let lines = || table.own[own_start..].chunks(width).chain(table.links[start..].chunks(width));
            let is_flat = |line: &[f32]| line[1..layout.sites(tile).len()].iter().all(|&log| log == line[0]);
            let source = if by_lookup && degree <= MOST_LINKS && lines().all(is_flat) {
                let numbers: Vec<u32> = lines().map(|line| line[0].to_bits()).collect();
                table.own.truncate(own_start);
                table.links.truncate(start);
                TilePlace::Lookup(*known.entry(numbers).or_insert_with_key(|numbers| {
                    let pairs: &[[f32; 2]] = bytemuck::cast_slice(numbers);
                    table.lookups.push(Lookup::new(pairs[0], &pairs[1..]));
                    table.lookups.len() as u32 - 1
                }))
            } else {
                // Under a field that varies, a lattice still has the same links everywhere.
                let (earlier, new) = table.links.split_at(start);
                if earlier.ends_with(new) {
                    table.links.truncate(start);
                }
                TilePlace::Lines((own_start / width) as u32, (table.links.len() / width - 2 * degree) as u32)
            };
            table.sources.push(source);
        }
        table
    }
}
