//! The way that an execution has taken so far: its conditions, choices, events and caveats.

use super::execution::FlaggedArgument;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::host::Stream;
use crate::ir::Name;
use crate::lower::Site;
use crate::machine::choices::latitude::Derivations;
use crate::machine::{ChoicePoint, Event, FloatChanges, Hazard, Liberty, Observed, Record, Traffic};
use crate::memory::Value;
use crate::rules::Ub;
use crate::stop::{Cut, Step};

#[derive(Clone, Default)]
pub struct Path {
    record: Record,
    /// How many things have happened that count as progress.
    interactions: u64,
    derivations: Derivations,
}

impl Path {
    #[inline(always)]
    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn traffic_mut(&mut self) -> &mut Traffic {
        &mut self.record.traffic
    }

    pub fn take_record(&mut self) -> Record {
        std::mem::take(&mut self.record)
    }

    pub fn conditions(&self) -> &[Term] {
        &self.record.path
    }

    /// Whether `condition` holds, if it is a constant or has been settled.
    pub fn known(&self, condition: &Term) -> Option<bool> {
        if let Some(constant) = condition.as_constant() {
            return Some(constant.is_true());
        }
        let negation = condition.not();
        let settled = self.record.path.iter().find(|known| **known == *condition || **known == negation);
        settled.map(|known| known == condition)
    }

    /// Goes one way on a condition that was not known.
    pub fn follow(&mut self, condition: &Term, holds: bool) {
        self.record.path.push(if holds { condition.clone() } else { condition.not() });
    }

    /// Leaves out the executions in which `condition` fails.
    pub fn assume(&mut self, condition: Term) -> Step {
        match self.known(&condition) {
            Some(true) => {}
            Some(false) => return Err(Cut::Infeasible.into()),
            None => self.record.path.push(condition),
        }
        Ok(())
    }

    /// It is UB where `condition`, which has no undef in it, holds. If that is open, the path goes on where it does not.
    pub fn avoid(&mut self, condition: Term, rule: Ub, site: Site) -> Step {
        match self.known(&condition) {
            Some(true) => return Err(rule.into()),
            Some(false) => {}
            None => {
                let prefix = self.record.path.len();
                self.follow(&condition, false);
                self.record.hazards.push(Hazard { prefix, condition, rule, site });
            }
        }
        Ok(())
    }

    pub fn add_choice(&mut self, point: ChoicePoint, answer: &Term, keeps_it: bool) {
        self.record.choice_count += 1;
        if keeps_it {
            self.record.choices.push((point, answer.clone()));
        }
    }

    pub fn note(&mut self, caveat: Caveat) {
        self.record.caveats.note(caveat);
    }

    /// Where `condition` holds, a promise may have been broken.
    pub fn doubt(&mut self, condition: Term) {
        if !condition.is_false() && !self.record.doubts.contains(&condition) {
            self.record.doubts.push(condition);
        }
    }

    /// For a result that a library may give otherwise.
    pub fn add_library_result(&mut self, result: &Term) {
        if self.record.last_bits.len() < Record::MAX_LAST_BITS {
            self.record.last_bits.push(result.clone());
        }
    }

    pub fn note_deletion(&mut self, told: Vec<Term>) {
        self.record.deleted_as.insert(told);
    }

    pub fn note_flagged_argument(&mut self, argument: FlaggedArgument) {
        *self.record.flagged_arguments.entry(argument).or_default() += 1;
    }

    pub fn derivations(&mut self) -> &mut Derivations {
        &mut self.derivations
    }

    /// What has been done to the floating-point environment since `epoch`, which is the latest.
    pub fn float_changes(&mut self, epoch: u32) -> &mut FloatChanges {
        let all = &mut self.record.float_changes;
        if all.last().is_none_or(|last| last.epoch != epoch) {
            all.push(FloatChanges::none(epoch));
        }
        all.last_mut().expect("there is one by now")
    }

    pub fn note_observation(&mut self, site: Site) {
        self.record.first_observation.get_or_insert(site);
    }

    pub fn note_observed_object(&mut self, placement: Observed) {
        if !self.record.observed.contains(&placement) {
            self.record.observed.push(placement);
        }
    }

    pub fn note_pure_call(&mut self, name: &Name, leave: u64) {
        if !self.record.pure_calls.iter().any(|own| (&own.0, own.1) == (name, leave)) {
            self.record.pure_calls.push((name.clone(), leave));
        }
    }

    pub fn note_known_callee(&mut self, name: &Name) {
        self.note(Caveat::KnownCallee);
        if !self.record.known_callees.contains(name) {
            self.record.known_callees.push(name.clone());
        }
    }

    pub fn interactions(&self) -> u64 {
        self.interactions
    }

    /// For what counts as progress: a volatile or atomic access, output, or a call to unknown code.
    #[inline(always)]
    pub fn interact(&mut self) {
        self.interactions += 1;
    }

    /// The number that the next event gets.
    pub fn next_event(&self) -> u32 {
        self.record.events.len() as u32
    }

    /// For an unknown call in which the execution may end before it becomes an event.
    pub fn attempt_call(&mut self, name: Name, arguments: Vec<Value>, liberty: Liberty) {
        self.record.attempted = Some((name, arguments, liberty));
    }

    pub fn add_event(&mut self, event: Event) {
        self.record.attempted = None;
        self.record.events.push(event);
    }

    pub fn add_output(&mut self, stream: Stream, bytes: &[u8]) {
        match self.record.events.last_mut() {
            Some(Event::Output(last, text)) if *last == stream => text.extend_from_slice(bytes),
            _ if bytes.is_empty() => {}
            _ => self.record.events.push(Event::Output(stream, bytes.to_vec())),
        }
    }

    /// Removes the output so far.
    pub fn take_output(&mut self) -> Vec<(Stream, Vec<u8>)> {
        let outputs = self.record.events.extract_if(.., |event| matches!(event, Event::Output(..)));
        outputs
            .filter_map(|event| if let Event::Output(stream, bytes) = event { Some((stream, bytes)) } else { None })
            .collect()
    }
}
