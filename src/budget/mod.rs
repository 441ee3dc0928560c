//! What a piece of work may spend: time, steps, paths and memory.
//!
//! A budget is passed down, and can only be narrowed on the way. Each allowance keeps the [`Limit`] that set it, so a
//! report names the one that was reached. Nothing else in the library reads the clock.

#[cfg(target_os = "unknown")]
mod browser_clock;
mod cap;
mod heap;
mod limit;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
#[cfg(not(target_os = "unknown"))]
use std::time::Instant;

#[cfg(target_os = "unknown")]
use browser_clock::Instant;
pub use cap::Cap;
pub use heap::{Counting, HeapMeter};
pub use limit::Limit;

/// Objects need room beside their bytes. It matters where addresses have 32 bits, as in a browser.
pub const MOST_MEMORY: u64 = usize::MAX as u64 / 8 + 1;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    deadline: Option<Instant>,
    interruption: Option<&'static AtomicBool>,
    /// In one execution.
    pub steps: Allowance,
    /// In one enumeration.
    pub paths: Allowance,
    /// The bytes that one execution may hold.
    pub memory: u64,
    /// The calls that may be in progress at once.
    pub depth: usize,
    /// The bytes that one execution may print.
    pub output: u64,
}

/// A number, and the limit that is reached past it.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub most: u64,
    pub limit: Limit,
}

impl Allowance {
    fn narrowed(self, most: u64, limit: Limit) -> Self {
        if most < self.most { Self { most, limit } } else { self }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            deadline: None,
            interruption: None,
            steps: Allowance { most: u64::MAX, limit: Limit::Steps },
            paths: Allowance { most: 100_000, limit: Limit::Paths },
            memory: MOST_MEMORY.min(4 << 30),
            depth: 1 << 20,
            output: 1 << 30,
        }
    }
}

impl Budget {
    /// All work under it gives up once `flag` is set.
    pub fn interrupted_by(self, flag: &'static AtomicBool) -> Self {
        Self { interruption: Some(flag), ..self }
    }

    /// For no longer than `time` from now.
    pub fn within(self, time: Duration) -> Self {
        let end = Instant::now().checked_add(time);
        Self { deadline: end.into_iter().chain(self.deadline).min(), ..self }
    }

    /// For a part of the time that is left.
    pub fn share(self, part: f64) -> Self {
        self.time_left().map_or(self, |left| self.within(left.mul_f64(part)))
    }

    /// For work that is bounded in another way, or that may run past the search that it follows.
    pub fn untimed(self) -> Self {
        Self { deadline: None, ..self }
    }

    /// For saying what was found before an interruption.
    pub fn uninterrupted(self) -> Self {
        Self { interruption: None, ..self }
    }

    /// For one round of a search, which gives each execution no more than `steps`.
    pub fn search_steps(self, steps: u64) -> Self {
        Self { steps: self.steps.narrowed(steps, Limit::SearchSteps), ..self }
    }

    /// For one round of a search, which follows no more than `paths`.
    pub fn search_paths(self, paths: u64) -> Self {
        Self { paths: self.paths.narrowed(paths, Limit::SearchPaths), ..self }
    }

    /// Nothing, if there is no end to it.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn has_time_for(&self, time: Duration) -> bool {
        self.time_left().is_none_or(|left| time < left)
    }

    pub fn is_interrupted(&self) -> bool {
        self.interruption.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    pub fn check_time(&self) -> Result<(), Limit> {
        if self.is_interrupted() {
            Err(Limit::Interrupted)
        } else if self.has_time_for(Duration::ZERO) {
            Ok(())
        } else {
            Err(Limit::Time)
        }
    }

    /// Whether the time is over, or the work was interrupted.
    pub fn is_late(&self) -> bool {
        self.check_time().is_err()
    }
}

/// Measures how long something took, for a report.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tighter_allowance_names_the_limit() {
        let mut budget = Budget::default();
        assert_eq!(budget.search_steps(100).steps.limit, Limit::SearchSteps);
        budget.steps.most = 100;
        assert_eq!(budget.search_steps(100).steps.limit, Limit::Steps);
        assert_eq!(budget.search_steps(99).search_steps(1000).steps.most, 99);
    }

    #[test]
    fn time_is_never_widened_and_an_interruption_is_not_a_timeout() {
        static FLAG: AtomicBool = AtomicBool::new(true);
        assert_eq!(Budget::default().within(Duration::MAX).check_time(), Ok(()));
        let spent = Budget::default().within(Duration::ZERO);
        assert_eq!(spent.within(Duration::from_secs(1000)).check_time(), Err(Limit::Time));
        assert_eq!(spent.interrupted_by(&FLAG).check_time(), Err(Limit::Interrupted));
    }
}
