use dashu_base::Abs;

use super::*;
use crate::random::{Bits, Key, Purpose};
use crate::real::{Bounds, Enclosure};
use crate::simd::SimdLevel;

fn random_bits() -> Bits {
    Bits::new(Key::new(7, 0).address(Purpose::Update, 0, 0), SimdLevel::best())
}

#[test]
fn quotients_of_weights_agree_with_their_enclosures() {
    let mut random = random_bits();
    for bits in [70, 200, 1500] {
        for scale in [0.0, 1e-30, 0.3, 40.0, 900.0, 1e9] {
            let top =
                &Weight::plain(random.unit() * 1e-200) * &Weight::exp((460.0 - scale * random.unit()).into());
            let bottom = &Weight::plain(1.0 + random.unit()) * &Weight::exp((scale * random.unit()).into());
            let [a, b] = [&top, &bottom].map(|weight| Enclosure::weight(weight, bits + 20));
            let found = IBig::from(quotient(&[top, bottom], bits));
            let [low, high] =
                [-2i32, 2].map(|slack| Exact::dyadic((&found + slack).max(IBig::ZERO), -(bits as isize)));
            let [low, high] = [low, high].map(|end| Enclosure::of(&end, bits + 20));
            assert!(low.is_below(&a.div(&b)) && a.div(&b).is_below(&high), "{bits} bits, scale {scale}");
        }
    }
}

/// A matrix whose entries are below `2^-zeros`. Extreme ones have the largest digits that a carried number can.
fn random_matrix(size: usize, limbs: usize, zeros: usize, is_extreme: bool, level: SimdLevel) -> Skew {
    let mut random = random_bits();
    let mut matrix = Skew::new(size, limbs, level);
    for row in 0..size {
        for column in 0..row {
            let mut limb = || if is_extreme { 0x1f_fff0 + random.below(16) } else { random.u32() >> 10 };
            let units = (0..limbs).fold(UBig::ZERO, |units, _| (units << LIMB_BITS) + limb());
            let units = units & ((UBig::ONE << (limbs * LIMB_BITS - zeros)) - 1u8);
            matrix.add(row, column, digits(&units, limbs).map(f64::from));
            assert_eq!(matrix.units(column, row), -IBig::from(units));
        }
    }
    matrix
}

#[test]
fn each_step_is_within_its_error_bound_and_the_same_on_every_processor() {
    let cases = [
        (21, 4, 10, false),
        (12, 9, 75, false),
        (30, 6, 8, true),
        (6, MAX_LIMBS, 8, true),
        (9, 5, 100, false),
    ];
    for (size, limbs, zeros, is_extreme) in cases {
        let levels = SimdLevel::supported().into_iter();
        let mut matrices: Vec<Skew> =
            levels.map(|(_, level)| random_matrix(size, limbs, zeros, is_extreme, level)).collect();
        while matrices[0].size() > 3 {
            let before = matrices[0].clone();
            let mut pair = [0; 2];
            for matrix in &mut matrices {
                pair = matrix.find_pivot(0, &vec![true; before.size()], true).unwrap();
                matrix.eliminate([None; 2], 0).unwrap();
            }
            let [i, j] = pair;
            let others: Vec<usize> = (0..before.size()).filter(|slot| !pair.contains(slot)).collect();
            for (place, &k) in others.iter().enumerate() {
                for &l in &others[..place] {
                    let change =
                        before.units(j, k) * before.units(i, l) - before.units(i, k) * before.units(j, l);
                    let error = matrices[0].units(k, l) - before.units(k, l) - change / before.units(i, j);
                    // The entry itself may be off, and so may two entries of a row whose multipliers are at most 2.
                    assert!(error.abs() <= IBig::from((5 * limbs) << LIMB_BITS), "{limbs} limbs");
                    assert!(matrices.iter().all(|matrix| matrix.units(k, l) == matrices[0].units(k, l)));
                }
            }
            for matrix in &mut matrices {
                matrix.swap_remove(i.max(j));
                matrix.swap_remove(i.min(j));
            }
        }
    }
}
