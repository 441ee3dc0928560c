//! Makes new inputs out of those that got somewhere: by turning a branch, or by repairing what stopped BEFORE.

use std::collections::VecDeque;
use std::rc::Rc;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Search;
use super::concolic::Course;
use super::map::{Map, News, Place};
use super::mutate::{mutated, tamed};
use crate::compare::input::Input;
use crate::compare::input::generator::Mood;
use crate::compare::refinement::grounds::Disproof;

/// How many conditions of one execution are turned, if BEFORE came to its end and if not.
const TURNS: usize = 10;
const TURNS_BEFORE_REPAIR: usize = 4;
/// An input is given up after this many repairs.
const MAX_REPAIRS: u8 = 14;
const LEADS_PER_RANK: usize = 48;
/// One course may take this part of the time.
const COURSE_SHARE: u32 = 16;
const MAX_COURSE_STEPS: u64 = 1 << 15;

/// How an input came to be tried.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    /// The pull that it was made for.
    pull: f32,
    /// Whether it was made to go a way that none had gone.
    is_new: bool,
    repairs: u8,
    is_tamed: bool,
}

/// An input that is worth following.
struct Lead {
    input: Rc<Input>,
    origin: Origin,
}

/// By rank, the most promising last.
#[derive(Default)]
pub struct Leads([VecDeque<Lead>; 4]);

impl Leads {
    /// `stopped_near` is the pull of what BEFORE went through, if it then had UB or did not end.
    pub fn consider(
        &mut self,
        news: News,
        stopped_near: Option<f32>,
        origin: Origin,
        input: impl FnOnce() -> Rc<Input>,
    ) {
        let is_aimed = origin.pull > 0.0 || origin.is_new || origin.repairs > 0;
        let pull = stopped_near.filter(|_| is_aimed).map_or(0.0, |pull| pull.max(origin.pull));
        let rank = match news {
            News::OwnBlock => 3,
            _ if origin.repairs >= MAX_REPAIRS => return,
            _ if pull > 0.5 => 2,
            News::CalleeBlock => 1,
            _ if pull > 0.05 && origin.repairs < MAX_REPAIRS / 2 => 1,
            News::Repeats => 1,
            News::Nothing if origin.is_new && origin.repairs < 3 => 0,
            News::Nothing => return,
        };
        let origin = if news == News::OwnBlock { Origin { repairs: 0, ..origin } } else { origin };
        if self.0[rank].len() == LEADS_PER_RANK {
            self.0[rank].pop_front();
        }
        self.0[rank].push_back(Lead { input: input(), origin });
    }

    /// Now and then it passes a rank over, so that none starves.
    fn next(&mut self, random: &mut impl Rng) -> Option<Lead> {
        self.0.iter_mut().rev().find(|leads| !leads.is_empty() && random.random_bool(0.7))?.pop_back()
    }
}

impl Search<'_> {
    pub(super) fn follow_a_lead(&mut self) -> Option<Disproof> {
        let lead = if self.random.random_bool(0.85) { self.leads.next(&mut self.random) } else { None };
        let lead = lead.or_else(|| Some(Lead { input: self.promising_input()?, origin: Origin::default() }));
        let Some(lead) = lead else { return self.try_at_random() };
        self.descendants(&lead).into_iter().find_map(|(input, origin)| {
            let mood = if self.random.random_bool(0.7) { Mood::Calm } else { Mood::Mild };
            if self.is_over() { None } else { self.try_input(input, mood, self.allowed_steps(), origin) }
        })
    }

    /// For an input that shows a difference which cannot be judged. It is tried once more, as a plainer one.
    pub(super) fn try_tamed(&mut self, input: Input, steps: u64, origin: Origin) -> Option<Disproof> {
        if origin.is_tamed || self.is_over() || self.pair.is_whole_program {
            return None;
        }
        self.try_input(tamed(self.pair, input), Mood::Calm, steps, Origin { is_tamed: true, ..origin })
    }

    /// A new input, or a blind change to one that ran code of interest.
    pub(super) fn try_at_random(&mut self) -> Option<Disproof> {
        let parent = if self.random.random_bool(0.6) { self.promising_input() } else { None };
        let input =
            parent.map_or_else(Input::default, |parent| mutated(self.pair, &parent, self.hints, &mut self.random));
        // The more inputs are lost to UB, the fewer can afford to be hostile.
        let lost = 1.0 - (self.coverage.matched() + 8) as f64 / (self.coverage.inputs + 8) as f64;
        let mood = match self.random.random_bool(lost) {
            true if self.random.random_bool(0.5) => Mood::Calm,
            true => Mood::Mild,
            false => Mood::Any,
        };
        self.try_input(input, mood, self.allowed_steps(), Origin::default())
    }

    /// One that came near a block that is wanted, or that ran a changed block which few do.
    fn promising_input(&mut self) -> Option<Rc<Input>> {
        let map = &mut self.maps[usize::from(self.random.random_bool(0.6) && self.coverage.matched() > 0)];
        map.update_pulls();
        let weight = |map: &Map, place: &Place| {
            let rarity =
                if place.counts() && !place.is_proved { place.worth() / (2 + place.matches) as f32 } else { 0.0 };
            (map.frontier(place) + rarity + 1e-4) / (4.0 + place.starts as f32).sqrt()
        };
        let index = *map.explored.choose_weighted(&mut self.random, |index| weight(map, &map.places[*index])).ok()?;
        map.places[index].starts += 1;
        let visitor = map.places[index].visitor.clone();
        visitor.filter(|input| !self.rests_from_undef() || !input.has_undef())
    }

    fn descendants(&mut self, lead: &Lead) -> Vec<(Input, Origin)> {
        let budget = self.budget.within(self.settings.timeout / COURSE_SHARE);
        let budget = budget.search_steps(self.allowed_steps().min(MAX_COURSE_STEPS));
        let world = self.world((*lead.input).clone(), Mood::Calm);
        let mut course = Course::follow(self.pair, world, budget, self.random.random());
        self.maps.iter_mut().for_each(Map::update_pulls);
        let has_solver = !self.is_hasty();
        let (random, repairs) = (&mut self.random, lead.origin.repairs);
        let count = if course.is_whole() { TURNS } else { TURNS_BEFORE_REPAIR / (1 + usize::from(repairs)) };
        let mut inputs = Vec::new();
        for target in self.aim.choose(self.pair, &self.maps, &course, count, random) {
            let origin = Origin { pull: target.pull, is_new: target.is_new, ..Origin::default() };
            inputs.extend(
                course.turn(target.index, target.is_stubborn && has_solver, random).map(|input| (input, origin)),
            );
        }
        if course.is_whole() {
            let (start, insists) = (course.work(), self.work.splitting <= self.work.total() / 8 && has_solver);
            inputs.extend(course.split(insists, random).map(|input| (input, Origin::default())));
            self.work.splitting += course.work() - start;
        } else {
            // Where no condition is to blame, it may be what unknown code did, or two pointers to one object.
            let repaired = course.repair(random).filter(|_| random.random_bool(0.9));
            let repaired = repaired.unwrap_or_else(|| mutated(self.pair, &lead.input, self.hints, random));
            inputs.push((repaired, Origin { repairs: repairs + 1, ..lead.origin }));
        }
        self.work.directed += course.work();
        inputs
    }
}
