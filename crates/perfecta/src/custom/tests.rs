use super::*;
use crate::testing::Law;
use crate::{Control, Epsilon, Error, Options, Rows, Values};

/// A chain on a few numbered states, given by whole numbers.
struct Matrix {
    counts: Vec<Vec<u64>>,
    weights: Vec<u64>,
}

impl Chain for Matrix {
    type State = usize;
    type Error = Error;

    fn start(&self) -> crate::Result<usize> {
        Ok(0)
    }

    fn transitions(&self, &state: &usize) -> crate::Result<Vec<(usize, Rational)>> {
        let row = self.counts.get(state).ok_or(Error::Infeasible("the chain's own error".into()))?;
        Ok(row.iter().map(|&count| count.into()).enumerate().collect())
    }

    fn weight(&self, &state: &usize) -> crate::Result<Rational> {
        Ok(self.weights[state].into())
    }
}

fn matrix<const N: usize>(counts: &[[u64; N]], weights: [u64; N]) -> Matrix {
    Matrix { counts: counts.iter().map(|row| row.to_vec()).collect(), weights: weights.into() }
}

fn promise(mixing: Mixing, states: u64) -> Promise {
    Promise { mixing, least_probability: ratio(1, states) }
}

fn draw(
    chain: &Matrix,
    promise: &Promise,
    count: u64,
    epsilon: f64,
    control: &Control,
) -> crate::Result<Draws<usize>> {
    sample_with(
        chain,
        promise,
        count,
        1,
        &Options { epsilon: Epsilon::Fixed(epsilon), ..Options::default() },
        control,
    )
}

#[test]
fn the_correction_mends_a_visibly_biased_chain() {
    // The first chain's second eigenvalue is 0.9, and its 18 steps leave a bias of 15%. The second is not reversible.
    let cases = [
        (matrix(&[[19, 1], [1, 19]], [1, 1]), promise(Mixing::Gap(0.1), 2)),
        (matrix(&[[1, 1, 0], [0, 3, 1], [1, 0, 5]], [1, 2, 3]), promise(Mixing::time(5), 6)),
    ];
    for (chain, promise) in cases {
        let law = Law::from_weights((0..).zip(&chain.weights).map(|(x, &weight)| (vec![x], weight as f64)));
        let plain = Control::default();
        for (epsilon, control) in
            [(0.3, plain.clone()), (0.3, plain.clone().with_coarse_comparisons()), (1e-20, plain)]
        {
            let draws = draw(&chain, &promise, if epsilon > 0.1 { 40_000 } else { 5_000 }, epsilon, &control)
                .unwrap();
            let cells = draws.states.iter().map(|&state| state as i32).collect();
            assert_eq!(law.test(&Rows::new(1, Values::I32(cells)).unwrap()), Ok(()));
            assert_eq!(draws.receipt.corrections > 10_000, epsilon > 0.1);
        }
    }
}

#[test]
fn threads_and_the_table_change_no_sample() {
    let (chain, promise) =
        (matrix(&[[1, 1, 0], [0, 3, 1], [1, 0, 5]], [1, 2, 3]), promise(Mixing::time(5), 6));
    let draw = |memory, threads| {
        let options = Options { memory, ..Options::default() };
        sample_with(&chain, &promise, 500, 7, &options, &Control::default().with_threads(threads)).unwrap()
    };
    let (tabled, asked) = (draw(1 << 20, 1), draw(1, 3));
    assert_eq!(tabled.states, asked.states);
    assert_ne!(
        tabled.receipt.parts[0]["stationarity_checked"],
        asked.receipt.parts[0]["stationarity_checked"]
    );
}

#[test]
fn false_promises_are_errors_that_say_so() {
    let (slow, cycle) = ([[99, 1], [1, 99]], [[1, 1, 0], [0, 1, 1], [1, 0, 1]]);
    let cases = [
        (matrix(&slow, [1, 1]), promise(Mixing::Gap(0.5), 2), "the mixing bound is false"),
        (matrix(&[[0, 1], [1, 0]], [1, 1]), promise(Mixing::Gap(1.0), 2), "the mixing bound is false"),
        (matrix(&slow, [1, 2]), promise(Mixing::Gap(0.02), 3), "not stationary"),
        (matrix(&slow, [1, 0]), promise(Mixing::Gap(0.02), 3), "not stationary"),
        (matrix(&slow, [0, 1]), promise(Mixing::Gap(0.02), 3), "the start must have a positive weight"),
        (matrix(&cycle, [1, 1, 1]), promise(Mixing::Gap(0.5), 3), "not reversible"),
        (matrix(&cycle, [1, 1, 1]), promise(Mixing::time(2), 2), "least probability is false"),
        (matrix(&[[1, 1], [0, 0]], [1, 1]), promise(Mixing::time(2), 2), "no transitions"),
        (matrix(&[[1, 1]], [1, 1]), promise(Mixing::time(2), 2), "the chain's own error"),
        (matrix(&slow, [1, 1]), promise(Mixing::Gap(f64::NAN), 2), "the spectral gap must be"),
        (matrix(&slow, [1, 1]), promise(Mixing::Gap(1e-30), 2), "out of reach"),
    ];
    for (chain, promise, words) in cases {
        for epsilon in [0.3, Epsilon::NEGLIGIBLE] {
            let error = draw(&chain, &promise, 10, epsilon, &Control::default()).unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
        }
    }
    let error = table::Moves::new(vec![(0, ratio(1, 2)), (1, ratio(1, 3))]).err().unwrap();
    assert!(error.to_string().contains("sum to 5/6"));
}

#[test]
fn the_steps_add_the_two_logarithms() {
    // The paper's product of ln 2 and ln 2^20 gives 10 steps, which is too few for this bit.
    let bit = promise(Mixing::Time { steps: 1, distance: 0.5 / std::f64::consts::E }, 2);
    assert_eq!(bit.steps(&0.5f64.powi(20).into()), Ok(15));
}

#[test]
fn long_numbers_are_chosen_uniformly() {
    let (mut random, third) = (Random::new(1), Natural::from(5u8).pow(40));
    let cells = (0..30_000).map(|_| i32::try_from(random.below_natural(&(&third * 3u8)) / &third).unwrap());
    let law = Law::from_weights((0..3).map(|x| (vec![x], 1.0)));
    assert_eq!(law.test(&Rows::new(1, Values::I32(cells.collect())).unwrap()), Ok(()));
}
