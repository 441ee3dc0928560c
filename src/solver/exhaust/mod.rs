//! Deciding conditions by trying every assignment, in vectorized batches and on several threads.

mod kernel;
mod program;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use self::kernel::{BATCH, Evaluator, Lane};
use self::program::Program;
use super::{Answer, must_stop};
use crate::domain::{BitVec, Bits, Model, Term, subterms_where};

const MAX_BITS: u32 = 36;
const MAX_WIDTH: u32 = 128;
/// About how much work a thread takes on at a time, in picoseconds.
const CHUNK_TIME: u64 = 1_000_000_000;

/// The variables and inputs in order of first occurrence, if their assignments can be enumerated.
fn leaves(conditions: &[Term]) -> Option<Vec<Term>> {
    let terms = subterms_where(conditions, |_| true);
    let is_supported = |term: &&Term| {
        term.as_input().is_none_or(|(_, arguments)| arguments.is_empty())
            && term.operands().iter().chain([*term]).all(|value| value.width() <= MAX_WIDTH)
    };
    let leaves: Vec<_> = terms.iter().copied().filter(|term| term.operands().is_empty()).cloned().collect();
    (terms.iter().all(is_supported) && leaves.iter().map(Term::width).sum::<u32>() <= MAX_BITS).then_some(leaves)
}

/// An estimate of how long [`exhaust`] takes on one thread, the same in every run. `None` if it cannot run.
pub fn exhaust_cost(conditions: &[Term]) -> Option<Duration> {
    let program = Program::compile(conditions, &leaves(conditions)?);
    Some(Duration::from_nanos(program.picoseconds().saturating_mul(program.assignments.max(BATCH as u64)) / 1000))
}

/// Tries every value of the variables and of the inputs, which must have no arguments.
///
/// The model is the lowest one, taking the leaf that occurs first as the lowest digit, whatever `jobs` is.
pub fn exhaust(conditions: &[Term], jobs: usize, deadline: Option<Instant>) -> Answer {
    let Some(leaves) = leaves(conditions) else { return Answer::Unknown };
    let program = Program::compile(conditions, &leaves);
    let sweep = Sweep {
        chunk: (CHUNK_TIME / program.picoseconds()).next_multiple_of(BATCH as u64).max(BATCH as u64),
        program,
        deadline,
        next: AtomicU64::new(0),
        lowest: AtomicU64::new(u64::MAX),
        stopped: AtomicBool::new(false),
    };
    std::thread::scope(|scope| {
        for _ in 1..sweep.program.assignments.div_ceil(sweep.chunk).min(jobs as u64) {
            // The other threads do the share of one that cannot start.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || sweep.work());
        }
        sweep.work();
    });
    match sweep.lowest.into_inner() {
        // Another last bit of a transcendental might satisfy the conditions.
        u64::MAX if sweep.stopped.into_inner() || conditions.iter().any(Term::has_transcendental) => Answer::Unknown,
        u64::MAX => Answer::Unsat,
        mut assignment => {
            let mut model = Model::default();
            for leaf in &leaves {
                model.assign(leaf, &[], || BitVec::constant(leaf.width(), assignment.into()));
                assignment >>= leaf.width();
            }
            Answer::Sat(model)
        }
    }
}

/// Chunks are handed out in order and always finished, so that no lower solution is missed.
struct Sweep {
    program: Program,
    chunk: u64,
    deadline: Option<Instant>,
    next: AtomicU64,
    lowest: AtomicU64,
    stopped: AtomicBool,
}

impl Sweep {
    fn work(&self) {
        match self.program.lane_width {
            16 => self.work_with::<u16>(),
            32 => self.work_with::<u32>(),
            64 => self.work_with::<u64>(),
            _ => self.work_with::<u128>(),
        }
    }

    fn work_with<L: Lane>(&self) {
        let mut evaluator = Evaluator::<L>::new(&self.program);
        let end = || self.program.assignments.min(self.lowest.load(Relaxed));
        while self.next.load(Relaxed) < end() {
            if must_stop(self.deadline) {
                return self.stopped.store(true, Relaxed);
            }
            let start = self.next.fetch_add(self.chunk, Relaxed);
            if let Some(found) = evaluator.first_solution(start..end().min(start + self.chunk)) {
                self.lowest.fetch_min(found, Relaxed);
            }
        }
    }
}
