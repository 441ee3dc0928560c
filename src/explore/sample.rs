//! The chooser that answers at once, at random.

use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::domain::{BitVec, Bits};
use crate::lower::Site;
use crate::machine::{Alternatives, ChoicePoint, Chooser, Crossroads, Readiness};
use crate::stop::Cut;

/// Each seed has one of these chances that a thread makes way after it has synchronized.
const SWITCH_CHANCES: [f64; 4] = [0.5, 0.25, 0.1, 0.03];
/// After another step the chance is so many times less.
const QUIET_STEPS: f64 = 16.0;
/// The chance that a thread's time runs out while another could still go on.
const TIMEOUT_CHANCE: f64 = 1e-5;

/// Draws its answers from a seed, with a bias toward boundary values.
#[derive(Clone, Debug)]
pub struct Sampler {
    random: Xoshiro256PlusPlus,
    /// The sites whose addresses it draws, if it does that.
    sites: Option<Vec<Site>>,
    /// Apart from the other, so that the values that are drawn do not change the schedule.
    scheduler: Xoshiro256PlusPlus,
    switch_chance: f64,
}

impl Sampler {
    /// It leaves addresses to the machine, which moves them by the layout seed.
    pub fn new(seed: u64) -> Self {
        let (random, mut scheduler) =
            (Xoshiro256PlusPlus::seed_from_u64(seed), Xoshiro256PlusPlus::seed_from_u64(!seed));
        let switch_chance = SWITCH_CHANCES[scheduler.random_range(0..SWITCH_CHANCES.len())];
        Self { random, sites: None, scheduler, switch_chance }
    }

    /// It also draws addresses, and asks for a restart when one is observed that it did not draw.
    pub fn with_addresses(seed: u64) -> Self {
        Self { sites: Some(Vec::new()), ..Self::new(seed) }
    }
}

impl Chooser for Sampler {
    fn choose(&mut self, point: &ChoicePoint) -> Option<BitVec> {
        Some(if point.width == 1 {
            BitVec::truth(self.random.random())
        } else {
            BitVec::sample(point.width, &mut self.random)
        })
    }

    fn chooses_address(&mut self, site: Site) -> bool {
        self.sites.as_ref().is_some_and(|sites| sites.contains(&site))
    }

    fn restarts_for_address(&mut self, site: Site) -> bool {
        self.sites.as_mut().filter(|sites| !sites.contains(&site)).map(|sites| sites.push(site)).is_some()
    }

    fn schedule(&mut self, _: &ChoicePoint, Crossroads { candidates, is_eventful }: Crossroads) -> Result<usize, Cut> {
        let is_ready = |index: &usize| !matches!(candidates[*index].readiness, Readiness::Dozing(_));
        let chance = if is_eventful { self.switch_chance } else { self.switch_chance / QUIET_STEPS };
        let indices = 0..candidates.len();
        let first_to_wake = indices.clone().filter(|index| !is_ready(index)).min_by_key(|index| {
            // Of those whose time is over at once, the current thread has waited least.
            (candidates[*index].readiness, *index == 0)
        });
        Ok(match first_to_wake {
            Some(index) if self.scheduler.random_bool(TIMEOUT_CHANCE) => index,
            _ if is_ready(&0) && !self.scheduler.random_bool(chance) => 0,
            _ => indices.filter(is_ready).choose(&mut self.scheduler).or(first_to_wake).unwrap_or(0),
        })
    }

    fn pick(&mut self, _: &ChoicePoint, count: usize, _: Alternatives) -> Result<usize, Cut> {
        Ok(if count == 1 || self.scheduler.random() { 0 } else { self.scheduler.random_range(1..count) })
    }
}
