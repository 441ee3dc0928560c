//! The chooser that answers at once, at random.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::domain::{BitVec, Bits};
use crate::lower::Site;
use crate::machine::{ChoicePoint, Chooser};

/// Draws its answers from a seed, with a bias toward boundary values.
#[derive(Clone, Debug)]
pub struct Sampler {
    random: Xoshiro256PlusPlus,
    /// The sites whose addresses it draws, if it does that.
    sites: Option<Vec<Site>>,
}

impl Sampler {
    /// It leaves addresses to the machine, which moves them by the layout seed.
    pub fn new(seed: u64) -> Self {
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), sites: None }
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
}
