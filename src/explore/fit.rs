//! Whether a witness is one of this call. Replayed on another, it would answer zero to choices that it never met.

use std::time::Duration;

use super::witness::WitnessError;
use super::{Replay, Subject, Witness, enumerate};
use crate::machine::{Ending, Execution, Options};
use crate::solver::Solver;

/// As long as the enumeration that a witness comes from takes by default.
const SEARCH_TIME: Duration = Duration::from_secs(10);

impl Witness {
    pub fn require_fit(&self, subject: &Subject) -> Result<(), WitnessError> {
        if !self.has_answers() {
            return Ok(());
        }
        let options = Options { layout_seed: self.layout_seed, records_choices: true, ..subject.options.clone() };
        let mut subject = Subject { options, ..subject.clone() };
        let replayed = subject.start(&mut Replay(self), &mut Solver::new(subject.options.budget)).finish();
        let end = matches!(replayed.ending, Ending::Cut(_)).then_some(replayed.steps);
        if self.answers_only(&replayed.record, end) {
            return Ok(());
        }
        // An enumeration, which leaves choices open, meets some that the answers make needless, or that come after UB.
        let budget = subject.options.budget.within(SEARCH_TIME);
        subject.options.budget = budget;
        let mut fitting: Option<Execution> = None;
        enumerate(&mut Solver::new(budget), budget, &mut |chooser, solver| {
            fitting.clone().unwrap_or_else(|| {
                let execution = subject.start(chooser, solver).finish();
                fitting = self.answers_only(&execution.record, None).then(|| execution.clone());
                execution
            })
        });
        fitting.map(drop).ok_or(WitnessError::Misfit)
    }
}
