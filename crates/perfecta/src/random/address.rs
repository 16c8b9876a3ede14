//! Where each random bit comes from.
//!
//! The fields of an address fill disjoint bits of ChaCha's key and nonce, so two addresses never share a stream.

/// What a stream is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The updates of a chain or a method.
    Update,
    /// Further bits for one draw that its first bits did not settle.
    Refine,
    /// The lazy sampler's acceptance coin.
    Accept,
    /// Draws that follow the updates, such as the colours of clusters.
    Finish,
    /// A random graph.
    Graph,
}

/// The randomness of one attempt at one block of rows of one part of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    seed: u64,
    fingerprint: u64,
    part: u32,
    block: u64,
    attempt: u32,
}

impl Key {
    /// The key of pilot runs. It is the same for every seed, and no part of a run has its number.
    pub const PILOT: Self = Self { seed: 0, fingerprint: 0, part: u32::MAX, block: 0, attempt: 0 };

    /// The key of a run. The model's fingerprint makes one seed give unrelated rows for different models.
    pub fn new(seed: u64, fingerprint: u64) -> Self {
        Self { seed, fingerprint, part: 0, block: 0, attempt: 0 }
    }

    /// The key of one of a list of runs that share a seed.
    ///
    /// The item moves the fingerprint by a multiple of an odd number. So two items of one model never share a key, and
    /// items of different models do so no more often than their fingerprints agree.
    pub fn item(self, index: u64) -> Self {
        const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
        Self { fingerprint: self.fingerprint.wrapping_add(index.wrapping_add(1).wrapping_mul(STEP)), ..self }
    }

    /// The key of one part.
    pub fn part(self, part: u32) -> Self {
        Self { part, ..self }
    }

    /// The key of one block, below 2^48.
    pub fn block(self, block: u64) -> Self {
        assert!(block < 1 << 48);
        Self { block, ..self }
    }

    /// The key of the next attempt at the same block.
    pub fn next_attempt(self) -> Self {
        Self { attempt: self.attempt + 1, ..self }
    }

    /// A key for the `index`-th block that another method draws on behalf of this one, with attempts of its own.
    pub fn delegated(self, index: usize) -> Self {
        assert!(index < 1 << 10 && self.attempt == 0);
        Self { attempt: (index as u32 + 1) << 20, ..self }
    }

    /// The stream for a purpose, a sweep and a position below 2^56.
    pub fn address(self, purpose: Purpose, sweep: u32, position: u64) -> Address {
        assert!(position < 1 << 56);
        let halves = |wide: u64| [wide as u32, (wide >> 32) as u32];
        let [seed, fingerprint, block, place] =
            [self.seed, self.fingerprint, self.block, position | (purpose as u64) << 56].map(halves);
        let words = [seed, fingerprint, [self.part, self.attempt], block, [0, sweep], place];
        Address(words.as_flattened().try_into().expect("six pairs"))
    }

    /// The further bits of one draw: that of `value` at `site` in `lane` (below 4096) during `sweep`.
    pub fn refinement(self, sweep: u32, site: usize, lane: usize, value: usize) -> Address {
        assert!(lane < 1 << 12 && value < 1 << 16);
        self.address(Purpose::Refine, sweep, (site as u64) << 28 | (lane as u64) << 16 | value as u64)
    }
}

/// The start of one stream: ChaCha's eight key words, its counter, and three words of nonce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub(super) [u32; 12]);

impl Address {
    /// Moves on by a number of blocks that divides 2^32. The counter carries into key bits that no field uses.
    pub(super) fn advance(&mut self, blocks: u32) {
        self.0[8] = self.0[8].wrapping_add(blocks);
        if self.0[8] == 0 {
            self.0[7] += 1 << 16;
        }
    }
}
