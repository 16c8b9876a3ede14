//! The nodes of the components that have been compiled, in a bounded amount of memory.

use xxhash_rust::xxh3::xxh3_64;

/// The bytes of an entry beside its key: its record, and its share of slots at their emptiest.
const ENTRY_BYTES: usize = size_of::<Entry>() + 4 * size_of::<u64>();

/// Finds a node by the whole key of its component. The hash only says where to look.
///
/// New and recently found entries go to the young generation. When that has half of the room, the old one is dropped.
#[derive(Default)]
pub(super) struct Cache {
    young: Generation,
    old: Generation,
}

#[derive(Default)]
struct Generation {
    /// Open addressing. A slot holds the upper half of a hash and one more than an entry's number, or 0.
    slots: Vec<u64>,
    entries: Vec<Entry>,
    keys: Vec<u8>,
}

struct Entry {
    start: usize,
    length: u32,
    node: u32,
}

impl Cache {
    pub fn get(&mut self, key: &[u8]) -> Option<u32> {
        let hash = (xxh3_64(key) >> 32) as u32;
        self.young
            .get(hash, key)
            .or_else(|| self.old.get(hash, key).inspect(|&node| self.young.insert(hash, key, node)))
    }

    pub fn insert(&mut self, key: &[u8], node: u32) {
        self.young.insert((xxh3_64(key) >> 32) as u32, key, node);
    }

    pub fn bytes(&self) -> usize {
        self.young.bytes() + self.old.bytes()
    }

    /// Drops entries until the rest take at most `room` bytes.
    pub fn keep_to(&mut self, room: usize) {
        while 2 * self.young.bytes() > room || self.bytes() > room {
            self.old = std::mem::take(&mut self.young);
        }
    }
}

impl Generation {
    fn bytes(&self) -> usize {
        self.keys.len() + ENTRY_BYTES * self.entries.len()
    }

    /// The slots that a hash may lie in, in order.
    fn probes(&self, hash: u32) -> impl Iterator<Item = usize> + use<> {
        let count = self.slots.len();
        (0..count).map(move |step| (hash as usize + step) & (count - 1))
    }

    fn get(&self, hash: u32, key: &[u8]) -> Option<u32> {
        let slots = self.probes(hash).map(|place| self.slots[place]).take_while(|&slot| slot != 0);
        let mut alike = slots
            .filter(|slot| (slot >> 32) as u32 == hash)
            .map(|slot| &self.entries[slot as u32 as usize - 1]);
        alike.find(|entry| &self.keys[entry.start..][..entry.length as usize] == key).map(|entry| entry.node)
    }

    fn insert(&mut self, hash: u32, key: &[u8], node: u32) {
        if 2 * self.entries.len() >= self.slots.len() {
            let larger = vec![0; (2 * self.slots.len()).max(2)];
            let slots = std::mem::replace(&mut self.slots, larger);
            slots.into_iter().filter(|&slot| slot != 0).for_each(|slot| self.place(slot));
        }
        self.entries.push(Entry { start: self.keys.len(), length: key.len() as u32, node });
        self.keys.extend_from_slice(key);
        self.place(u64::from(hash) << 32 | self.entries.len() as u64);
    }

    fn place(&mut self, slot: u64) {
        let free = self.probes((slot >> 32) as u32).find(|&place| self.slots[place] == 0);
        self.slots[free.expect("half of the slots are free")] = slot;
    }
}
