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
    pub(super) fn keyed_by<K: Clone + Eq + std::hash::Hash, Seed>(
        keys: impl Iterator<Item = (K, Seed)>,
        mut make: impl FnMut(Seed) -> T,
    ) -> Self {
        let mut palette = Self { shades: Vec::new(), shade_of: Vec::new(), len: 0 };
        let (mut known, mut latest) = (FxHashMap::default(), None::<(K, usize)>);
        keys.for_each(|(key, seed)| {
            let shade = match &latest {
                Some((last, shade)) if *last == key => *shade,
                _ => known.get(&key).copied().unwrap_or(palette.shades.len()),
            };
            if shade == palette.shades.len() && known.len() < MOST_REMEMBERED {
                known.insert(key.clone(), shade);
            }
            palette.push(shade, || make(seed));
            latest = Some((key, shade));
        });
        palette
    }

    /// Adds a position, and its item if the shade is new. Shades are listed only once they stop being implied.
    #[inline]
    fn push(&mut self, shade: usize, make: impl FnOnce() -> T) {
        let is_implied =
            self.shade_of.is_empty() && (shade == self.len || shade == 0 && self.shades.len() == 1);
        if !is_implied {
            if self.shade_of.is_empty() {
                self.shade_of = (0..self.len).map(|position| self.shade(position) as u32).collect();
            }
            self.shade_of.push(shade as u32);
        }
        if shade == self.shades.len() {
            self.shades.push(make());
        }
        self.len += 1;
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

    /// The item at every position, if there is only one.
    #[inline]
    pub(crate) fn common(&self) -> Option<&T> {
        self.shades.first().filter(|_| self.shades.len() == 1)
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

    /// Like [`Palette::map`], but gives up at the first item that the function does.
    pub(crate) fn try_map<U>(&self, function: impl FnMut(&T) -> Option<U>) -> Option<Palette<U>> {
        let shades = self.shades.iter().map(function).collect::<Option<_>>()?;
        Some(Palette { shades, shade_of: self.shade_of.clone(), len: self.len })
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
