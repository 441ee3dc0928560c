//! What else a step could have done, found by replaying up to it with other answers.

use indexmap::IndexMap;

use super::Guide;
use super::recorder::{Made, Recorder};
use crate::domain::{BitVec, Bits, Model};
use crate::explore::{Replay, Witness};
use crate::lower::Site;
use crate::machine::{ChoicePoint, Chooser};
use crate::rules::Choice;

/// Every answer is tried for a choice up to this wide, and only boundary values for a wider one.
const TRIED_WIDTH: u32 = 8;
/// The most steps to spend on the alternatives of one step.
const FUEL: u64 = 1 << 20;

pub struct Alternatives {
    /// By what comes of them. The one that was taken is not among them.
    pub others: IndexMap<String, Witness>,
    /// Whether there are no more.
    pub is_complete: bool,
}

/// Replays a witness with one answer changed.
struct Detour<'a> {
    replay: Replay<'a>,
    point: ChoicePoint,
    answer: BitVec,
}

impl Chooser for Detour<'_> {
    fn choose(&mut self, point: &ChoicePoint) -> Option<BitVec> {
        if *point == self.point { Some(self.answer.clone()) } else { self.replay.choose(point) }
    }

    fn chooses_address(&mut self, site: Site) -> bool {
        self.replay.chooses_address(site)
    }
}

/// The plainest first.
fn answers(width: u32) -> impl Iterator<Item = BitVec> {
    let bounds = [BitVec::ones(width), BitVec::signed_min(width), BitVec::signed_max(width)];
    let number = move |value| BitVec::constant(width, value);
    let rest = if width <= TRIED_WIDTH { 2..1 << width } else { 0..0 };
    (0..2).map(number).chain(bounds).chain(rest.map(number))
}

impl Guide<'_> {
    /// For choices that the execution of `witness` made.
    pub(super) fn alternatives(&self, witness: &Witness, made: &Made) -> Alternatives {
        let is_exhaustive =
            matches!(made.points[..], [only] if only.width <= TRIED_WIDTH && only.choice != Choice::Address);
        let (mut found, mut spent) = (Alternatives { others: IndexMap::new(), is_complete: is_exhaustive }, 0);
        // Few boundary values are valid addresses. The outcomes bring those that matter.
        for &point in made.points.iter().filter(|point| point.choice != Choice::Address) {
            for answer in answers(point.width) {
                spent += point.step;
                if spent > FUEL || self.is_late() {
                    return Alternatives { is_complete: false, ..found };
                }
                let other = self.detour(witness, Detour { replay: Replay(witness), point, answer });
                if let Some((taken, witness)) = other.filter(|(taken, _)| *taken != made.taken) {
                    found.others.entry(taken).or_insert(witness);
                }
            }
        }
        found
    }

    /// What comes of the changed answer, and a witness that stops choosing there.
    fn detour(&self, witness: &Witness, mut detour: Detour) -> Option<(String, Witness)> {
        let number = detour.point.step;
        self.play(witness, Some(number), &mut detour, |machine| {
            machine.run(number.saturating_sub(1));
            let mut recorder = Recorder::new(&self.painter, self.subject, machine);
            let step = if number == 0 { recorder.entry(machine) } else { recorder.step(machine) }?;
            Some((step.choice?.taken, Witness::new(machine.record(), &Model::default(), witness.layout_seed)))
        })
    }
}
