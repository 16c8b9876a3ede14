//! Chains whose transitions and weights are Python functions.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use perfecta::custom::{self, Integer, Mixing, Natural, Promise, Rational};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList};

use crate::error::{Raised, Result};
use crate::report::json;
use crate::work::{Means, Watch};

fn invalid(message: String) -> Raised {
    perfecta::Error::Invalid(message).into()
}

/// Large numbers cross in hexadecimal, on whose length Python sets no limit.
fn integer(number: &Bound<'_, PyAny>) -> Result<Integer> {
    if let Ok(small) = number.extract::<i64>() {
        return Ok(small.into());
    }
    let digits = number.call_method1("__format__", ("x",))?.to_string();
    Integer::from_str_radix(&digits, 16).map_err(|_| invalid(format!("{number} is not a whole number")))
}

/// Reads an `int`, a `Fraction` or any other `numbers.Rational`.
fn rational(what: &str, number: &Bound<'_, PyAny>) -> Result<Rational> {
    let py = number.py();
    let parts = [intern!(py, "numerator"), intern!(py, "denominator")].map(|name| number.getattr(name));
    if let [Ok(numerator), Ok(denominator)] = parts
        && let Ok(denominator) = Natural::try_from(integer(&denominator)?)
        && !denominator.is_zero()
    {
        return Ok(Rational::from_parts(integer(&numerator)?, denominator));
    }
    Err(invalid(format!(
        "{what} must be an int or a Fraction, since a float has been rounded, not {number:?}"
    )))
}

/// Exact choices for a chain's step function. No rounding decides any of them.
#[pyclass(module = "perfecta")]
pub(crate) struct Random(Box<custom::Random>);

#[pymethods]
impl Random {
    /// A source of its own, for trying out a step.
    #[new]
    fn new(seed: u64) -> Self {
        Self(custom::Random::new(seed).into())
    }

    /// Choose a uniform whole number from 0 to `count - 1`. The count may have any size.
    fn below<'py>(&mut self, count: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        let py = count.py();
        if let Ok(count @ 1..) = count.extract::<usize>() {
            return Ok(PyInt::new(py, self.0.below(count)).into_any());
        }
        let large = count.is_instance_of::<PyInt>().then(|| integer(count)).transpose()?;
        let large = large.and_then(|count| Natural::try_from(count).ok()).filter(|count| !count.is_zero());
        let large = large.ok_or_else(|| invalid(format!("below needs a positive int, not {count:?}")))?;
        Ok(py.get_type::<PyInt>().call1((format!("{:x}", self.0.below_natural(&large)), 16))?)
    }

    /// Give `True` with this probability, an `int` or a `Fraction`. One of 1 or more always gives `True`.
    fn chance(&mut self, probability: &Bound<'_, PyAny>) -> Result<bool> {
        Ok(self.0.chance(&rational("a chance", probability)?))
    }
}

/// A hashable Python value. It is cloned, hashed and mostly compared without the interpreter's lock.
#[derive(Clone)]
struct State<'a> {
    object: Arc<Py<PyAny>>,
    hash: isize,
    /// Where a failure of `==` waits, since [`PartialEq`] cannot return one.
    watch: &'a Watch,
}

impl Hash for State<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.hash.hash(hasher);
    }
}

impl PartialEq for State<'_> {
    fn eq(&self, other: &Self) -> bool {
        let compare = |py: Python<'_>| self.object.bind(py).eq(&*other.object);
        self.object.is(&*other.object)
            || self.hash == other.hash
                && Python::attach(compare).map_err(|error| self.watch.keep(error)) == Ok(true)
    }
}

impl Eq for State<'_> {}

/// The start, the transitions as a list of pairs, the weight, and perhaps a step.
#[derive(FromPyObject)]
pub(crate) struct Functions(Py<PyAny>, Py<PyAny>, Py<PyAny>, Option<Py<PyAny>>);

struct Chain<'a> {
    functions: &'a Functions,
    /// The object through which the step function sees each sample's randomness.
    random: &'a Py<Random>,
    watch: &'a Watch,
}

impl<'a> Chain<'a> {
    fn state(&self, object: Bound<'_, PyAny>) -> Result<State<'a>> {
        let hash = object.hash().map_err(|error| invalid(format!("a state must be hashable: {error}")))?;
        Ok(State { object: object.unbind().into(), hash, watch: self.watch })
    }
}

impl<'a> custom::Chain for Chain<'a> {
    type State = State<'a>;
    type Error = Raised;

    fn start(&self) -> Result<State<'a>> {
        Python::attach(|py| self.state(self.functions.0.bind(py).clone()))
    }

    fn transitions(&self, state: &State) -> Result<Vec<(State<'a>, Rational)>> {
        Python::attach(|py| {
            let moves: Vec<(Bound<'_, PyAny>, Bound<'_, PyAny>)> =
                self.functions.1.bind(py).call1((&*state.object,))?.extract()?;
            let convert =
                |(next, chance)| Ok((self.state(next)?, rational("a transition's chance", &chance)?));
            moves.into_iter().map(convert).collect()
        })
    }

    fn weight(&self, state: &State) -> Result<Rational> {
        Python::attach(|py| rational("a weight", &self.functions.2.bind(py).call1((&*state.object,))?))
    }

    fn step(&self, state: &mut State<'a>, random: &mut custom::Random) -> Result<bool> {
        let Some(step) = &self.functions.3 else { return Ok(false) };
        Python::attach(|py| {
            // A Python object cannot borrow, so the source moves into it for the call, and then back.
            let mut swap =
                || self.random.try_borrow_mut(py).map(|mut own| std::mem::swap(&mut *own.0, random));
            swap().map_err(PyErr::from)?;
            let next = step.bind(py).call1((&*state.object, self.random));
            swap().map_err(PyErr::from)?;
            *state = self.state(next?)?;
            Ok(true)
        })
    }
}

/// The least probability, a mixing time or none, and that time's distance or else the gap.
#[derive(FromPyObject)]
pub(crate) struct Bounds<'py>(Bound<'py, PyAny>, Option<u64>, f64);

/// Exact states of a user's chain, with the receipt as JSON.
#[pyfunction]
pub(crate) fn sample_chain<'py>(
    functions: Functions,
    bounds: Bounds<'py>,
    rows: u64,
    means: Means,
) -> Result<(Bound<'py, PyList>, String)> {
    let (seed, options, work) = means.parse()?;
    let Bounds(least, steps, number) = bounds;
    let py = least.py();
    let mixing = steps.map_or(Mixing::Gap(number), |steps| Mixing::Time { steps, distance: number });
    let promise = Promise { mixing, least_probability: rational("the least probability", &least)? };
    let random = Py::new(py, Random::new(0))?;
    let (states, receipt) = work.run(py, |control, watch| {
        let chain = Chain { functions: &functions, random: &random, watch };
        // More threads would only queue for the interpreter's lock.
        let control = control.clone().with_threads(1);
        let draw = || custom::sample_with(&chain, &promise, rows, seed, &options, &control);
        // Taking the lock anew at each step would wait for any other busy thread each time.
        let draws = if functions.3.is_some() { Python::attach(|_| draw()) } else { draw() }?;
        Ok((draws.states.into_iter().map(|state| state.object).collect::<Vec<_>>(), json(&draws.receipt)))
    })?;
    Ok((PyList::new(py, states.iter().map(|state| state.bind(py)))?, receipt))
}
