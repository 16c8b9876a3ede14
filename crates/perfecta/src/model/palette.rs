//! Long sequences of few distinct items.

use rustc_hash::FxHashMap;

/// A sequence that stores each repeated item once, so that a uniform lattice costs nothing per site or edge.
///
/// Work that depends only on the item, such as a threshold, is done once per *shade*.
#[derive(Clone, Debug)]
pub struct Palette<T> {
    shades: Vec<T>,
    /// The shade of each position. Empty if there is one shade, or one per position.
    shade_of: Vec<u32>,
    len: usize,
}

/// Past this many distinct items, looking for repeats costs more than it saves.
const MOST_REMEMBERED: usize = 4096;

impl<T> Palette<T> {
    /// One item at every position.
    pub fn uniform(item: T, len: usize) -> Self {
        Self { shades: if len == 0 { Vec::new() } else { vec![item] }, shade_of: Vec::new(), len }
    }

    /// An item of its own at each position.
    pub fn distinct(items: Vec<T>) -> Self {
        Self { len: items.len(), shades: items, shade_of: Vec::new() }
    }

    /// One item per key, made once for keys that repeat.
    pub fn keyed<K: Clone + Eq + std::hash::Hash>(
        keys: impl IntoIterator<Item = K>,
        mut make: impl FnMut(&K) -> T,
    ) -> Self {
        Self::keyed_by(keys.into_iter().map(|key| (key.clone(), key)), |key| make(&key))
    }

    /// One item per key, made from the seed that comes with the key's first appearance.
    pub(super) fn keyed_by<K: Eq + std::hash::Hash, Seed>(
        keys: impl Iterator<Item = (K, Seed)>,
        mut make: impl FnMut(Seed) -> T,
    ) -> Self {
        let (mut shades, mut known) = (Vec::new(), FxHashMap::default());
        let shade = |(key, seed)| {
            known.get(&key).copied().unwrap_or_else(|| {
                shades.push(make(seed));
                if known.len() < MOST_REMEMBERED {
                    known.insert(key, shades.len() as u32 - 1);
                }
                shades.len() as u32 - 1
            })
        };
        let shade_of: Vec<u32> = keys.map(shade).collect();
        let (len, implied) = (shade_of.len(), shades.len() == 1 || shades.len() == shade_of.len());
        Self { shades, shade_of: if implied { Vec::new() } else { shade_of }, len }
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no positions.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The stored items. Each is at some position.
    pub fn shades(&self) -> &[T] {
        &self.shades
    }

    /// Which of the stored items is at a position.
    #[inline]
    pub fn shade(&self, position: usize) -> usize {
        if self.shades.len() == 1 {
            0
        } else {
            self.shade_of.get(position).map_or(position, |&shade| shade as usize)
        }
    }

    /// The items in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        (0..self.len).map(|position| &self[position])
    }

    /// The sequence with a function applied to each item.
    pub fn map<U>(&self, function: impl FnMut(&T) -> U) -> Palette<U> {
        Palette {
            shades: self.shades.iter().map(function).collect(),
            shade_of: self.shade_of.clone(),
            len: self.len,
        }
    }

    /// The items at the given positions.
    pub fn select(&self, positions: impl IntoIterator<Item = usize>) -> Self
    where
        T: Clone,
    {
        Self::keyed(positions.into_iter().map(|position| self.shade(position)), |&shade| {
            self.shades[shade].clone()
        })
    }

    pub(super) fn hash_into(
        &self,
        hasher: &mut xxhash_rust::xxh3::Xxh3,
        item: impl Fn(&T, &mut xxhash_rust::xxh3::Xxh3),
    ) {
        hasher.update(&(self.shades.len() as u64).to_le_bytes());
        self.shades.iter().for_each(|shade| item(shade, hasher));
        self.shade_of.iter().for_each(|shade| hasher.update(&shade.to_le_bytes()));
    }
}

impl<T> std::ops::Index<usize> for Palette<T> {
    type Output = T;

    #[inline]
    fn index(&self, position: usize) -> &T {
        &self.shades[self.shade(position)]
    }
}

impl<T> Palette<Option<T>> {
    /// The items, if all are there.
    pub(crate) fn transpose(self) -> Option<Palette<T>> {
        Some(Palette {
            shades: self.shades.into_iter().collect::<Option<_>>()?,
            shade_of: self.shade_of,
            len: self.len,
        })
    }
}
