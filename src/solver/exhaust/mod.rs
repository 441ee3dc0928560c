//! Deciding conditions by trying every assignment, in vectorized batches and on several threads.

mod kernel;
mod program;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use self::kernel::{BATCH, Evaluator, Lane};
use self::program::Program;
use super::Answer;
use crate::budget::Budget;
use crate::domain::{BitVec, Bits, Model, Op, Term, subterms};

const MAX_BITS: u64 = 36;
/// About how much work a thread takes on at a time, in picoseconds.
const CHUNK_TIME: u64 = 1_000_000_000;

/// The variables and inputs in order of first occurrence and the program over them, if they can be enumerated.
fn prepare(conditions: &[Term]) -> Option<(Vec<Term>, Program)> {
    let mut leaves = subterms(conditions);
    leaves.retain(|term| matches!(term.op(), Op::Variable(_) | Op::Input(_)));
    let bits: u64 = leaves.iter().map(|leaf| u64::from(leaf.width())).sum();
    if bits > MAX_BITS || leaves.iter().any(|leaf| !leaf.operands().is_empty()) {
        return None;
    }
    Program::compile(conditions, &leaves).map(|program| (leaves, program))
}

/// An estimate of how long [`exhaust`] takes on one thread, the same in every run. `None` if it cannot run.
pub fn exhaust_cost(conditions: &[Term]) -> Option<Duration> {
    let (_, program) = prepare(conditions)?;
    Some(Duration::from_nanos(program.picoseconds().saturating_mul(program.assignments.max(BATCH as u64)) / 1000))
}

/// Tries every value of the variables and of the inputs, which must have no arguments.
///
/// The model is the lowest one, taking the leaf that occurs first as the lowest digit, whatever `jobs` is.
pub fn exhaust(conditions: &[Term], jobs: usize, budget: Budget) -> Answer {
    let Some((leaves, program)) = prepare(conditions) else { return Answer::Unknown };
    let sweep = Sweep {
        chunk: (CHUNK_TIME / program.picoseconds()).next_multiple_of(BATCH as u64).max(BATCH as u64),
        program,
        budget,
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
    budget: Budget,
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
            if self.budget.is_late() {
                return self.stopped.store(true, Relaxed);
            }
            let start = self.next.fetch_add(self.chunk, Relaxed);
            if let Some(found) = evaluator.first_solution(start..end().min(start + self.chunk)) {
                self.lowest.fetch_min(found, Relaxed);
            }
        }
    }
}
