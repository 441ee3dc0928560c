//! Reusing the numbers of finished loans, of which a long run makes far more than a tag can tell apart.

use crate::machine::State;
use crate::memory::Tag;

/// The fewest loans between two sweeps.
pub const MIN_INTERVAL: usize = 1 << 12;
/// A sweep waits for one loan for each so many tags that the last one looked at.
const TAGS_PER_LOAN: usize = 8;
/// What looking at an object costs, in tags.
const OBJECT_COST: usize = 16;

impl State<'_> {
    #[cold]
    pub(super) fn sweep_loans(&mut self) {
        let (count, _) = self.records.loans.numbers();
        let (mut carried, mut tags) = (vec![false; count + 1], 0);
        let mut mark = |tag: Tag| {
            tags += 1;
            if tag.loan() != 0
                && let Some(carried) = carried.get_mut(tag.loan() as usize)
            {
                *carried = true;
            }
        };
        self.thread.registers().for_each_tag(&mut mark);
        self.threads.iter().for_each(|threads| threads.for_each_tag(&mut mark));
        self.memory.objects().live().for_each(|object| object.contents.for_each_tag(&mut mark));
        let kept = self.host.iter().flat_map(|host| host.kept_pointers());
        kept.for_each(|pointer| pointer.provenance.for_each_tag(&mut mark));
        self.records.loans.reclaim(carried);

        let kept = count - self.records.loans.numbers().1;
        let interval =
            ((tags + self.memory.objects().places() * OBJECT_COST) / TAGS_PER_LOAN).max(kept).max(MIN_INTERVAL);
        // With so many in use, sweeps would come too close together.
        let is_worthwhile = kept <= Tag::MAX_LOAN as usize / 8 * 7;
        self.records.loans.sweep_at = is_worthwhile.then_some((kept + interval).min(Tag::MAX_LOAN as usize));
    }
}
