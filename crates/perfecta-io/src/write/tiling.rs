//! Dimers drawn as dominoes.

use perfecta::Tiling;

use super::picture::COMFORTABLE;

/// The most pixels that a square takes before the picture is enlarged, and the fewest that leave room for an outline.
const LARGEST_SQUARE: usize = 16;
const LEAST_OUTLINED: usize = 4;
/// The palette index of outlines. Those below it tell dominoes apart.
const OUTLINE: u8 = 7;

/// The pixels from one square to the next, and those of the line between them.
fn pitch(tiling: &Tiling) -> [usize; 2] {
    let pitch = (COMFORTABLE / tiling.shape[0].max(tiling.shape[1])).clamp(1, LARGEST_SQUARE);
    [pitch, usize::from(pitch >= LEAST_OUTLINED)]
}

/// The height and the width of one tiling, in pixels.
pub(super) fn size(tiling: &Tiling) -> [usize; 2] {
    let [pitch, line] = pitch(tiling);
    tiling.shape.map(|side| side * pitch + line)
}

/// Paints one domino. Its colour tells its direction and which of its squares is black on a chessboard, so that a frozen
/// region, in which all dominoes lie like bricks, has one colour.
pub(super) fn paint_domino(tiling: &Tiling, domino: usize, paint: &mut impl FnMut([usize; 2], u8)) {
    let [pitch, line] = pitch(tiling);
    let width = tiling.shape[1];
    let [first, second] = tiling.dominoes[domino].map(|square| [square / width, square % width]);
    let steps = [0, 1].map(|axis| first[axis].abs_diff(second[axis]));
    let direction = match steps {
        [0, _] => 0,
        [_, 0] => 1,
        _ => 2,
    };
    // A domino that wraps round a torus starts at its second square.
    let start = if steps[0].max(steps[1]) > 1 { second } else { first };
    let shade = 2 * direction + ((start[0] + start[1]) % 2) as u8;
    let mut rectangle = |from: [usize; 2], to: [usize; 2]| {
        let [rows, columns] = [0, 1].map(|axis| from[axis] * pitch..(to[axis] + 1) * pitch + line);
        for row in rows.clone() {
            for column in columns.clone() {
                let is_rim = [rows.start, rows.end - 1].contains(&row)
                    || [columns.start, columns.end - 1].contains(&column);
                paint([row, column], if is_rim && line > 0 { OUTLINE } else { shade });
            }
        }
    };
    if steps[0] + steps[1] == 1 {
        rectangle(first, second);
    } else {
        rectangle(first, first);
        rectangle(second, second);
    }
}
