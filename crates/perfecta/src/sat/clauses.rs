//! Literals, and lists of clauses.

/// A Boolean variable or its negation. The two literals of a variable are neighbours in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(pub u32);

impl Literal {
    /// The literal that holds when the variable has this value.
    #[inline]
    pub fn new(variable: usize, value: bool) -> Self {
        Self((variable as u32) << 1 | u32::from(value))
    }

    #[inline]
    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// The value of the variable that makes the literal hold.
    #[inline]
    pub fn value(self) -> bool {
        self.0 & 1 == 1
    }

    /// Its place in a table of all literals.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The literal of the same sign on the variable that `new_number` gives.
    #[inline]
    pub fn renamed(self, new_number: impl FnOnce(usize) -> usize) -> Self {
        Self::new(new_number(self.variable()), self.value())
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Clauses that lie end to end. No clause holds a variable twice.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Clauses {
    literals: Vec<Literal>,
    starts: Vec<u32>,
}

impl Default for Clauses {
    fn default() -> Self {
        Self { literals: Vec::new(), starts: vec![0] }
    }
}

impl Clauses {
    pub fn push(&mut self, clause: impl IntoIterator<Item = Literal>) {
        self.literals.extend(clause);
        self.starts.push(self.literals.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The literals of all clauses.
    pub fn literals(&self) -> &[Literal] {
        &self.literals
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[Literal] {
        &self.literals[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// The same clauses on the variables that `new_number` gives.
    pub fn renamed(&self, new_number: impl Fn(usize) -> usize) -> Self {
        let literals = self.literals.iter().map(|literal| literal.renamed(&new_number)).collect();
        Self { literals, starts: self.starts.clone() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Literal]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<C: IntoIterator<Item = Literal>> FromIterator<C> for Clauses {
    fn from_iter<I: IntoIterator<Item = C>>(clauses: I) -> Self {
        let mut all = Self::default();
        clauses.into_iter().for_each(|clause| all.push(clause));
        all
    }
}
