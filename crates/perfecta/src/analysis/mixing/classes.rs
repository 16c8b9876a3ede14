//! Communicating classes and their periods, which depend only on which entries are positive.

use std::borrow::Cow;

use serde::Serialize;

use crate::analysis::linalg::Sparse;

const UNSEEN: u32 = u32::MAX;

/// A largest set of states that can all reach each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Class {
    /// The states, ascending and counted from 0.
    pub states: Vec<u32>,
    /// Whether the chain never leaves the class. The states of other classes are transient.
    pub closed: bool,
    /// The greatest common divisor of the possible return times, or 0 for a state that is never returned to.
    pub period: u64,
}

/// The classes of a chain, in the order of their first states.
pub(crate) struct Classes {
    pub list: Vec<Class>,
    pub class_of: Vec<u32>,
    /// The position of each state within its class.
    place: Vec<u32>,
}

impl Classes {
    pub fn of(moves: &Sparse) -> Self {
        let (mut class_of, depth) = strong_components(moves);
        let (mut list, mut place) = (Vec::<Class>::new(), Vec::new());
        let mut renumbered = vec![UNSEEN; moves.len()];
        for (x, class) in class_of.iter_mut().enumerate() {
            if renumbered[*class as usize] == UNSEEN {
                renumbered[*class as usize] = list.len() as u32;
                list.push(Class { states: Vec::new(), closed: true, period: 0 });
            }
            *class = renumbered[*class as usize];
            place.push(list[*class as usize].states.len() as u32);
            list[*class as usize].states.push(x as u32);
        }
        for x in 0..moves.len() {
            let class = &mut list[class_of[x] as usize];
            for y in moves.columns(x).iter().map(|&y| y as usize) {
                if class_of[y] != class_of[x] {
                    class.closed = false;
                } else if class.period != 1 {
                    // A class is a subtree of the search, so depths are the lengths of paths within it.
                    class.period = gcd(class.period, (depth[x] + 1).abs_diff(depth[y]).into());
                }
            }
        }
        Self { list, class_of, place }
    }

    /// The moves within one class.
    pub fn block<'a>(&self, moves: &'a Sparse, class: usize) -> Cow<'a, Sparse> {
        if self.list.len() == 1 {
            return Cow::Borrowed(moves);
        }
        let place = |y: usize| (self.class_of[y] as usize == class).then(|| self.place[y] as usize);
        Cow::Owned(moves.among(&self.list[class].states, place))
    }

    pub fn closed(&self) -> impl Iterator<Item = &Class> {
        self.list.iter().filter(|class| class.closed)
    }

    /// The least common multiple of the periods of the closed classes, or `u64::MAX` if that is less.
    pub fn period(&self) -> u64 {
        let multiple = |all: u64, class: &Class| (all / gcd(all, class.period)).checked_mul(class.period);
        self.closed().try_fold(1, multiple).unwrap_or(u64::MAX)
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Tarjan's algorithm without recursion: a representative of each state's component, and its depth in the search.
fn strong_components(moves: &Sparse) -> (Vec<u32>, Vec<u32>) {
    let n = moves.len();
    let (mut component, mut depth) = (vec![UNSEEN; n], vec![0; n]);
    let (mut order, mut low) = (vec![UNSEEN; n], vec![UNSEEN; n]);
    let mut open = Vec::new();
    let mut path = Vec::new();
    let mut seen = 0;
    for root in 0..n {
        path.extend((order[root] == UNSEEN).then(|| (root, moves.columns(root).iter())));
        while let Some((x, mut successors)) = path.pop() {
            if order[x] == UNSEEN {
                (order[x], low[x], depth[x]) = (seen, seen, path.len() as u32);
                seen += 1;
                open.push(x);
            }
            let fresh = successors.by_ref().map(|&y| y as usize).find(|&y| {
                if component[y] == UNSEEN {
                    low[x] = low[x].min(order[y]);
                }
                order[y] == UNSEEN
            });
            if let Some(y) = fresh {
                path.extend([(x, successors), (y, moves.columns(y).iter())]);
            } else if low[x] == order[x] {
                while component[x] == UNSEEN {
                    component[open.pop().expect("x is open")] = x as u32;
                }
            } else if let Some(&(parent, _)) = path.last() {
                low[parent] = low[parent].min(low[x]);
            }
        }
    }
    (component, depth)
}
