//! Buffers that start on a cache line.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::Word;

/// A slice of at least the requested length, from which a word is loaded without touching two cache lines.
pub(crate) struct Aligned<T>(Vec<Word>, PhantomData<T>);

impl<T: Pod> Aligned<T> {
    pub fn new(len: usize, fill: T) -> Self {
        let mut word = Word::default();
        bytemuck::cast_slice_mut(&mut word.0).fill(fill);
        Self(vec![word; (len * size_of::<T>()).div_ceil(size_of::<Word>())], PhantomData)
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
