//! Every execution, found by running again along a trail of decisions.
//!
//! All choices stay open, so that only a fork tells executions apart. Short trails go first, and an
//! execution is put back once it has gone far past its trail, so that no loop starves its exits.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::values::satisfy;
use crate::budget::{Budget, Cap};
use crate::domain::{BitVec, Bits, Term};
use crate::lower::Site;
use crate::machine::{ChoicePoint, Chooser, Ending, Execution};
use crate::solver::{Answer, Solver};
use crate::stop::Cut;

/// An execution may always leave this many alternatives behind, and more on a longer trail.
const FORKS_AHEAD: usize = 16;
/// And so many more for the bits of values that must be known, or no path past a wide one would end.
const VALUE_FORKS: usize = 512;

#[derive(Clone, Debug, Default)]
pub struct Enumeration {
    /// Those that were cut are among them. Neither paths nor hazards have been shown to be possible.
    pub executions: Vec<Execution>,
    /// The first reason why there may be other behaviours.
    pub incomplete: Option<Cut>,
}

/// `run` starts a machine afresh with the chooser, and must do the same for the same answers.
pub fn enumerate(
    solver: &mut Solver,
    budget: Budget,
    run: &mut dyn FnMut(&mut dyn Chooser, &mut Solver) -> Execution,
) -> Enumeration {
    let (mut found, mut explorer) = (Enumeration::default(), Explorer::new(FxHashSet::default()));
    while let Some(Reverse((_, trail))) = explorer.waiting.pop() {
        let has_paths = (found.executions.len() as u64) < budget.paths.most;
        if let Some(limit) = budget.check_time().err().or((!has_paths).then_some(budget.paths.limit)) {
            found.incomplete.get_or_insert(Cut::Limit(limit));
            break;
        }
        explorer.follow(trail);
        let open_sites = explorer.open_sites.len();
        let execution = run(&mut explorer, solver);
        match &execution.ending {
            // Other conditions arise with another address open, so the trails mean nothing now.
            _ if explorer.open_sites.len() > open_sites => {
                (found, explorer) = (Enumeration::default(), Explorer::new(explorer.open_sites));
            }
            _ if explorer.is_put_back => {}
            Ending::Cut(cut) if *cut == Cut::Infeasible || satisfy(solver, &execution.record.path) == Ok(None) => {
                found.executions.extend(up_to_last_hazard(execution));
            }
            ending => {
                if let Ending::Cut(cut) = ending {
                    found.incomplete.get_or_insert_with(|| cut.clone());
                }
                found.executions.push(execution);
            }
        }
    }
    found
}

/// A path can be infeasible because its hazards took every choice. Those still happen.
fn up_to_last_hazard(mut execution: Execution) -> Option<Execution> {
    let hazard = execution.record.hazards.pop()?;
    execution.record.path.truncate(hazard.prefix);
    execution.record.path.push(hazard.condition);
    Some(Execution { ending: Ending::Ub(hazard.rule), stack: vec![hazard.site], ..execution })
}

struct Explorer {
    /// Each with its number of real forks.
    waiting: BinaryHeap<Reverse<(usize, Vec<Turn>)>>,
    waiting_turns: usize,
    open_sites: FxHashSet<Site>,
    trail: Vec<Turn>,
    position: usize,
    forks: usize,
    max_forks: usize,
    value_forks: usize,
    is_put_back: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    holds: bool,
    /// Whether the other way was possible too.
    is_fork: bool,
}

impl Explorer {
    fn new(open_sites: FxHashSet<Site>) -> Self {
        Self {
            waiting: BinaryHeap::from([Reverse((0, Vec::new()))]),
            waiting_turns: 0,
            open_sites,
            trail: Vec::new(),
            position: 0,
            forks: 0,
            max_forks: 0,
            value_forks: 0,
            is_put_back: false,
        }
    }

    fn follow(&mut self, trail: Vec<Turn>) {
        self.waiting_turns -= trail.len();
        self.forks = trail.iter().filter(|turn| turn.is_fork).count();
        self.max_forks = FORKS_AHEAD + self.forks + self.forks / 2;
        (self.trail, self.position, self.value_forks, self.is_put_back) = (trail, 0, 0, false);
    }

    fn postpone(&mut self, holds: bool) {
        let trail = [&self.trail[..], &[Turn { holds, is_fork: true }]].concat();
        self.waiting_turns += trail.len();
        self.waiting.push(Reverse((self.forks, trail)));
    }

    fn decide(&mut self, solver: &mut Solver, path: &[Term], condition: &Term) -> Result<Turn, Cut> {
        let mut may = |condition: Term| solver.check(&[path, &[condition]].concat()) != Answer::Unsat;
        let (can_hold, can_fail) = (may(condition.clone()), may(condition.not()));
        if !can_hold && !can_fail {
            return Err(Cut::Infeasible);
        }
        let is_fork = can_hold && can_fail;
        if is_fork {
            if self.waiting_turns > Cap::WaitingForks.count() {
                return Err(Cut::Limit(Cap::WaitingForks.into()));
            }
            self.forks += 1;
            self.postpone(false);
            if self.forks > self.max_forks + self.value_forks.min(VALUE_FORKS) {
                self.postpone(true);
                self.is_put_back = true;
                return Err(Cut::Restart);
            }
        }
        Ok(Turn { holds: can_hold, is_fork })
    }
}

impl Chooser for Explorer {
    fn choose(&mut self, _point: &ChoicePoint) -> Option<BitVec> {
        None
    }

    fn chooses_address(&mut self, site: Site) -> bool {
        self.open_sites.contains(&site)
    }

    fn restarts_for_address(&mut self, site: Site) -> bool {
        self.open_sites.insert(site)
    }

    fn expect_forks(&mut self, count: u32) {
        self.value_forks += count as usize;
    }

    fn fork(&mut self, solver: &mut Solver, path: &[Term], condition: &Term) -> Result<bool, Cut> {
        if self.position == self.trail.len() {
            let turn = self.decide(solver, path, condition)?;
            self.trail.push(turn);
        }
        self.position += 1;
        Ok(self.trail[self.position - 1].holds)
    }
}
