//! What was accessed through a loan and around it, for the terms that relate one access to another.
//!
//! The logs of one object form a list, newest first, and so do those of all the world's objects.
//! While each is based on the one before and nothing goes around them, an access is entered in the
//! newest alone, which passes its entries on when it closes. So recursion costs nothing extra.

mod batches;

use self::batches::{Batch, Places};
use crate::domain::{Bits, Term};
use crate::ir::Access as Mode;
use crate::lower::LoanTerms;
use crate::machine::attributes::byte_set::{Accesses, ByteSet, Region, Span};
use crate::machine::memory::access::{Holder, Place};
use crate::memory::Tag;

#[derive(Clone)]
pub struct AccessLog<'a> {
    pub terms: &'a LoanTerms,
    /// Where the argument points, and how much `writable` stores there on entry.
    pub root: Place,
    pub through: Accesses,
    around: Option<Box<Accesses>>,
    /// What was written through pointers from `inttoptr`, where the terms hide what was not written.
    maybe_through: Option<Box<ByteSet>>,
    /// Unknown code has had the pointer, so there is no telling what was written through it.
    pub handed_out: bool,
    /// The next older one in its list, and the one that it is based on.
    pub previous: u32,
    parent: u32,
    /// Whether the older ones are those that it is based on, and nothing has gone around any.
    is_sole: bool,
    /// Whether it, or one that it is based on, may make a read give poison.
    may_hide: bool,
    /// Whether its parent gets each access at once.
    is_eager: bool,
    /// Where there may be batches that were started while it was the newest.
    batches: Places,
    /// For reads and for writes: a pointer whose accesses need only be added to `through`, while this is the newest.
    direct: [Tag; 2],
}

/// Numbered from 1, in the order of their loans.
#[derive(Clone, Default)]
pub struct AccessLogs<'a> {
    all: Vec<AccessLog<'a>>,
    /// The newest for the world's objects.
    pub outside: u32,
    /// Empty until one is needed.
    batches: Vec<Batch>,
}

/// The logs of a list that an access through `own` has to do with: those from `newest` down to just above `floor`.
#[derive(Clone, Copy)]
struct Way {
    newest: u32,
    own: u32,
    floor: u32,
}

#[inline(always)]
pub fn needs_log(terms: &LoanTerms) -> bool {
    terms.noalias || terms.changes_memory() || hides(terms)
}

#[inline(always)]
pub fn hides(terms: &LoanTerms) -> bool {
    terms.access == Mode::WRITE || !terms.initializes.is_empty()
}

#[inline(always)]
fn direct(pointer: Tag, may_hide: bool) -> [Tag; 2] {
    [if may_hide { Tag::NONE } else { pointer }, pointer]
}

/// Gives entries to a log, and to those that get each access of that one at once.
#[inline]
fn pass_on(logs: &mut [AccessLog], mut heir: u32, entries: &mut Accesses) {
    while !entries.is_empty() {
        let log = &mut logs[heir as usize - 1];
        if !log.is_eager || log.parent == 0 {
            return log.through.absorb(entries);
        }
        log.through.absorb(&mut entries.clone());
        heir = log.parent;
    }
}

impl AccessLog<'_> {
    /// Whether the byte is one that `initializes` still waits for.
    pub fn awaits(&self, byte: &Place) -> Term {
        let distance = byte.offset.sub(&self.root.offset);
        let number = |value: i64| distance.like(value as u64 as u128);
        let within = |&(low, high): &(i64, i64)| number(low).sle(&distance).and(&distance.slt(&number(high)));
        let promised = self.terms.initializes.iter().map(within).fold(Term::truth(false), |any, one| any.or(&one));
        promised.and(&Term::truth(!self.handed_out)).and(&self.may_have_initialized(byte).not())
    }

    fn may_have_initialized(&self, byte: &Place) -> Term {
        self.maybe_through.iter().fold(self.through.written.overlaps(byte), |any, set| any.or(&set.overlaps(byte)))
    }

    /// LangRef, `writeonly`: whether the call has written the byte, through whichever pointer.
    pub fn has_written(&self, byte: &Place) -> Term {
        self.around.iter().fold(self.may_have_initialized(byte), |any, around| any.or(&around.written.overlaps(byte)))
    }

    fn has_writes(&self) -> bool {
        let mut parties = [&self.through].into_iter().chain(self.around.as_deref());
        parties.any(|party| !party.written.is_empty()) || self.maybe_through.is_some()
    }

    /// Whether `test` holds for each range of `initializes`, and they are all known.
    #[inline]
    fn all_promised(&self, test: impl Fn(Span) -> bool) -> bool {
        self.terms.initializes.iter().all(|&(low, high)| {
            let span = |root: Span| {
                Some(Span {
                    start: root.start.checked_add_signed(low)?,
                    end: root.start.checked_add_signed(high)?,
                    ..root
                })
            };
            self.root.span().and_then(span).is_some_and(&test)
        })
    }

    /// Whether `initializes` is known to wait for nothing more.
    #[inline]
    pub fn is_initialized(&self) -> bool {
        self.all_promised(|promised| self.through.written.covers(promised))
    }
}

impl<'a> AccessLogs<'a> {
    #[inline(always)]
    pub(super) fn open(
        &mut self,
        terms: &'a LoanTerms,
        pointer: Tag,
        root: impl FnOnce() -> Place,
        previous: u32,
        parent: u32,
    ) -> u32 {
        let based_on = (parent != 0).then(|| &self[parent]);
        let is_sole = parent == previous && based_on.is_none_or(|log| log.is_sole);
        let may_hide = hides(terms) || based_on.is_some_and(|log| log.may_hide);
        // So it is built in its place. To copy it there would wait for each of the stores that made it.
        self.all.extend(std::iter::once_with(|| AccessLog {
            terms,
            root: root(),
            through: Accesses::default(),
            around: None,
            maybe_through: None,
            handed_out: false,
            previous,
            parent,
            is_sole,
            may_hide,
            is_eager: false,
            batches: 0,
            direct: if is_sole { direct(pointer, may_hide) } else { [Tag::NONE; 2] },
        }));
        self.all.len() as u32
    }

    /// Closes the newest.
    #[inline(always)]
    pub(super) fn close(&mut self) {
        if let Some(log) = self.all.last() {
            self.end_batches_of(self.all.len() as u32, log.previous != 0 || log.parent != 0);
        }
        if let Some((log, older)) = self.all.split_last_mut() {
            if log.parent != 0 && !log.is_eager {
                pass_on(older, log.parent, &mut log.through);
            }
            self.all.truncate(self.all.len() - 1);
        }
    }

    /// Whether an access through `own` can conflict with nothing in the list that starts at `newest`.
    #[inline(always)]
    pub fn is_sole(&self, newest: u32, own: u32) -> bool {
        own == newest && (own == 0 || self[own].is_sole)
    }

    /// Makes each log of a list complete from now on, as all that looks past the newest needs.
    #[inline]
    pub fn complete(&mut self, newest: u32) {
        let mut number = newest;
        while number != 0 {
            self.end_batches_of(number, true);
            number = self[number].previous;
        }
        self.make_eager(newest);
    }

    #[inline]
    fn make_eager(&mut self, newest: u32) {
        let mut number = newest;
        while number != 0 {
            let (older, log) = self.all.split_at_mut(number as usize - 1);
            let log = &mut log[0];
            log.direct = [Tag::NONE; 2];
            // The older ones became so with it.
            if std::mem::replace(&mut log.is_eager, true) {
                return;
            }
            if log.parent != 0 && !log.through.is_empty() {
                pass_on(older, log.parent, &mut log.through.clone());
            }
            number = log.previous;
        }
    }

    /// `own` and the logs that it is based on.
    #[inline(always)]
    pub fn lineage(&self, mut own: u32) -> impl Iterator<Item = &AccessLog<'a>> {
        std::iter::from_fn(move || self.all.get((own as usize).wrapping_sub(1)).inspect(|log| own = log.parent))
    }

    /// LangRef, `noalias`: visits the accesses that went through an argument which `own` goes around, each with that
    /// argument's root, and those that went around one which it goes through.
    #[inline(always)]
    fn rivals(
        &self,
        Way { newest, mut own, floor }: Way,
        may_be_in: impl Fn(&Holder) -> bool,
        mut visit: impl FnMut(&Accesses, Option<&Place>),
    ) {
        let mut number = newest;
        while number > floor {
            let log = &self[number];
            if number == own {
                log.around.iter().filter(|_| log.terms.noalias).for_each(|around| visit(around, None));
                own = log.parent;
            } else if log.terms.noalias && may_be_in(&log.root.holder) {
                visit(&log.through, Some(&log.root));
            }
            number = log.previous;
        }
    }

    /// Whether an access through `own` conflicts with one of its rivals.
    #[inline]
    pub fn conflict<R: Region>(&self, newest: u32, own: u32, region: &R, writes: bool) -> R::Truth {
        let mut conflict = R::Truth::truth(false);
        self.rivals(
            Way { newest, own, floor: 0 },
            |holder| region.may_be_in(holder),
            |accesses, root| {
                conflict = conflict.or(&accesses.conflicts(region, writes));
                root.into_iter().for_each(|root| conflict = conflict.or(&region.meets_place(root)));
            },
        );
        conflict
    }

    /// Enters an access in a complete list.
    #[inline]
    pub fn enter<R: Region>(&mut self, newest: u32, own: u32, region: &R, writes: bool) {
        self.for_each_party(
            Way { newest, own, floor: 0 },
            |holder| region.may_be_in(holder),
            |party, reads_matter| {
                if writes || reads_matter {
                    party.insert(region, writes)
                }
            },
        );
    }

    /// Visits the records in a complete list that an access through `own` belongs in, each with whether a read does.
    #[inline(always)]
    fn for_each_party(&mut self, way: Way, may_be_in: impl Fn(&Holder) -> bool, visit: impl Fn(&mut Accesses, bool)) {
        self.go_around(way, |log, is_through| {
            if is_through {
                visit(&mut log.through, true);
            } else if (log.terms.noalias || log.terms.access == Mode::WRITE) && may_be_in(&log.root.holder) {
                // A read could only conflict with a write through the argument.
                visit(log.around.get_or_insert_default(), log.terms.noalias && log.terms.access.contains(Mode::WRITE));
            }
        });
    }

    /// Notes which logs of a list an access through `own` goes around. It visits each, with whether it goes through.
    #[inline(always)]
    fn go_around(&mut self, Way { newest, mut own, floor }: Way, visit: impl Fn(&mut AccessLog, bool)) {
        let mut number = newest;
        while number > floor {
            let (log, is_through) = (&mut self[number], number == own);
            log.is_sole &= is_through;
            visit(log, is_through);
            (number, own) = (log.previous, if is_through { log.parent } else { own });
        }
    }

    /// A write through a pointer from `inttoptr` conflicts with nothing, and may be the one that some terms wait for.
    pub fn enter_unattributed_write(&mut self, newest: u32, region: &impl Region) {
        let mut number = newest;
        while number != 0 {
            let log = &mut self[number];
            if hides(log.terms) && region.may_be_in(&log.root.holder) {
                region.add_to(log.maybe_through.get_or_insert_default());
            }
            number = log.previous;
        }
    }

    /// Whether a log, or a newer one that may have yet to pass them on, has seen any write.
    pub fn has_writes_since(&self, number: u32) -> bool {
        self.all[number as usize - 1..].iter().any(AccessLog::has_writes) || self.has_waiting_writes()
    }

    /// Whether the pointer is known to need no more than this, in which case the access is entered.
    #[inline(always)]
    pub fn enter_directly(&mut self, pointer: Tag, newest: u32, span: Span, writes: bool) -> bool {
        let log = Some(&mut self[newest]).filter(|log| log.direct[usize::from(writes)] == pointer);
        log.map(|log| log.through.insert(&span, writes)).is_some()
    }

    /// For when the number of a loan may come to mean something else.
    pub fn forget_pointers(&mut self) {
        self.all.iter_mut().for_each(|log| log.direct = [Tag::NONE; 2]);
        self.end_batches();
    }

    /// Enters an access through a sole log.
    #[inline(always)]
    pub fn enter_sole(&mut self, own: u32, region: &impl Region, writes: bool) {
        self.for_sole(
            own,
            0,
            #[inline(always)]
            |party| party.insert(region, writes),
        );
    }

    #[inline(always)]
    fn for_sole(&mut self, mut own: u32, floor: u32, visit: impl Fn(&mut Accesses)) {
        while own > floor {
            let log = &mut self[own];
            visit(&mut log.through);
            own = if log.is_eager { log.parent } else { 0 };
        }
    }

    /// Whether it is known that no byte of a read through `own` is poison for not having been written.
    #[inline(always)]
    pub fn shows(&self, own: u32, span: Span) -> bool {
        for log in self.lineage(own) {
            if !log.may_hide || log.through.written.covers(span) {
                return true;
            }
            if log.terms.access == Mode::WRITE || !log.all_promised(|promised| !promised.overlaps(span)) {
                return false;
            }
        }
        true
    }
}

impl<'a> std::ops::Index<u32> for AccessLogs<'a> {
    type Output = AccessLog<'a>;

    #[inline(always)]
    fn index(&self, number: u32) -> &AccessLog<'a> {
        &self.all[number as usize - 1]
    }
}

impl std::ops::IndexMut<u32> for AccessLogs<'_> {
    #[inline(always)]
    fn index_mut(&mut self, number: u32) -> &mut Self::Output {
        &mut self.all[number as usize - 1]
    }
}

/// Where machine code finds what [`AccessLogs::enter_directly`] uses.
#[cfg(native)]
pub mod layout {
    use std::mem::offset_of;

    pub use super::AccessLog;
    pub use super::batches::layout as batch;

    pub const ALL: usize = offset_of!(super::AccessLogs, all);
    pub const DIRECT: usize = offset_of!(AccessLog, direct);
    /// For reads and for writes.
    pub const THROUGH: [usize; 2] = [offset_of!(AccessLog, through.read), offset_of!(AccessLog, through.written)];
}
