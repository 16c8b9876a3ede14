//! The trace of a search: a decision-DNNF.

use crate::sat::Literal;

/// Nodes, each of which stands for the solutions of a component. A node comes after its children.
///
/// A node has one [`Branch`] or two, which disagree on a variable, and each covers all the variables that count in
/// the component, once. Node `v`, for each variable `v`, leaves that variable free.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nodes {
    starts: Vec<u32>,
    /// For each branch: the number of its literals, that of its children, and then those.
    words: Vec<u32>,
}

/// Some literals, and components that are independent given them.
#[derive(Clone, Copy)]
pub(crate) struct Branch<'a> {
    literals: &'a [u32],
    pub children: &'a [u32],
}

impl<'a> Branch<'a> {
    #[inline]
    pub fn literals(&self) -> impl ExactSizeIterator<Item = Literal> + use<'a> {
        self.literals.iter().map(|&code| Literal(code))
    }
}

/// The branches of the nodes that are not finished, innermost last.
#[derive(Default)]
pub(super) struct Drafts(Vec<u32>);

impl Drafts {
    /// The place at which the next branch will start.
    pub fn end(&self) -> usize {
        self.0.len()
    }

    /// Starts a branch without children.
    pub fn open(&mut self, literals: impl Iterator<Item = Literal>) {
        let start = self.0.len();
        self.0.extend([0, 0]);
        self.0.extend(literals.map(|literal| literal.0));
        self.0[start] = (self.0.len() - start - 2) as u32;
    }

    /// Adds a child to the last branch, which starts at `branch`.
    pub fn add_child(&mut self, branch: usize, node: u32) {
        self.0[branch + 1] += 1;
        self.0.push(node);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Nodes {
    /// The nodes of free variables.
    pub(super) fn new(variables: usize) -> Self {
        let free = |v: usize| [false, true].map(|value| [1, 0, Literal::new(v, value).0]);
        Self {
            starts: (0..=variables as u32).map(|v| 6 * v).collect(),
            words: (0..variables).flat_map(free).flatten().collect(),
        }
    }

    /// Makes a node of the drafts from `start` on.
    pub(super) fn finish(&mut self, drafts: &mut Drafts, start: usize) -> u32 {
        self.words.extend(drafts.0.drain(start..));
        self.starts.push(self.words.len() as u32);
        self.len() as u32 - 1
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The literals, children and counts of all branches, which the time of a pass follows.
    pub fn words(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub fn branches(&self, node: usize) -> impl Iterator<Item = Branch<'_>> {
        let mut rest = &self.words[self.starts[node] as usize..self.starts[node + 1] as usize];
        std::iter::from_fn(move || {
            let counts = rest.split_off(..2)?;
            let literals = rest.split_off(..counts[0] as usize)?;
            Some(Branch { literals, children: rest.split_off(..counts[1] as usize)? })
        })
    }
}
