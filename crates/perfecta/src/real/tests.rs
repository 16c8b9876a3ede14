use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::*;
use crate::testing::Dice;

fn rational(number: &Exact) -> RBig {
    let (mantissa, exponent) = number.parts();
    let power = RBig::from(dashu_int::UBig::ONE << exponent.unsigned_abs());
    if exponent < 0 { RBig::from(mantissa) / power } else { RBig::from(mantissa) * power }
}

/// Floats of every magnitude, many of them with short mantissas.
fn float(dice: &mut Dice) -> f64 {
    let mantissa = (dice.between(-1.0, 1.0) * 2f64.powi(dice.below(54) as i32)).round();
    let range = [4, 70, 1100][dice.below(3)];
    (mantissa * 2f64.powi((dice.below(2 * range) as i32 - range as i32).clamp(-1022, 960))) / 1024.0
}

fn holds(bounds: &Enclosure, truth: &RBig) -> bool {
    let [low, high] = bounds.bounds().map(|end| rational(&end));
    low <= *truth && *truth <= high
}

fn contains(outer: Interval, inner: &Enclosure) -> bool {
    let [low, high] = inner.bounds();
    (&low - &outer.low.into()).sign().is_ge()
        && (outer.high.is_infinite() || (&high - &outer.high.into()).sign().is_le())
}

#[test]
fn exact_arithmetic_equals_rational_arithmetic() {
    let mut dice = Dice::new(1);
    for _ in 0..20_000 {
        let [a, b, c] = [(); 3].map(|()| Exact::from(float(&mut dice)));
        let result = &(&a * &b) + &c;
        assert_eq!(rational(&result), rational(&a) * rational(&b) + rational(&c));
        assert_eq!(&result - &(&b * &a), c, "each number has one form");
    }
}

#[test]
fn bounds_hold_the_exact_result() {
    let mut dice = Dice::new(2);
    for _ in 0..5_000 {
        let numbers = [(); 4].map(|()| Exact::from(float(&mut dice).abs() + f64::MIN_POSITIVE));
        fn formula<N: Bounds>([a, b, c, d]: &[Exact; 4], precision: usize) -> N {
            let top = N::of(&(a * b), precision).mul(&N::of(c, precision));
            top.div(&top.add(&N::of(d, precision))).complement()
        }
        let [a, b, c, d] = numbers.each_ref().map(rational);
        let truth = &d / (a * b * c + &d);
        assert!(holds(&formula(&numbers, 2 + dice.below(100)), &truth));
        let Interval { low, high } = formula(&numbers, 0);
        assert!(holds(&Enclosure::between(&low.into(), &high.into(), 64), &truth));
    }
}

#[test]
fn square_roots_round_outward() {
    let mut dice = Dice::new(4);
    for _ in 0..5_000 {
        let number = Exact::from(float(&mut dice).abs());
        let [low, high] = Enclosure::of(&number, 2 + dice.below(200)).sqrt().bounds().map(|end| &end * &end);
        assert!((&number - &low).sign().is_ge() && (&high - &number).sign().is_ge(), "{number:?}");
    }
}

#[test]
fn own_exp_and_ln_agree_with_correctly_rounded_ones() {
    let mut dice = Dice::new(3);
    for _ in 0..3_000 {
        let x = dice.between(-1.0, 1.0) * [1e-9, 1.0, 30.0, 760.0][dice.below(4)];
        let exponent = &Exact::from(x) * &Exact::from(dice.between(0.9, 1.0));
        assert!(contains(Interval::exp(&exponent, 0), &Enclosure::exp(&exponent, 90)), "{x}");
        let u = exp(-x.abs()).max(5e-324);
        let (low, high) = Interval::point(u).ln();
        assert!(
            contains(Interval { low: -high, high: -low }, &Enclosure::of(&u.into(), 90).minus_ln().unwrap()),
            "{u}"
        );
    }
}

#[test]
fn weights_far_beyond_f64_compare_exactly() {
    let huge = Weight::exp(1e9.into());
    assert!((Enclosure::weight(&huge, 64).bounds()[0].ln() - 1e9).abs() < 1e-3);
    assert_eq!(huge.shifted(&1e-300.into()).compare(&huge), Ordering::Greater);
    // The nearest float to e lies below it.
    assert_eq!(Weight::plain(std::f64::consts::E).compare(&Weight::exp(Exact::ONE)), Ordering::Less);
    assert_eq!(Weight::ZERO.compare(&Weight::exp((-1e9).into())), Ordering::Less);
}
