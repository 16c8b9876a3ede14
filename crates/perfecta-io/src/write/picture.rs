//! Pictures of lattice states, side by side on a contact sheet.

use perfecta::{Columns, Rows};

use super::tiling;
use crate::error::{Error, Result};

/// The most sites in one picture, gaps included.
const MAX_SITES: u64 = 1 << 28;
/// A smaller sheet is enlarged by a whole factor, to at most this many pixels a side.
pub(super) const COMFORTABLE: usize = 512;
/// The palette index of the gaps between states. The indices below it are values.
const GAP: u8 = 255;
const TWO_TONES: [[u8; 3]; 2] = [[24, 32, 56], [246, 240, 224]];
/// From Okabe and Ito, "Color Universal Design": they stay apart for colour-blind readers.
const DISTINCT: [[u8; 3]; 8] = [
    [0, 114, 178],
    [230, 159, 0],
    [0, 158, 115],
    [204, 121, 167],
    [240, 228, 66],
    [86, 180, 233],
    [213, 94, 0],
    [0, 0, 0],
];

/// The rows of a lattice model as a PNG file.
pub fn picture(columns: &Columns, rows: &Rows) -> Result<Vec<u8>> {
    let mut sheet = Sheet::new(columns, rows.len() as u64)?;
    sheet.push(rows)?;
    sheet.png()
}

pub(super) struct Sheet<'a> {
    columns: &'a Columns,
    /// The height and width of one state, and of the sheet, in sites.
    tile: [usize; 2],
    size: [usize; 2],
    gap: usize,
    across: usize,
    placed: usize,
    sites: Vec<u8>,
}

impl<'a> Sheet<'a> {
    pub fn new(columns: &'a Columns, rows: u64) -> Result<Self> {
        let tile = match (columns.shape(), columns.tiling()) {
            (_, Some(tiling)) => tiling::size(tiling),
            (Some(&[height, width]), _) => [height, width],
            (Some(&[width]), _) => [1, width],
            _ => {
                return Err(Error::invalid(
                    "a picture needs a lattice of one or two dimensions, such as torus:64x64",
                ));
            }
        };
        let gap = 1 + tile[0].min(tile[1]) / 32;
        let most = (MAX_SITES / ((tile[0] + gap) as u64 * (tile[1] + gap) as u64)).max(1);
        if !(1..=most).contains(&rows) {
            return Err(Error::invalid(format!(
                "a picture of this lattice holds from 1 to {most} rows, not {rows}"
            )));
        }
        // The sheet comes out roughly square.
        let across =
            ((rows as f64 * tile[0] as f64 / tile[1] as f64).sqrt().ceil() as usize).clamp(1, rows as usize);
        let size = [(rows as usize).div_ceil(across) * (tile[0] + gap) - gap, across * (tile[1] + gap) - gap];
        Ok(Self { columns, tile, size, gap, across, placed: 0, sites: Vec::new() })
    }

    fn shades(&self) -> usize {
        if self.columns.tiling().is_some() {
            DISTINCT.len()
        } else {
            self.columns.values(0).len().min(GAP.into())
        }
    }

    pub fn push(&mut self, rows: &Rows) -> Result<()> {
        let ([height, width], values, shades) = (self.tile, self.columns.values(0).len(), self.shades());
        let expected = self.columns.labels().len();
        if rows.columns() != expected {
            return Err(Error::invalid(format!(
                "rows of {} values do not fill a lattice of {expected} variables",
                rows.columns()
            )));
        }
        self.sites.resize(self.size[0] * self.size[1], GAP);
        for row in 0..rows.len() {
            let (top, left) = (
                self.placed / self.across * (height + self.gap),
                self.placed % self.across * (width + self.gap),
            );
            let mut paint = |[down, across]: [usize; 2], shade: u8| {
                self.sites[(top + down) * self.size[1] + left + across] = shade;
            };
            for (site, value) in rows.row(row).enumerate() {
                let index = usize::from(self.columns.index_of(site, value.into())?);
                match self.columns.tiling() {
                    Some(tiling) if index == 1 => tiling::paint_domino(tiling, site, &mut paint),
                    Some(_) => {}
                    None => paint([site / width, site % width], (index * shades / values) as u8),
                }
            }
            self.placed += 1;
        }
        Ok(())
    }

    fn palette(&self) -> Vec<u8> {
        let shades = self.shades();
        let color = |shade: usize| match shades {
            _ if shade >= shades => [160; 3],
            ..=2 => TWO_TONES[shade],
            3..=8 => DISTINCT[shade],
            // Around the colour wheel.
            _ => [0.0, 1.0, 2.0].map(|third: f64| {
                (140.0 + 110.0 * (std::f64::consts::TAU * (shade as f64 / shades as f64 + third / 3.0)).cos())
                    as u8
            }),
        };
        (0..=GAP.into()).flat_map(color).collect()
    }

    pub fn png(self) -> Result<Vec<u8>> {
        let ([height, width], mut bytes, palette) = (self.size, Vec::new(), self.palette());
        let scale = (COMFORTABLE / height.max(width)).max(1);
        let pixels = if scale == 1 {
            self.sites
        } else {
            let widen = |line: &[u8]| {
                line.iter().flat_map(|&site| std::iter::repeat_n(site, scale)).collect::<Vec<_>>()
            };
            self.sites.chunks(width).flat_map(|line| widen(line).repeat(scale)).collect()
        };
        let mut encoder = png::Encoder::new(&mut bytes, (width * scale) as u32, (height * scale) as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette);
        // Differences between palette indices mean nothing.
        encoder.set_filter(png::Filter::NoFilter);
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&pixels).and_then(|()| writer.finish()));
        written.map_err(|error| Error::Write(error.into()))?;
        Ok(bytes)
    }
}
