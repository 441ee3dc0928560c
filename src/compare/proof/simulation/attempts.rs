//! The attempts at one proof: each failure suggests other plans, and the plan that got furthest is varied first.

use super::Simulation;
use super::failure::{Failure, Obstacle, Proving};
use super::graph::{Graph, Route};
use super::plan::{Plan, Question, Treatment};
use super::reshaping::has_grown;
use crate::caveat::Caveats;
use crate::compare::pair::Side;
use crate::lower::SymbolId;
use crate::solver::Solver;

const MAX_ATTEMPTS: usize = 200;
/// Two loops that are out of step may show it only at the next.
const RETRIED_LOOPS: usize = 2;
/// How many changes in a row may bring no progress, as where one deleted loop follows another.
const MAX_STALLS: u32 = 2;

/// What a proof rests on.
pub struct Grounds {
    pub caveats: Caveats,
    /// The functions of BEFORE that were executed.
    pub executed: Vec<SymbolId>,
}

/// What else to try about a loop.
#[derive(Clone, Copy)]
enum Retry {
    Treat(Treatment),
    Peel(&'static [Side]),
    CutPastTests,
    CountRounds,
}

/// A plan that has failed.
struct Lead {
    plan: Plan,
    failure: Box<Failure>,
    /// With the header of BEFORE's loop, the likeliest last.
    retries: Vec<(Route, Retry)>,
    stalls: u32,
}

/// Tries plans until one gives a proof. If none does, the failure is that of the one which got furthest.
///
/// Attempts name their variables alike, so one asks much of what `solver` has answered for the last.
pub fn prove(question: &Question, solver: &mut Solver) -> Proving<Grounds> {
    solver.set_budget(question.options.budget);
    let (mut plan, mut leads, mut parent) = (Plan::with_bound(question.bound), Vec::<Lead>::new(), None::<usize>);
    let mut has_cut_all = false;
    for _ in 0..MAX_ATTEMPTS {
        let graphs = plan.graphs(question)?;
        plan.adapt_to(&graphs);
        let failure = match Simulation::new(&graphs, &plan, question, solver)?.run(question) {
            Ok(caveats) => {
                return Ok(Grounds { caveats, executed: graphs[0].frames.iter().map(|frame| frame.symbol).collect() });
            }
            Err(failure) => failure,
        };
        if failure.remedy.clone().is_some_and(|remedy| plan.apply(remedy)) {
            continue;
        }
        let is_final = matches!(failure.obstacle, Obstacle::Unsupported(_) | Obstacle::Attribute(_));
        if is_final || failure.is_out_of_time() || question.bound.is_some() {
            return Err(failure);
        }
        if failure.has_met_loop() && plan.paced.is_empty() && !std::mem::replace(&mut plan.guesses_ranges, true) {
            continue;
        }
        if let Some(stalls) = parent.map_or(Some(0), |parent| leads[parent].stalls_after(&failure)) {
            let latest = failure.loops_met.iter().rev().take(RETRIED_LOOPS);
            let mut retries: Vec<_> = latest.flat_map(|header| retries(&plan, &graphs, header, &failure)).collect();
            retries.reverse();
            leads.push(Lead { plan, failure, retries, stalls });
        }
        let best =
            (0..leads.len()).rev().max_by_key(|at| (leads[*at].failure.progress, !leads[*at].retries.is_empty()));
        let best = best.expect("the first failure is a lead");
        let Some(retry) = leads[best].retries.pop() else {
            if !leads[best].plan.unrolled.is_empty() && !std::mem::replace(&mut has_cut_all, true) {
                (plan, parent) = (Plan::cutting_all(), None);
                continue;
            }
            let furthest = leads.into_iter().rev().max_by_key(|lead| lead.failure.progress);
            return Err(furthest.expect("there is a lead").failure);
        };
        (plan, parent) = (varied(leads[best].plan.clone(), retry), Some(best));
    }
    Obstacle::Control.into()
}

impl Lead {
    /// For a variant of the plan that has failed so, unless it is no use to go on from that.
    fn stalls_after(&self, failure: &Failure) -> Option<u32> {
        let is_elsewhere = failure.loops_met.last() != self.failure.loops_met.last();
        match failure.progress.cmp(&self.failure.progress) {
            std::cmp::Ordering::Greater => Some(0),
            std::cmp::Ordering::Equal if is_elsewhere && self.stalls < MAX_STALLS => Some(self.stalls + 1),
            _ => None,
        }
    }
}

fn varied(mut plan: Plan, (header, retry): (Route, Retry)) -> Plan {
    match retry {
        Retry::Treat(treatment) => _ = plan.treatments.insert(header, treatment),
        Retry::Peel(sides) => _ = plan.peeled.insert(header, sides),
        Retry::CutPastTests => plan.cuts_past_tests = true,
        Retry::CountRounds => plan.counts_rounds = true,
    }
    plan
}

/// For the loop of BEFORE with this header, the likeliest first.
fn retries(plan: &Plan, graphs: &[Graph; 2], header: &Route, failure: &Failure) -> Vec<(Route, Retry)> {
    let Some(index) = graphs[0].loops.iter().position(|own| graphs[0].route(own.header) == *header) else {
        return Vec::new();
    };
    let own = &graphs[0].loops[index];
    let current = plan.treatment(&graphs[0], own, Side::Before);
    let (has_fewer_loops, has_grown) = (graphs[1].loops.len() < graphs[0].loops.len(), has_grown(graphs, index));
    let has_fixed_count = graphs[0].fixed_count(own).is_some() && (has_fewer_loops || has_grown);
    let treat = |other, applies: bool| (Retry::Treat(other), applies && other != current);
    let peel = |sides, applies: bool| (Retry::Peel(sides), applies && !plan.peeled.contains_key(header));
    let all = [
        treat(Treatment::Unrolled, has_fixed_count),
        treat(Treatment::Alone, has_fewer_loops && own.must_progress),
        treat(Treatment::Unrolled, has_fewer_loops && !has_fixed_count),
        treat(Treatment::Header, !has_grown),
        peel(&[Side::Before], has_grown),
        peel(&Side::BOTH, matches!(failure.obstacle, Obstacle::Memory | Obstacle::Loops)),
        (Retry::CutPastTests, own.is_top_tested && current == Treatment::Header),
        (Retry::CountRounds, !plan.counts_rounds && !graphs[0].counters(own).is_empty()),
        treat(Treatment::PastTest, own.past_test.is_some()),
        treat(Treatment::Header, has_grown),
    ];
    all.into_iter().filter(|(_, applies)| *applies).map(|(retry, _)| (header.clone(), retry)).collect()
}
