//! Every execution, found by running again along a trail of decisions.
//!
//! All choices of values stay open, so that only a fork tells executions apart. Short trails go first, and an
//! execution is put back once it has gone far past its trail, so that no loop starves its exits. Among
//! threads, a trail also says which stores are read, and which steps are put off.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outcome::output;
use super::schedules::{Alarm, Schedules};
use super::values::satisfy;
use super::{End, Output};
use crate::budget::{Budget, Cap, HeapMeter};
use crate::caveat::{Caveat, Caveats};
use crate::domain::{BitVec, Bits, Term};
use crate::lower::Site;
use crate::machine::{Alternatives, ChoicePoint, Chooser, Crossroads, Ending, Execution, Sharing, Stamp};
use crate::memory::Value;
use crate::rules::Choice;
use crate::solver::{Answer, Solver};
use crate::stop::Cut;

/// An execution may always leave this many alternatives behind, and more on a longer trail.
const FORKS_AHEAD: usize = 16;
/// And so many more for the bits of values that must be known, or no path past a wide one would end.
const VALUE_FORKS: usize = 512;
/// So many schedules count as one path.
const SCHEDULES_PER_PATH: u64 = 64;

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
    let heap = HeapMeter::start();
    while let Some(Reverse((_, trail))) = explorer.waiting.pop() {
        let paths = (found.executions.len() as u64).max(explorer.schedule_count / SCHEDULES_PER_PATH);
        let spent = budget.check_time().and_then(|()| heap.require_room(0, &budget));
        if let Some(limit) = spent.err().or((paths >= budget.paths.most).then_some(budget.paths.limit)) {
            found.incomplete.get_or_insert(Cut::Limit(limit));
            break;
        }
        explorer.follow(trail);
        let open_sites = explorer.open_sites.len();
        let execution = run(&mut explorer, solver);
        explorer.branch_off(&execution.ending);
        match &execution.ending {
            // Other conditions arise with another address open, so the trails mean nothing now.
            _ if explorer.open_sites.len() > open_sites => {
                (found, explorer) = (Enumeration::default(), Explorer::new(explorer.open_sites));
            }
            _ if explorer.is_put_back || explorer.schedules.is_impossible => {}
            Ending::Cut(cut) if *cut == Cut::Infeasible || satisfy(solver, &execution.record.path) == Ok(None) => {
                found.executions.extend(up_to_last_hazard(execution));
            }
            ending => {
                if let Ending::Cut(cut) = ending {
                    found.incomplete.get_or_insert_with(|| cut.clone());
                }
                found.executions.extend(Some(execution).filter(|execution| explorer.is_news(execution)));
            }
        }
    }
    // No condition on the path tells the schedules that were followed from those that were not.
    if explorer.schedule_count > 0 && found.incomplete.is_some() {
        explorer.caveats.note(Caveat::OtherSchedules);
    }
    found.executions.iter_mut().for_each(|execution| execution.record.caveats.extend(explorer.caveats.iter()));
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
    schedules: Schedules,
    /// For each turn that has been taken, the step that it was taken in or after.
    turn_steps: Vec<u64>,
    /// Whether the execution was given up because others cover it.
    is_redundant: bool,
    /// A number for each trail among threads, by that of the trail without its last turn.
    trails: FxHashMap<(usize, Turn), usize>,
    schedule_count: u64,
    /// What the schedules so far have come to, and what holds of them all.
    seen: FxHashSet<Behaviour>,
    caveats: Caveats,
}

/// Of two trails that part, the one whose turn comes first here is followed first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Turn {
    /// With whether the other way was possible too.
    Condition {
        holds: bool,
        is_fork: bool,
    },
    Pick(usize),
    Sleep(Reverse<u64>, Alarm),
}

impl Turn {
    fn is_fork(&self) -> bool {
        matches!(self, Self::Condition { is_fork: true, .. })
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Behaviour {
    end: Option<End>,
    result: Option<Value>,
    output: Output,
    path: Vec<Term>,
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
            schedules: Schedules::default(),
            turn_steps: Vec::new(),
            is_redundant: false,
            trails: FxHashMap::default(),
            schedule_count: 0,
            seen: FxHashSet::default(),
            caveats: Caveats::default(),
        }
    }

    fn follow(&mut self, trail: Vec<Turn>) {
        self.waiting_turns -= trail.len();
        self.forks = trail.iter().filter(|turn| turn.is_fork()).count();
        self.max_forks = FORKS_AHEAD + self.forks + self.forks / 2;
        (self.trail, self.position, self.value_forks, self.is_put_back) = (trail, 0, 0, false);
        (self.schedules, self.is_redundant) = (Schedules::default(), false);
        self.turn_steps.clear();
    }

    /// Leaves for later the trail that takes another turn after the first `count`.
    fn postpone(&mut self, count: usize, turn: Turn) {
        let trail = [&self.trail[..count], &[turn]].concat();
        self.waiting_turns += trail.len();
        self.waiting.push(Reverse((trail.iter().filter(|turn| turn.is_fork()).count(), trail)));
    }

    fn take_turn(&mut self, step: u64) -> Turn {
        self.turn_steps.push(step);
        self.position += 1;
        self.trail[self.position - 1]
    }

    fn check_room(&self) -> Result<(), Cut> {
        let is_full = self.waiting_turns > Cap::WaitingForks.count();
        if is_full { Err(Cut::Limit(Cap::WaitingForks.into())) } else { Ok(()) }
    }

    fn decide(&mut self, solver: &mut Solver, path: &[Term], condition: &Term) -> Result<Turn, Cut> {
        let mut may = |condition: Term| solver.check(&[path, &[condition]].concat()) != Answer::Unsat;
        let (can_hold, can_fail) = (may(condition.clone()), may(condition.not()));
        if !can_hold && !can_fail {
            return Err(Cut::Infeasible);
        }
        let is_fork = can_hold && can_fail;
        if is_fork {
            self.check_room()?;
            self.forks += 1;
            self.postpone(self.position, Turn::Condition { holds: false, is_fork });
            if self.forks > self.max_forks + self.value_forks.min(VALUE_FORKS) {
                self.postpone(self.position, Turn::Condition { holds: true, is_fork });
                self.is_put_back = true;
                return Err(Cut::Restart);
            }
        }
        Ok(Turn::Condition { holds: can_hold, is_fork })
    }

    fn give_up(&mut self) -> Cut {
        self.is_redundant = true;
        Cut::Infeasible
    }

    /// Leaves for later the schedules that the execution has shown to be worth following, unless others have too.
    fn branch_off(&mut self, ending: &Ending) {
        if self.schedules.step().is_none() {
            return;
        }
        if !self.is_redundant && !self.is_put_back {
            self.schedules.finish(ending);
        }
        self.schedule_count += 1;
        self.caveats.extend(self.schedules.caveats.iter());
        let mut numbers = vec![0];
        for turn in &self.trail[..self.position] {
            let fresh = self.trails.len() + 1;
            numbers.push(*self.trails.entry((numbers[numbers.len() - 1], *turn)).or_insert(fresh));
        }
        for (step, alarm) in std::mem::take(&mut self.schedules.sleepers) {
            let (count, turn) =
                (self.turn_steps.partition_point(|taken| *taken < step), Turn::Sleep(Reverse(step), alarm));
            let fresh = self.trails.len() + 1;
            if *self.trails.entry((numbers[count], turn)).or_insert(fresh) == fresh {
                self.postpone(count, turn);
            }
        }
    }

    /// Of the many schedules that come to the same, one is kept.
    fn is_news(&mut self, execution: &Execution) -> bool {
        let Execution { ending, stack, record, .. } = execution;
        if self.schedules.step().is_none() || !record.hazards.is_empty() {
            return true;
        }
        self.caveats.extend(record.caveats.iter());
        let result = if let Ending::Return(value) = ending { Some(value.clone()) } else { None };
        let (end, output) = (End::of(ending, stack), output(record, ending));
        self.seen.insert(Behaviour { end, result, output, path: record.path.clone() })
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
        Ok(matches!(self.take_turn(self.schedules.step().unwrap_or(0)), Turn::Condition { holds: true, .. }))
    }

    fn schedule(&mut self, point: &ChoicePoint, Crossroads { candidates, .. }: Crossroads) -> Result<usize, Cut> {
        let step = point.step + 1;
        self.schedules.end_step();
        loop {
            let index = self.schedules.next(candidates, step).ok_or_else(|| self.give_up())?;
            let thread = candidates[index].thread;
            match self.trail.get(self.position) {
                Some(&Turn::Sleep(Reverse(at), alarm)) if at == step => {
                    self.take_turn(point.step);
                    self.schedules.put_to_sleep(thread, alarm, step);
                }
                _ => {
                    self.schedules.begin_step(Stamp { thread, step }, candidates);
                    return Ok(index);
                }
            }
        }
    }

    fn pick(&mut self, point: &ChoicePoint, count: usize, since: Alternatives) -> Result<usize, Cut> {
        let slept = self.schedules.slept_since().filter(|_| point.choice == Choice::AtomicRead);
        let is_new = |index: &usize| since(*index).is_some_and(|since| slept.is_none_or(|(start, _)| since >= start));
        // The last store is the one that is sure to let the execution go on to those that come later.
        if let Some((_, alarm)) = slept.filter(|_| !is_new(&0)) {
            self.schedules.sleepers.push((point.step, alarm));
        }
        if count == 1 {
            return if is_new(&0) { Ok(0) } else { Err(self.give_up()) };
        }
        if self.position == self.trail.len() {
            self.check_room()?;
            let mut allowed = (0..count).filter(is_new);
            let first = allowed.next().ok_or_else(|| self.give_up())?;
            allowed.for_each(|index| self.postpone(self.position, Turn::Pick(index)));
            self.trail.push(Turn::Pick(first));
        }
        Ok(if let Turn::Pick(index) = self.take_turn(point.step) { index } else { 0 })
    }

    fn explores_schedules(&self) -> bool {
        true
    }

    fn see(&mut self, now: Stamp, sharing: Sharing) {
        self.schedules.see(now, sharing);
    }
}
