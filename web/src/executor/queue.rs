//! The executor's queue, which decides whose turn it is.

use super::JobKind;

pub struct Queue<J> {
    entries: Vec<Entry<J>>,
    reservations: Vec<(ReservationId, JobKind)>,
    last_id: u32,
}

struct Entry<J> {
    kind: JobKind,
    job: J,
    /// The real time at which the job wants its next slice.
    due_at: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub struct ReservationId(u32);

impl<J> Queue<J> {
    pub fn new() -> Queue<J> {
        Queue { entries: Vec::new(), reservations: Vec::new(), last_id: 0 }
    }

    pub fn push(&mut self, kind: JobKind, job: J, due_at: f64) {
        self.entries.push(Entry { kind, job, due_at });
    }

    /// Adds the job, or else brings forward the one of its kind. Returns whether anything changed.
    pub fn schedule(&mut self, kind: JobKind, job: J, due_at: f64) -> bool {
        match self.entries.iter_mut().find(|entry| entry.kind == kind) {
            Some(entry) if entry.due_at <= due_at => return false,
            Some(entry) => entry.due_at = due_at,
            None => self.push(kind, job, due_at),
        }
        true
    }

    /// Takes the oldest job of this kind.
    pub fn pop(&mut self, kind: JobKind) -> Option<J> {
        let index = self.entries.iter().position(|entry| entry.kind == kind)?;
        Some(self.entries.remove(index).job)
    }

    /// Returns a paused job to the front. Those that wait behind it are not due before it is.
    pub fn put_back(&mut self, kind: JobKind, job: J, due_at: f64) {
        let waiting = self.entries.iter_mut().filter(|entry| entry.kind == kind);
        waiting.for_each(|entry| entry.due_at = due_at);
        self.entries.insert(0, Entry { kind, job, due_at });
    }

    /// Returns the kind whose turn is next, and when that is.
    pub fn next_due(&self) -> Option<(JobKind, f64)> {
        // The job that ran last is at the front, and must lose a tie.
        let next = self.entries.iter().rev().min_by(|a, b| a.due_at.total_cmp(&b.due_at))?;
        Some((next.kind, next.due_at))
    }

    pub fn reserve(&mut self, kind: JobKind) -> ReservationId {
        self.last_id += 1;
        let id = ReservationId(self.last_id);
        self.reservations.push((id, kind));
        id
    }

    pub fn release(&mut self, id: ReservationId) -> Option<JobKind> {
        let index = self.reservations.iter().position(|(other, _)| *other == id)?;
        Some(self.reservations.remove(index).1)
    }

    /// Removes the jobs and reservations of this kind, and returns the jobs.
    pub fn remove_all(&mut self, kind: JobKind) -> Vec<J> {
        self.reservations.retain(|(_, other)| *other != kind);
        std::iter::from_fn(|| self.pop(kind)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_take_turns_and_jobs_of_one_kind_keep_their_order() {
        let mut queue = Queue::new();
        queue.push(JobKind::Task, "first", 0.0);
        queue.push(JobKind::Task, "second", 1.0);
        queue.push(JobKind::Check, "check", 2.0);
        let turns = [10.0, 20.0, 30.0, 40.0].map(|now| {
            let (kind, _) = queue.next_due().unwrap();
            let job = queue.pop(kind).unwrap();
            queue.put_back(kind, job, now);
            job
        });
        assert_eq!(turns, ["first", "check", "first", "check"]);
        assert_eq!(queue.remove_all(JobKind::Task), ["first", "second"]);
        assert_eq!(queue.next_due(), Some((JobKind::Check, 40.0)));
    }

    #[test]
    fn a_scheduled_job_is_brought_forward_but_never_put_off() {
        let mut queue = Queue::new();
        assert!(queue.schedule(JobKind::LookAhead, "first", 5000.0));
        assert!(!queue.schedule(JobKind::LookAhead, "later", 5050.0));
        assert!(queue.schedule(JobKind::LookAhead, "urgent", 8.0));
        assert_eq!(queue.next_due(), Some((JobKind::LookAhead, 8.0)));
        assert_eq!(queue.remove_all(JobKind::LookAhead), ["first"]);
    }

    #[test]
    fn a_cancelled_reservation_cannot_release_a_later_one() {
        let mut queue = Queue::<()>::new();
        let cancelled = queue.reserve(JobKind::Open);
        queue.remove_all(JobKind::Open);
        let later = queue.reserve(JobKind::Open);
        assert_eq!(queue.next_due(), None);
        assert_eq!(queue.release(cancelled), None);
        assert_eq!(queue.release(later), Some(JobKind::Open));
    }
}
