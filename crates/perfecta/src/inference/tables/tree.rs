//! The tree of buckets that an order of elimination defines.

use std::ops::Range;

use crate::control::Control;
use crate::error::Result;
use crate::graph::Graph;

const NONE: u32 = u32::MAX;

/// The steps of an elimination. Each sums out one variable and leaves a *message*: a table on its *scope*, the later
/// variables that are then joined to it. The message goes to the step of the first of them, its parent.
///
/// Variables are named by their steps here. The steps are in post-order, so each subtree is a range of them.
#[derive(Debug)]
pub(crate) struct Tree {
    variables: Vec<u32>,
    steps: Vec<u32>,
    firsts: Vec<u32>,
    odd: Vec<bool>,
    starts: Vec<usize>,
    scopes: Vec<u32>,
}

impl Tree {
    /// The tree of an order that lists every vertex once.
    pub fn new(graph: &Graph, order: &[u32], control: &Control) -> Result<Self> {
        let count = order.len();
        let mut places = vec![0; count];
        order.iter().zip(0..).for_each(|(&v, place)| places[v as usize] = place);
        let (mut starts, mut scopes) = (vec![0], Vec::<u32>::new());
        let (mut youngest, mut elder) = (vec![NONE; count], vec![NONE; count]);
        let (mut sizes, mut scope) = (vec![1u32; count], Vec::new());
        for (place, &v) in order.iter().enumerate() {
            if place % 4096 == 4095 {
                control.check()?;
            }
            let neighbors = graph.neighbors(v as usize).iter().map(|&u| places[u as usize]);
            scope.extend(neighbors.filter(|&later| later as usize > place));
            let mut child = youngest[place];
            while child != NONE {
                scope.extend_from_slice(&scopes[starts[child as usize] + 1..starts[child as usize + 1]]);
                child = elder[child as usize];
            }
            scope.sort_unstable();
            scope.dedup();
            if let Some(&parent) = scope.first() {
                elder[place] = std::mem::replace(&mut youngest[parent as usize], place as u32);
                sizes[parent as usize] += sizes[place];
            }
            scopes.append(&mut scope);
            starts.push(scopes.len());
        }
        // From the roots down, each subtree takes the last steps that its parent has left. A scope lies on the
        // path to the root, so it stays ascending.
        let blank = || vec![0u32; count];
        let (mut variables, mut steps, mut firsts, mut odd) = (blank(), blank(), blank(), vec![false; count]);
        let (mut left, mut left_for_roots) = (blank(), count as u32);
        let scope_at = |place: usize| &scopes[starts[place]..starts[place + 1]];
        let step_at = |steps: &[u32], place: u32| steps[order[place as usize] as usize];
        for (place, &v) in order.iter().enumerate().rev() {
            let parent = scope_at(place).first();
            let end = parent.map_or(&mut left_for_roots, |&parent| &mut left[parent as usize]);
            let step = *end as usize - 1;
            *end -= sizes[place];
            (firsts[step], variables[step], steps[v as usize]) = (*end, v, step as u32);
            odd[step] = parent.is_some_and(|&parent| !odd[step_at(&steps, parent) as usize]);
            left[place] = step as u32;
        }
        let (mut new_starts, mut new_scopes) = (vec![0], Vec::with_capacity(scopes.len()));
        for &v in &variables {
            let scope = scope_at(places[v as usize] as usize);
            new_scopes.extend(scope.iter().map(|&place| step_at(&steps, place)));
            new_starts.push(new_scopes.len());
        }
        Ok(Self { variables, steps, firsts, odd, starts: new_starts, scopes: new_scopes })
    }

    /// The number of steps.
    pub fn len(&self) -> usize {
        self.variables.len()
    }

    /// The system's number of the variable that a step sums out.
    #[inline]
    pub fn variable(&self, step: usize) -> usize {
        self.variables[step] as usize
    }

    /// The step that sums out a variable of the system.
    #[inline]
    pub fn step(&self, variable: usize) -> usize {
        self.steps[variable] as usize
    }

    /// The scope of a step's message, ascending.
    #[inline]
    pub fn scope(&self, step: usize) -> &[u32] {
        &self.scopes[self.starts[step]..self.starts[step + 1]]
    }

    /// The step and all those whose messages reach it.
    #[inline]
    pub fn subtree(&self, step: usize) -> Range<usize> {
        self.firsts[step] as usize..step + 1
    }

    /// The steps whose messages this one takes, the latest first.
    #[inline]
    pub fn children(&self, step: usize) -> impl Iterator<Item = usize> + Clone {
        let before = move |end: usize| (end > self.firsts[step] as usize).then(|| end - 1);
        std::iter::successors(before(step), move |&child| before(self.firsts[child] as usize))
    }

    /// Whether a step's message has the scope of its elder sibling's, so that a pass can multiply it into that one.
    #[inline]
    pub fn repeats_scope(&self, step: usize) -> bool {
        let scope = self.scope(step);
        let elder = (self.firsts[step] as usize).checked_sub(1);
        !scope.is_empty() && elder.is_some_and(|elder| self.scope(elder) == scope)
    }

    /// Which of two stacks holds a step's message. Its children's are on top of the other, so none is ever moved.
    #[inline]
    pub fn side(&self, step: usize) -> usize {
        self.odd[step].into()
    }
}
