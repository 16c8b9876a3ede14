//! Turning a chart into bytes.

use std::ops::Range;

use perfecta::{Error, Result};
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::chart::{Chart, Format, Mark, Panel, Series, extremes};

const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLORS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
/// The most panels of one chart.
const MAX_PANELS: usize = 24;
/// A line is thinned to about this many points.
const LINE_POINTS: usize = 2000;

type Drawn<B> = std::result::Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

impl Chart {
    /// The contents of a picture file.
    pub fn render(&self, format: Format) -> Result<Vec<u8>> {
        if !(1..=MAX_PANELS).contains(&self.panels.len()) {
            return Err(failure(format!("it needs 1 to {MAX_PANELS} panels, not {}", self.panels.len())));
        }
        static REGISTERED: std::sync::Once = std::sync::Once::new();
        REGISTERED.call_once(|| {
            let registered = plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular());
            assert!(registered.is_ok(), "the built-in font is valid");
        });
        let (rows, columns) = self.grid();
        let (width, height) = if columns == 1 { (820, 520) } else { (1240, 40 + 440 * rows as u32) };
        match format {
            Format::Svg => {
                let mut text = String::new();
                self.draw(SVGBackend::with_string(&mut text, (width, height)), 1).map_err(failure)?;
                Ok(text.into_bytes())
            }
            Format::Png => {
                let (width, height) = (2 * width, 2 * height);
                let (mut pixels, mut file) = (vec![0; (3 * width * height) as usize], Vec::new());
                self.draw(BitMapBackend::with_buffer(&mut pixels, (width, height)), 2).map_err(failure)?;
                let mut encoder = png::Encoder::new(&mut file, width, height);
                encoder.set_color(png::ColorType::Rgb);
                let mut writer = encoder.write_header().map_err(failure)?;
                writer.write_image_data(&pixels).and_then(|()| writer.finish()).map_err(failure)?;
                Ok(file)
            }
        }
    }

    fn grid(&self) -> (usize, usize) {
        (self.panels.len().div_ceil(2), self.panels.len().min(2))
    }

    fn draw<B: DrawingBackend>(&self, backend: B, scale: u32) -> Drawn<B> {
        let page = backend.into_drawing_area();
        page.fill(&WHITE)?;
        let mut body = page.margin(8 * scale, 0, 0, 0);
        if !self.title.is_empty() {
            body = body.titled(&plain(&self.title, 100), (FONT, 20 * scale))?;
        }
        for (panel, area) in self.panels.iter().zip(body.split_evenly(self.grid())) {
            panel.draw(&area, scale)?;
        }
        page.present()
    }
}

impl Panel {
    fn draw<B: DrawingBackend>(&self, area: &DrawingArea<B, Shift>, scale: u32) -> Drawn<B> {
        let shown: Vec<_> = self.series.iter().map(|series| self.shown(series)).collect();
        let (xs, ys) = self.ranges(&shown);
        let mut builder = ChartBuilder::on(area);
        builder
            .margin(10 * scale)
            .margin_right(30 * scale)
            .x_label_area_size(46 * scale)
            .y_label_area_size(72 * scale);
        if !self.title.is_empty() {
            builder.caption(plain(&self.title, 64), (FONT, 17 * scale));
        }
        let mut axes = builder.build_cartesian_2d(xs.clone(), ys.clone())?;
        axes.configure_mesh()
            .x_desc(plain(&self.x_label, 64))
            .y_desc(plain(&self.y_label, 48))
            .x_labels(8)
            // No more ticks than decades puts every tick on a whole power of ten.
            .y_labels(if self.log_y { ((ys.end - ys.start) as usize + 1).min(9) } else { 9 })
            .x_label_formatter(&|&x| tick(snapped(x, &xs)))
            .y_label_formatter(&|&y| tick(if self.log_y { 10f64.powf(y) } else { snapped(y, &ys) }))
            .label_style((FONT, 14 * scale))
            .axis_desc_style((FONT, 15 * scale))
            .max_light_lines(0)
            .bold_line_style(RGBColor(228, 228, 228).stroke_width(scale))
            .axis_style(RGBColor(90, 90, 90).stroke_width(scale))
            .draw()?;
        let (base, pixels) = (if self.log_y { ys.start } else { 0.0 }, scale as i32);
        for ((series, points), color) in self.series.iter().zip(&shown).zip(COLORS.into_iter().cycle()) {
            let (points, pen, fill) =
                (points.iter().copied(), color.stroke_width(2 * scale), color.mix(0.6).filled());
            let drawn = match series.mark {
                Mark::Line => axes.draw_series(LineSeries::new(points, pen))?,
                Mark::Dashed => axes.draw_series(DashedLineSeries::new(points, 7 * scale, 5 * scale, pen))?,
                Mark::Dots => axes.draw_series(points.map(|point| Circle::new(point, 3 * scale, fill)))?,
                Mark::Bars(width) => {
                    axes.draw_series(points.map(|(x, y)| {
                        Rectangle::new([(x - 0.48 * width, base), (x + 0.48 * width, y)], fill)
                    }))?
                }
            };
            if !series.name.is_empty() {
                let (length, half) = (
                    16 * pixels,
                    if matches!(series.mark, Mark::Line | Mark::Dashed) { 1 } else { 4 } * pixels,
                );
                let key = move |(x, y): (i32, i32)| {
                    Rectangle::new([(x, y - half), (x + length, y + half)], color.filled())
                };
                drawn.label(plain(&series.name, 56)).legend(key);
            }
        }
        if self.series.iter().any(|series| !series.name.is_empty()) {
            axes.configure_series_labels()
                .position(emptiest_corner(&shown, &xs, &ys))
                .label_font((FONT, 14 * scale))
                .legend_area_size(22 * scale)
                .margin(8 * scale)
                .background_style(WHITE.mix(0.85))
                .border_style(RGBColor(200, 200, 200))
                .draw()?;
        }
        Ok(())
    }

    /// The points of a series in the coordinates of the axes.
    fn shown(&self, series: &Series) -> Vec<(f64, f64)> {
        let points = series.points.iter().map(|&(x, y)| (x, if self.log_y { y.log10() } else { y }));
        let points: Vec<_> = points.filter(|(x, y)| x.abs() < 1e300 && y.abs() < 1e300).collect();
        let (Mark::Line | Mark::Dashed, Some((left, right))) =
            (series.mark, extremes(points.iter().map(|point| point.0)))
        else {
            return points;
        };
        // Of the points within one narrow column, the lowest and the highest draw the same picture as all.
        let column =
            |point: &(f64, f64)| ((point.0 - left) / (right - left) * (LINE_POINTS / 2) as f64) as usize;
        let mut kept = Vec::new();
        for run in points.chunk_by(|a, b| column(a) == column(b)) {
            let order = |i: &usize, j: &usize| run[*i].1.total_cmp(&run[*j].1);
            let mut ends = [(0..run.len()).min_by(order), (0..run.len()).max_by(order)];
            ends.sort_unstable();
            kept.extend(ends.into_iter().flatten().map(|i| run[i]));
        }
        kept.dedup();
        kept
    }

    fn ranges(&self, shown: &[Vec<(f64, f64)>]) -> (Range<f64>, Range<f64>) {
        let mut corners = Vec::new();
        for (series, points) in self.series.iter().zip(shown) {
            for &(x, y) in points {
                match series.mark {
                    Mark::Bars(width) => corners
                        .extend([(x - width / 2.0, y), (x + width / 2.0, if self.log_y { y } else { 0.0 })]),
                    _ => corners.push((x, y)),
                }
            }
        }
        let has_dots = self.series.iter().any(|series| series.mark == Mark::Dots);
        let xs = padded(extremes(corners.iter().map(|corner| corner.0)), if has_dots { 0.03 } else { 0.0 });
        let ys = match extremes(corners.iter().map(|corner| corner.1)) {
            Some((low, high)) if self.log_y => {
                (low + 1e-9).floor().min(high.ceil() - 1.0)..high.ceil() + 0.02 * (high - low).min(10.0)
            }
            Some((low, high)) if low >= 0.0 && low < high / 3.0 => 0.0..1.04 * high,
            other => padded(other, 0.04),
        };
        (xs, ys)
    }
}

/// A range around some extremes that is wide enough to put ticks on.
fn padded(extremes: Option<(f64, f64)>, share: f64) -> Range<f64> {
    let (low, high) = extremes.unwrap_or((0.0, 1.0));
    let is_flat = high - low <= 1e-9 * high.abs() + 1e-300;
    let margin = if is_flat { (0.05 * high.abs()).max(0.5) } else { share * (high - low) };
    low - margin..high + margin
}

/// Zero for a tick that only rounding keeps from it.
fn snapped(value: f64, axis: &std::ops::Range<f64>) -> f64 {
    if value.abs() < 1e-9 * (axis.end - axis.start) { 0.0 } else { value }
}

/// The corner where a legend hides the least.
fn emptiest_corner(shown: &[Vec<(f64, f64)>], xs: &Range<f64>, ys: &Range<f64>) -> SeriesLabelPosition {
    let share = |value: f64, range: &Range<f64>| (value - range.start) / (range.end - range.start);
    let hidden = |x: f64, y: f64| {
        let is_near = |point: &&(f64, f64)| {
            (share(point.0, xs) - x).abs() < 0.55 && (share(point.1, ys) - y).abs() < 0.28
        };
        shown
            .iter()
            .map(|points| 1000 * points.iter().filter(is_near).count() / points.len().max(1))
            .sum::<usize>()
    };
    let corners = [
        (hidden(1.0, 1.0), SeriesLabelPosition::UpperRight),
        (hidden(0.0, 1.0), SeriesLabelPosition::UpperLeft),
        (hidden(0.0, 0.0), SeriesLabelPosition::LowerLeft),
        (hidden(1.0, 0.0), SeriesLabelPosition::LowerRight),
    ];
    corners.into_iter().min_by_key(|corner| corner.0).expect("four corners").1
}

fn tick(value: f64) -> String {
    let rounded = format!("{value:.9e}").parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

/// Text of bounded length, without the characters that XML forbids. The SVG backend escapes markup.
fn plain(text: &str, most: usize) -> String {
    let allowed = |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c };
    text.chars().take(most).map(allowed).chain(text.chars().nth(most).map(|_| '…')).collect()
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("cannot draw the chart: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text() {
        let label = "<script>a & b\u{1}</script>";
        let panel =
            Panel::new(label, label, label, vec![Series::new(label, Mark::Line, [(0.0, 1.0), (1.0, 2.0)])]);
        let svg = Chart { title: label.into(), panels: vec![panel] }.render(Format::Svg).unwrap();
        let svg = String::from_utf8(svg).unwrap();
        assert_eq!(svg.matches("&lt;script&gt;a &amp; b &lt;/script&gt;").count(), 5);
        assert!(!svg.contains("<script"));
    }

    #[test]
    fn degenerate_series_still_make_a_picture() {
        let cases: [&[(f64, f64)]; 5] = [
            &[],
            &[(1.0, 0.0)],
            &[(0.0, f64::NAN), (f64::INFINITY, 1.0)],
            &[(0.0, 1.0), (4e18, 1e-290)],
            &[(1e18, 1.0); 2],
        ];
        for log_y in [false, true] {
            let marks = [Mark::Line, Mark::Dashed, Mark::Dots, Mark::Bars(1.0)];
            let series =
                |points: &[(f64, f64)]| marks.map(|mark| Series::new("a", mark, points.to_vec())).to_vec();
            let panels =
                cases.map(|points| Panel { log_y, ..Panel::new("", "x", "y", series(points)) }).to_vec();
            let file = Chart { title: String::new(), panels }.render(Format::Png).unwrap();
            let reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
            assert_eq!(reader.info().size(), (2480, 2720));
        }
        assert!(Chart { title: String::new(), panels: Vec::new() }.render(Format::Svg).is_err());
    }
}
