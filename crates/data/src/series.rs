//! A sequence that grows at the back and shrinks at the front, and whose clones share structure.

use std::rc::Rc;

/// The items in a chunk. The first edit after a clone copies one chunk and the list of chunks.
const CHUNK_LEN: usize = 32;

pub struct Series<T> {
    chunks: Rc<Vec<Rc<Vec<T>>>>,
    /// How many items of the first chunk have been popped. They are freed with the whole chunk.
    skipped: usize,
    len: usize,
}

impl<T> Series<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, position: usize) -> Option<&T> {
        let index = self.skipped + position;
        self.chunks.get(index / CHUNK_LEN)?.get(index % CHUNK_LEN)
    }

    pub fn first(&self) -> Option<&T> {
        self.get(0)
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &T> {
        (0..self.len).rev().map_while(|position| self.get(position))
    }
}

impl<T: Clone> Series<T> {
    pub fn get_mut(&mut self, position: usize) -> Option<&mut T> {
        let index = self.skipped + position;
        Rc::make_mut(Rc::make_mut(&mut self.chunks).get_mut(index / CHUNK_LEN)?)
            .get_mut(index % CHUNK_LEN)
    }

    pub fn push(&mut self, item: T) {
        let chunks = Rc::make_mut(&mut self.chunks);
        let last = (self.skipped + self.len) / CHUNK_LEN;
        if last == chunks.len() {
            chunks.push(Rc::default());
        }
        Rc::make_mut(&mut chunks[last]).push(item);
        self.len += 1;
    }

    pub fn pop_first(&mut self) -> Option<T> {
        let first = self.first()?.clone();
        self.skipped = (self.skipped + 1) % CHUNK_LEN;
        self.len -= 1;
        if self.skipped == 0 {
            Rc::make_mut(&mut self.chunks).remove(0);
        }
        Some(first)
    }
}

impl<T> Clone for Series<T> {
    fn clone(&self) -> Self {
        Series { chunks: self.chunks.clone(), ..*self }
    }
}

impl<T> Default for Series<T> {
    fn default() -> Self {
        Series { chunks: Rc::default(), skipped: 0, len: 0 }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_queue_and_leaves_its_clones_alone() {
        let mut series = Series::default();
        let mut plain = VecDeque::new();
        let mut random = crate::test_rng();
        for number in 0..3000 {
            let before = (series.clone(), plain.clone());
            let index = random(100) as usize;
            let is_growing = number / 500 % 2 == 0;
            if (random(3) > 0) == is_growing {
                series.push(number);
                plain.push_back(number);
            } else {
                assert_eq!(series.pop_first(), plain.pop_front());
            }
            let negate = |item: &mut i32| std::mem::replace(item, -*item);
            assert_eq!(series.get_mut(index).map(negate), plain.get_mut(index).map(negate));
            assert!(series.newest_first().eq(plain.iter().rev()));
            assert!(before.0.newest_first().eq(before.1.iter().rev()));
        }
    }
}
