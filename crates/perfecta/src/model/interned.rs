//! Long sequences of few distinct items.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

/// A sequence that stores each repeated item once, so that a uniform lattice costs nothing per site or edge.
///
/// Work that depends only on the item, such as a threshold, is done once per *id*.
#[derive(Clone, Debug)]
pub struct Interned<T> {
    items: Vec<T>,
    /// The id of each position. Empty if there is one id, or one per position.
    id_of: Vec<u32>,
    len: usize,
}

/// Past this many distinct items, looking for repeats costs more than it saves.
const MOST_REMEMBERED: usize = 4096;

impl<T> Interned<T> {
    /// One item at every position.
    pub fn uniform(item: T, len: usize) -> Self {
        Self { items: if len == 0 { Vec::new() } else { vec![item] }, id_of: Vec::new(), len }
    }

    /// An item of its own at each position.
    pub fn distinct(items: Vec<T>) -> Self {
        Self { len: items.len(), items, id_of: Vec::new() }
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
        let mut interned = Self { items: Vec::new(), id_of: Vec::new(), len: 0 };
        let (mut known, mut latest) = (FxHashMap::default(), None::<(K, usize)>);
        keys.for_each(|(key, seed)| {
            let id = match &latest {
                Some((last, id)) if *last == key => *id,
                _ => known.get(&key).copied().unwrap_or(interned.items.len()),
            };
            if id == interned.items.len() && known.len() < MOST_REMEMBERED {
                known.insert(key.clone(), id);
            }
            interned.push(id, || make(seed));
            latest = Some((key, id));
        });
        interned
    }

    /// Adds a position, and its item if the id is new. Ids are listed only once they stop being implied.
    #[inline]
    fn push(&mut self, id: usize, make: impl FnOnce() -> T) {
        let is_implied = self.id_of.is_empty() && (id == self.len || id == 0 && self.items.len() == 1);
        if !is_implied {
            if self.id_of.is_empty() {
                self.id_of = (0..self.len).map(|position| self.id(position) as u32).collect();
            }
            self.id_of.push(id as u32);
        }
        if id == self.items.len() {
            self.items.push(make());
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
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The item at every position, if there is only one.
    #[inline]
    pub(crate) fn common(&self) -> Option<&T> {
        self.items.first().filter(|_| self.items.len() == 1)
    }

    /// Which of the stored items is at a position.
    #[inline]
    pub fn id(&self, position: usize) -> usize {
        if self.items.len() == 1 { 0 } else { self.id_of.get(position).map_or(position, |&id| id as usize) }
    }

    /// The items in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        (0..self.len).map(|position| &self[position])
    }

    /// The sequence with a function applied to each item.
    pub fn map<U>(&self, function: impl FnMut(&T) -> U) -> Interned<U> {
        let items = self.items.iter().map(function).collect();
        Interned { items, id_of: self.id_of.clone(), len: self.len }
    }

    /// Like [`Interned::map`], but gives up at the first item that the function does.
    pub(crate) fn try_map<U>(&self, function: impl FnMut(&T) -> Option<U>) -> Option<Interned<U>> {
        let items = self.items.iter().map(function).collect::<Option<_>>()?;
        Some(Interned { items, id_of: self.id_of.clone(), len: self.len })
    }

    /// The items at the given positions.
    pub fn select(&self, positions: impl IntoIterator<Item = usize>) -> Self
    where
        T: Clone,
    {
        Self::keyed(positions.into_iter().map(|position| self.id(position)), |&id| self.items[id].clone())
    }

    pub(super) fn hash_into(&self, hasher: &mut Xxh3, item: impl Fn(&T, &mut Xxh3)) {
        hasher.update(&(self.items.len() as u64).to_le_bytes());
        self.items.iter().for_each(|id| item(id, hasher));
        self.id_of.iter().for_each(|id| hasher.update(&id.to_le_bytes()));
    }
}

impl<T> std::ops::Index<usize> for Interned<T> {
    type Output = T;

    #[inline]
    fn index(&self, position: usize) -> &T {
        &self.items[self.id(position)]
    }
}

impl Interned<f64> {
    /// The numbers, with one item for those that have the same bits.
    pub(super) fn of_numbers(numbers: &[f64]) -> Self {
        Self::keyed(numbers.iter().map(|number| number.to_bits()), |&bits| f64::from_bits(bits))
    }
}

impl<T> Interned<Option<T>> {
    /// The items, if all are there.
    pub(crate) fn transpose(self) -> Option<Interned<T>> {
        let items = self.items.into_iter().collect::<Option<_>>()?;
        Some(Interned { items, id_of: self.id_of, len: self.len })
    }
}
