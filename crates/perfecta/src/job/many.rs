//! Many requests in one call, shared among threads.

use super::{Draws, Plan, Request, Run};
use crate::choice::Costed;
use crate::control::Control;
use crate::error::{Error, Result};

/// A run that costs this much, and has enough blocks for all threads, is worth having them to itself.
const WORTH_ALL_THREADS: f64 = 5e7;
/// The most requests of one task, and the tasks that each thread should get at least, to even out their lengths.
const LONGEST_TASK: usize = 16;
const TASKS_PER_THREAD: usize = 16;

/// Draws all rows of each request. Equal requests get independent rows.
///
/// A request that is not an [item](Request::item) yet becomes the item of its place in the list.
///
/// ```
/// use perfecta::{Control, LabelledGraph, Model, Request, sample_many};
///
/// let model = Model::hard_core(&LabelledGraph::generate("grid:4x4")?, 1.0)?;
/// let draws = sample_many(&vec![Request::new(&model).rows(10); 2], 1, &Control::default())?;
/// assert_ne!(draws[0].rows, draws[1].rows);
/// # Ok::<(), perfecta::Error>(())
/// ```
pub fn sample_many(requests: &[Request], seed: u64, control: &Control) -> Result<Vec<Draws>> {
    run_many(requests, seed, control, |place| format!("item {place}"), Run::draws, |_| {})
}

/// Like [`sample_many`], for whatever `work` makes of each run.
///
/// A failure begins with the `name` of its place in the list. `progress` is told the share of the list that is done.
pub fn run_many<T: Send>(
    requests: &[Request],
    seed: u64,
    control: &Control,
    name: impl Fn(usize) -> String + Sync,
    work: impl Fn(&Run, &Control) -> Result<T> + Sync,
    mut progress: impl FnMut(f64),
) -> Result<Vec<T>> {
    let request = |place: usize| {
        let request = &requests[place];
        Ok(request.clone().item(request.item.unwrap_or(place as u64)))
    };
    let mut results: Vec<Option<T>> = requests.iter().map(|_| None).collect();
    let mut done = 0;
    let list = List { len: requests.len(), request: &request, name: &name, seed };
    list.run(control, work, |place, result| {
        results[place] = Some(result);
        done += 1;
        progress(done as f64 / requests.len() as f64);
    })?;
    Ok(results.into_iter().flatten().collect())
}

/// Requests that are made as they are needed.
pub(super) struct List<'a> {
    pub len: usize,
    pub request: &'a (dyn Fn(usize) -> Result<Request> + Sync),
    pub name: &'a (dyn Fn(usize) -> String + Sync),
    pub seed: u64,
}

enum Outcome<T> {
    Done(T),
    Large(Box<Plan>),
}

impl List<'_> {
    /// Hands each place and its result to `sink`, on the calling thread and in any order.
    ///
    /// Threads take a request each. A large one is only planned, and is run later with all threads and all the memory.
    /// This decides when a row is drawn, and never which.
    pub fn run<T: Send>(
        &self,
        control: &Control,
        work: impl Fn(&Run, &Control) -> Result<T> + Sync,
        mut sink: impl FnMut(usize, T),
    ) -> Result<()> {
        let threads = control.thread_count();
        let finish = |plan: Plan, control: &Control| work(&Run::new(plan, self.seed, control)?, control);
        let begin = |place: usize, control: &Control| {
            let plan = (self.request)(place)?.plan(control)?;
            plan.check_reach()?;
            if is_large(&plan, threads) {
                return Ok(Outcome::Large(Box::new(plan)));
            }
            finish(plan, control).map(Outcome::Done)
        };
        let named = |place: usize| move |error: Error| error.about(&(self.name)(place));
        let length = (self.len / (TASKS_PER_THREAD * threads)).clamp(1, LONGEST_TASK);
        let task = |index: u64, control: &Control| {
            let control = control.clone().with_threads(1);
            let first = index as usize * length;
            let outcome = |place| Ok((place, begin(place, &control).map_err(named(place))?));
            (first..self.len.min(first + length)).map(outcome).collect::<Result<Vec<_>>>()
        };
        // What a request costs is known only once it is planned, and even two may be worth a thread each.
        let cost = if self.len > 1 { f64::INFINITY } else { 0.0 };
        let mut large = Vec::new();
        control.in_order(0..self.len.div_ceil(length) as u64, cost, usize::MAX, task, |outcomes| {
            for (place, outcome) in outcomes {
                match outcome {
                    Outcome::Done(result) => sink(place, result),
                    Outcome::Large(plan) => large.push((place, *plan)),
                }
            }
            Ok::<(), Error>(())
        })?;
        for (place, plan) in large {
            sink(place, finish(plan, control).map_err(named(place))?);
        }
        Ok(())
    }
}

fn is_large(plan: &Plan, threads: usize) -> bool {
    let memory: u64 = plan.partition.parts.iter().map(|part| part.offer.memory).sum();
    let blocks = plan.rows().div_ceil(plan.block_rows());
    let is_long = plan.partition.cost() > WORTH_ALL_THREADS && blocks >= 2 * threads as u64;
    is_long || memory > plan.request.options.memory / threads as u64
}
