//! Finding the entry of a table that each of many rows reads.

/// The workspace.
#[derive(Default)]
pub(crate) struct Locator {
    entries: Vec<u32>,
    short: Vec<u16>,
}

impl Locator {
    /// The entry of each of the first `rows` rows. The `scope` gives each variable's number of values and its column,
    /// the slowest first.
    #[inline(always)]
    pub fn entries<'a>(&mut self, scope: impl Iterator<Item = (u16, &'a [u16])>, rows: usize) -> &[u32] {
        self.entries.clear();
        if rows == 1 {
            self.entries
                .push(scope.fold(0, |entry, (size, column)| entry * u32::from(size) + u32::from(column[0])));
            return &self.entries;
        }
        // Sixteen-bit lanes are twice as many, and they hold the entry of the first variables.
        self.short.clear();
        self.short.resize(rows, 0);
        let mut rest = scope.peekable();
        let mut so_far = 1;
        while let Some((size, column)) = rest.next_if(|&(size, _)| so_far * usize::from(size) <= 1 << 16) {
            for (entry, &rank) in self.short.iter_mut().zip(column) {
                *entry = entry.wrapping_mul(size).wrapping_add(rank);
            }
            so_far *= usize::from(size);
        }
        self.entries.resize(rows, 0);
        for (entry, &short) in self.entries.iter_mut().zip(&self.short) {
            *entry = short.into();
        }
        for (size, column) in rest {
            for (entry, &rank) in self.entries.iter_mut().zip(column) {
                *entry = entry.wrapping_mul(size.into()).wrapping_add(rank.into());
            }
        }
        &self.entries
    }
}
