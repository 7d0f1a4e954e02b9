//! libuv's thread pool, as a state machine that is told what its threads do.
//!
//! A job is held as a thread takes it, and again before the thread tells the loop of the result. The loop that
//! submitted it lets it past each point at its virtual time. A job that cannot be waited for is set free, and runs as
//! it would in Node.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use crate::protocol::timing::TRIP;
use crate::waiters::Waiters;

#[derive(Clone)]
pub struct Submission<Owner> {
    /// With none, it is not from a steered loop.
    pub owner: Option<Owner>,
    pub number: u32,
    pub time: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Taken,
    Running {
        stops: bool,
    },
    Finished,
    /// It is telling the loop.
    Reporting,
    Free,
}

pub struct Job<Owner> {
    pub id: u64,
    pub submission: Submission<Owner>,
    pub thread: u32,
    pub stage: Stage,
    /// The virtual times at which it takes effect, and at which the loop can hear of it.
    times: Option<(u64, u64)>,
}

pub struct Pool<Owner> {
    /// The threads that have no job.
    pub waiters: Waiters,
    /// In step with libuv's queue, except while a look-up is put off or after a job is cancelled. That only
    /// gives a job another's number.
    submitted: VecDeque<Submission<Owner>>,
    latest: Option<Submission<Owner>>,
    /// In the order in which they were taken.
    jobs: Vec<Job<Owner>>,
    taken: u64,
    /// When a job last gave up its thread.
    thread_freed: u64,
    is_closing: bool,
}

impl<Owner: PartialEq> Job<Owner> {
    fn is_of(&self, owner: &Owner) -> bool {
        self.submission.owner.as_ref() == Some(owner)
    }

    fn due(&self) -> Option<u64> {
        match (self.stage, self.times?) {
            (Stage::Taken, (effect, _)) => Some(effect),
            (Stage::Running { stops: true } | Stage::Finished, (_, end)) => Some(end),
            _ => None,
        }
    }
}

impl<Owner: PartialEq + Clone> Pool<Owner> {
    pub const fn new() -> Self {
        Self {
            waiters: Waiters::new(),
            submitted: VecDeque::new(),
            latest: None,
            jobs: Vec::new(),
            taken: 0,
            thread_freed: 0,
            is_closing: false,
        }
    }

    pub fn job(&self, id: u64) -> Option<&Job<Owner>> {
        self.jobs.iter().find(|job| job.id == id)
    }

    pub fn oldest(&self) -> Option<u64> {
        self.jobs.first().map(|job| job.id)
    }

    pub fn stage(&self, id: u64) -> Option<Stage> {
        self.job(id).map(|job| job.stage)
    }

    fn set_stage(&mut self, id: u64, stage: Stage) {
        self.jobs.iter_mut().filter(|job| job.id == id).for_each(|job| job.stage = stage);
    }

    /// Every job that can have a thread has one.
    pub fn is_settled(&self) -> bool {
        self.waiters.are_at_rest() || self.is_closing
    }

    // What the threads of the pool do.

    /// One has found the queue empty.
    pub fn begin_wait(&mut self) {
        self.waiters.begin_wait();
        self.submitted.clear();
    }

    pub fn take(&mut self, thread: u32) -> Option<&Job<Owner>> {
        let submission = self.submitted.pop_front().or_else(|| self.latest.clone())?;
        let stage = if self.is_closing || submission.owner.is_none() { Stage::Free } else { Stage::Taken };
        self.taken += 1;
        self.jobs.push(Job { id: self.taken, submission, thread, stage, times: None });
        self.waiters.remove_awake();
        self.jobs.last()
    }

    /// Its work is done. Tells whether it must now be held.
    pub fn finish(&mut self, id: u64) -> bool {
        let stops = self.stage(id) == Some(Stage::Running { stops: true });
        if stops {
            self.set_stage(id, Stage::Finished);
        }
        stops
    }

    /// Its thread is back for another job.
    pub fn end(&mut self, id: u64) {
        self.jobs.retain(|job| job.id != id);
        self.waiters.add_awake();
    }

    // What loops do.

    pub fn submit(&mut self, submission: Submission<Owner>) {
        self.submitted.push_back(submission.clone());
        self.latest = Some(submission);
    }

    pub fn has_untimed_job(&self, owner: &Owner) -> bool {
        self.jobs.iter().any(|job| job.is_of(owner) && job.stage == Stage::Taken && job.times.is_none())
    }

    /// Times the jobs that have got a thread. `delays_of` gives by how much the job of a number waits, and takes.
    pub fn time_jobs(&mut self, owner: &Owner, mut delays_of: impl FnMut(u32) -> [u64; 2]) {
        for job in self.jobs.iter_mut().filter(|job| job.is_of(owner) && job.stage == Stage::Taken) {
            job.times.get_or_insert_with(|| {
                let [waits, takes] = delays_of(job.submission.number);
                let effect = job.submission.time.max(self.thread_freed) + TRIP + waits;
                (effect, effect + takes)
            });
        }
    }

    /// With the job's id.
    pub fn next_due(&self, owner: &Owner) -> Option<(u64, u64)> {
        self.jobs.iter().filter(|job| job.is_of(owner)).filter_map(|job| Some((job.due()?, job.id))).min()
    }

    /// Lets a job past its next point. Gives its number if the loop will then hear of it.
    pub fn advance(&mut self, id: u64) -> Option<u32> {
        let job = self.jobs.iter_mut().find(|job| job.id == id)?;
        let (due, stops) =
            (job.due()?, job.stage == Stage::Taken && job.times.is_some_and(|(effect, end)| end > effect));
        job.stage = if job.stage == Stage::Finished { Stage::Reporting } else { Stage::Running { stops } };
        if !stops {
            self.thread_freed = self.thread_freed.max(due);
        }
        (!stops).then_some(job.submission.number)
    }

    /// Lets a job that is due compute beside the one that is awaited. It is still heard of in its turn.
    pub fn start_another(&mut self, owner: &Owner, now: u64) -> Option<u64> {
        let ready = self.jobs.iter_mut().filter(|job| job.is_of(owner) && job.stage == Stage::Taken);
        let next = ready.filter(|job| job.due().is_some_and(|due| due <= now)).min_by_key(|job| job.due())?;
        next.stage = Stage::Running { stops: true };
        Some(next.id)
    }

    pub fn set_free(&mut self, id: u64) {
        self.set_stage(id, Stage::Free);
    }

    /// Lets the jobs of a loop go, or all jobs, for good.
    pub fn release(&mut self, owner: Option<&Owner>) {
        self.is_closing |= owner.is_none();
        let is_released =
            |submission: &Submission<Owner>| owner.is_none() || submission.owner.as_ref() == owner;
        self.jobs
            .iter_mut()
            .filter(|job| is_released(&job.submission))
            .for_each(|job| job.stage = Stage::Free);
        self.submitted
            .iter_mut()
            .chain(&mut self.latest)
            .filter(|it| is_released(it))
            .for_each(|it| it.owner = None);
    }

    /// Whether a job of this loop may end, or get a thread, at any real moment.
    pub fn depends_on_a_free_job(&self, owner: &Owner) -> bool {
        let is_queued = self.submitted.iter().any(|submission| submission.owner.as_ref() == Some(owner));
        self.jobs.iter().any(|job| job.stage == Stage::Free && (is_queued || job.is_of(owner)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::protocol::MS;

    /// The loop that submits it, the time since the one before, and its two delays.
    type Planned = (u8, u64, [u64; 2]);

    fn planned() -> impl Strategy<Value = Vec<Planned>> {
        let delay = || prop_oneof![Just(0), 0..3 * MS];
        prop::collection::vec((0..2_u8, delay(), [delay(), delay()]), 1..20)
    }

    /// Plays libuv's threads and two loops. Gives when each job took effect and was heard of.
    fn play(planned: &[Planned], threads: usize) -> Vec<[u64; 3]> {
        let (mut pool, mut times) = (Pool::<u8>::new(), vec![[0; 3]; planned.len()]);
        let (mut next, mut queued, mut idle, mut now, mut last_submission) = (0, 0, threads, 0, 0);
        loop {
            while queued > 0 && idle > 0 {
                assert_eq!(pool.take(0).unwrap().stage, Stage::Taken);
                (queued, idle) = (queued - 1, idle - 1);
            }
            for owner in [0, 1] {
                pool.time_jobs(&owner, |number| planned[number as usize].2);
                assert!(!pool.has_untimed_job(&owner) && !pool.depends_on_a_free_job(&owner));
            }
            let due = [0, 1].into_iter().filter_map(|owner| pool.next_due(&owner)).min();
            let submission = planned.get(next).map(|&(owner, gap, _)| (last_submission + gap, owner));
            if let Some((time, owner)) = submission.filter(|&(time, _)| due.is_none_or(|(due, _)| time < due))
            {
                pool.submit(Submission { owner: Some(owner), number: next as u32, time });
                (times[next][0], next, queued, now, last_submission) =
                    (time, next + 1, queued + 1, time, time);
            } else if let Some((due, id)) = due {
                assert!(due >= now, "a job falls due in the past");
                now = due;
                let job = pool.job(id).unwrap();
                let (own, was_taken) =
                    (&mut times[job.submission.number as usize], job.stage == Stage::Taken);
                own[1] = if was_taken { now } else { own[1] };
                let is_heard_of = pool.advance(id).is_some();
                assert_eq!(pool.finish(id), !is_heard_of, "a job is held just when it is not yet heard of");
                if is_heard_of {
                    pool.end(id);
                    (own[2], idle) = (now, idle + 1);
                }
            } else {
                assert_eq!((queued, idle), (0, threads), "a job is left over");
                return times;
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn with_threads_to_spare_each_job_takes_just_its_own_delays(planned in planned()) {
            for ([submitted, effect, end], (_, _, [waits, takes])) in play(&planned, planned.len()).into_iter().zip(&planned) {
                prop_assert_eq!((effect, end), (submitted + TRIP + waits, submitted + TRIP + waits + takes));
            }
        }

        #[test]
        fn no_more_jobs_are_under_way_than_there_are_threads(planned in planned(), threads in 1..5_usize) {
            let times = play(&planned, threads);
            for (index, &[submitted, effect, _]) in times.iter().enumerate() {
                let start = effect - TRIP - planned[index].2[0];
                prop_assert!(start >= submitted);
                prop_assert!(times[..index].iter().filter(|earlier| earlier[2] > start).count() < threads);
            }
        }
    }

    #[test]
    fn a_loop_that_ends_holds_no_job_and_others_wait_for_those_in_real_time() {
        let mut pool = Pool::<u8>::new();
        [0, 0, 1]
            .into_iter()
            .for_each(|owner| pool.submit(Submission { owner: Some(owner), number: 0, time: 0 }));
        let first = pool.take(0).unwrap().id;
        assert!(!pool.depends_on_a_free_job(&1));
        pool.release(Some(&0));
        assert!(pool.depends_on_a_free_job(&1));
        assert_eq!([pool.stage(first).unwrap(), pool.take(0).unwrap().stage], [Stage::Free; 2]);
        assert_eq!(pool.take(0).unwrap().stage, Stage::Taken);
    }
}
