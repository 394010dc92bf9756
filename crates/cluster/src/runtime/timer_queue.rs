//! A queue of values ordered by due time, with at most one entry for each key.

use setpoint_api::{OrdMap, Time};

#[derive(Clone)]
pub struct TimerQueue<K: Ord, V> {
    times: OrdMap<K, Time>,
    due: OrdMap<(Time, K), V>,
}

impl<K: Ord + Clone, V: Clone> TimerQueue<K, V> {
    pub fn time_of(&self, key: &K) -> Option<Time> {
        self.times.get(key).copied()
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.due.get(&(self.time_of(key)?, key.clone()))
    }

    pub fn set(&mut self, key: K, at: Time, value: V) {
        self.cancel(&key);
        self.times.insert(key.clone(), at);
        self.due.insert((at, key), value);
    }

    pub fn cancel(&mut self, key: &K) {
        if let Some(at) = self.time_of(key) {
            self.times.remove(key);
            self.due.remove(&(at, key.clone()));
        }
    }

    pub fn next_at(&self) -> Option<Time> {
        self.due.first().map(|((at, _), _)| *at)
    }

    /// Iterates in order of due time.
    pub fn iter(&self) -> impl Iterator<Item = (Time, &K, &V)> {
        self.due.iter().map(|((at, key), value)| (*at, key, value))
    }

    pub fn pop(&mut self) -> Option<(K, V)> {
        let (key, value) =
            self.due.first().map(|((_, key), value)| (key.clone(), value.clone()))?;
        self.cancel(&key);
        Some((key, value))
    }
}

impl<K: Ord, V> Default for TimerQueue<K, V> {
    fn default() -> Self {
        TimerQueue { times: OrdMap::new(), due: OrdMap::new() }
    }
}
