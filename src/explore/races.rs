//! Whether the loads that raced in a run are used.
//!
//! A load that came before the store which it races with has given a value, where it should have given undef. So
//! the run is made again with that known, and the loads are used if undef then makes any difference.

use super::Subject;
use super::outcome::{Output, output};
use crate::domain::BitVec;
use crate::lower::Site;
use crate::machine::{Alternatives, ChoicePoint, Chooser, Crossroads, Ending, Race, Span};
use crate::memory::Lane;
use crate::rules::Choice;
use crate::solver::Solver;
use crate::stop::Cut;

/// Answers as another chooser does.
struct Foresight<'a> {
    chooser: Box<dyn Chooser + 'a>,
    loads: Vec<(u64, Span)>,
    has_settled_undef: bool,
}

impl Chooser for Foresight<'_> {
    fn choose(&mut self, point: &ChoicePoint) -> Option<BitVec> {
        self.has_settled_undef |= matches!(point.choice, Choice::Undef | Choice::Branch);
        self.chooser.choose(point)
    }

    fn chooses_address(&mut self, site: Site) -> bool {
        self.chooser.chooses_address(site)
    }

    fn schedule(&mut self, point: &ChoicePoint, crossroads: Crossroads) -> Result<usize, Cut> {
        self.chooser.schedule(point, crossroads)
    }

    fn pick(&mut self, point: &ChoicePoint, count: usize, since: Alternatives) -> Result<usize, Cut> {
        self.chooser.pick(point, count, since)
    }

    fn foreseen_races(&self) -> &[(u64, Span)] {
        &self.loads
    }
}

/// `chooser` makes one that answers as in the run.
pub fn are_racing_loads_used<'a>(
    subject: &Subject,
    races: &[Race],
    chooser: impl Fn() -> Box<dyn Chooser + 'a>,
) -> bool {
    let run = |loads: Vec<(u64, Span)>| -> Option<(Ending, Output)> {
        let mut foresight = Foresight { chooser: chooser(), loads, has_settled_undef: false };
        let execution = subject.start(&mut foresight, &mut Solver::new(subject.options.budget)).finish();
        let shows_undef = match &execution.ending {
            Ending::Ub(_) => true,
            Ending::Return(lanes) => lanes.iter().any(Lane::has_loose),
            _ => foresight.has_settled_undef,
        };
        let output = output(&execution.record, &execution.ending);
        (!shows_undef && !foresight.has_settled_undef).then_some((execution.ending, output))
    };
    let early_loads: Vec<_> = races.iter().flat_map(|race| &race.early_loads).copied().collect();
    let has_early_loads = !early_loads.is_empty();
    run(early_loads).is_none_or(|foreseen| has_early_loads && run(Vec::new()) != Some(foreseen))
}
