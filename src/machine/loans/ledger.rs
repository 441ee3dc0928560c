//! What was accessed through a loan and around it, for the terms that relate one access to another.
//!
//! The ledgers of one object form a list, newest first, and so do those of all the world's objects.
//! While each is based on the one before and nothing goes around them, an access is entered in the
//! newest alone, which passes its entries on when it closes. So recursion costs nothing extra.

use crate::domain::{Bits, Term};
use crate::ir::Access as Mode;
use crate::lower::LoanTerms;
use crate::machine::access::Place;
use crate::machine::footprint::{Accesses, Region, Span};

#[derive(Clone)]
pub struct Ledger<'a> {
    pub terms: &'a LoanTerms,
    /// Where the argument points, and how much `writable` stores there on entry.
    pub root: Place,
    pub through: Accesses,
    around: Option<Box<Accesses>>,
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
}

/// Numbered from 1, in the order of their loans.
#[derive(Clone, Default)]
pub struct Ledgers<'a> {
    all: Vec<Ledger<'a>>,
    /// The newest for the world's objects.
    pub outside: u32,
}

#[inline(always)]
pub fn needs_ledger(terms: &LoanTerms) -> bool {
    terms.noalias || terms.dead_on_return || terms.dead_on_unwind || hides(terms)
}

#[inline(always)]
fn hides(terms: &LoanTerms) -> bool {
    terms.access == Mode::WRITE || !terms.initializes.is_empty()
}

/// Gives entries to a ledger, and to those that get each access of that one at once.
#[inline]
fn pass_on(ledgers: &mut [Ledger], mut heir: u32, entries: &mut Accesses) {
    loop {
        let ledger = &mut ledgers[heir as usize - 1];
        if !ledger.is_eager || ledger.parent == 0 {
            return ledger.through.absorb(entries);
        }
        ledger.through.absorb(&mut entries.clone());
        heir = ledger.parent;
    }
}

impl Ledger<'_> {
    /// Whether the byte is one that `initializes` still waits for.
    pub fn awaits(&self, byte: &Place) -> Term {
        let distance = byte.offset.sub(&self.root.offset);
        let number = |value: i64| distance.like(value as u64 as u128);
        let within = |&(low, high): &(i64, i64)| number(low).sle(&distance).and(&distance.slt(&number(high)));
        let promised = self.terms.initializes.iter().map(within).fold(Term::truth(false), |any, one| any.or(&one));
        promised.and(&Term::truth(!self.handed_out)).and(&self.through.written.overlaps(byte).not())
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

    /// Whether such an access through it was entered before. In the newest ledger, another then changes nothing.
    #[inline]
    pub fn has_seen(&self, span: Span, writes: bool) -> bool {
        if writes { &self.through.written } else { &self.through.read }.covers(span)
    }

    /// Whether `initializes` is known to wait for nothing more.
    #[inline]
    pub fn is_initialized(&self) -> bool {
        self.all_promised(|promised| self.through.written.covers(promised))
    }
}

impl<'a> Ledgers<'a> {
    #[inline(always)]
    pub(super) fn open(&mut self, terms: &'a LoanTerms, root: Place, previous: u32, parent: u32) -> u32 {
        let based_on = (parent != 0).then(|| &self[parent]);
        self.all.push(Ledger {
            terms,
            root,
            through: Accesses::default(),
            around: None,
            handed_out: false,
            previous,
            parent,
            is_sole: parent == previous && based_on.is_none_or(|ledger| ledger.is_sole),
            may_hide: hides(terms) || based_on.is_some_and(|ledger| ledger.may_hide),
            is_eager: false,
        });
        self.all.len() as u32
    }

    /// Closes the newest.
    #[inline(always)]
    pub(super) fn close(&mut self) {
        if let Some((ledger, older)) = self.all.split_last_mut() {
            if ledger.parent != 0 && !ledger.is_eager {
                pass_on(older, ledger.parent, &mut ledger.through);
            }
            self.all.truncate(self.all.len() - 1);
        }
    }

    /// Whether an access through `own` can conflict with nothing in the list that starts at `newest`.
    #[inline(always)]
    pub fn is_sole(&self, newest: u32, own: u32) -> bool {
        own == newest && (own == 0 || self[own].is_sole)
    }

    /// Makes each ledger of a list complete from now on, as all that looks past the newest needs.
    #[inline]
    pub fn complete(&mut self, newest: u32) {
        let mut number = newest;
        while number != 0 {
            let (older, ledger) = self.all.split_at_mut(number as usize - 1);
            let ledger = &mut ledger[0];
            if !std::mem::replace(&mut ledger.is_eager, true) && ledger.parent != 0 {
                pass_on(older, ledger.parent, &mut ledger.through.clone());
            }
            number = ledger.previous;
        }
    }

    /// `own` and the ledgers that it is based on.
    #[inline(always)]
    pub fn lineage(&self, mut own: u32) -> impl Iterator<Item = &Ledger<'a>> {
        std::iter::from_fn(move || self.all.get((own as usize).wrapping_sub(1)).inspect(|ledger| own = ledger.parent))
    }

    /// LangRef, `noalias`: whether an access through `own` and one that went the other way conflict.
    #[inline]
    pub fn conflict<R: Region>(&self, newest: u32, mut own: u32, region: &R, writes: bool) -> R::Truth {
        let (mut conflict, mut number) = (R::Truth::truth(false), newest);
        while number != 0 {
            let ledger = &self[number];
            if number == own {
                conflict = ledger.around.iter().fold(conflict, |any, around| any.or(&around.conflicts(region, writes)));
                own = ledger.parent;
            } else if ledger.terms.noalias && region.may_be_in(&ledger.root.holder) {
                conflict = conflict.or(&ledger.through.conflicts(region, writes)).or(&region.meets_place(&ledger.root));
            }
            number = ledger.previous;
        }
        conflict
    }

    /// Enters an access in a complete list.
    #[inline]
    pub fn enter<R: Region>(&mut self, newest: u32, mut own: u32, region: &R, writes: bool) {
        let mut number = newest;
        while number != 0 {
            let ledger = &mut self[number];
            ledger.is_sole &= number == own;
            if number == own {
                ledger.through.insert(region, writes);
                own = ledger.parent;
            } else if ledger.terms.noalias && region.may_be_in(&ledger.root.holder) {
                ledger.around.get_or_insert_default().insert(region, writes);
            }
            number = ledger.previous;
        }
    }

    /// Enters an access through a sole ledger.
    #[inline(always)]
    pub fn enter_sole(&mut self, mut own: u32, region: &impl Region, writes: bool) {
        while let Some(ledger) = self.all.get_mut((own as usize).wrapping_sub(1)) {
            ledger.through.insert(region, writes);
            own = if ledger.is_eager { ledger.parent } else { 0 };
        }
    }

    /// Whether it is known that no byte of a read through `own` is poison for not having been written.
    #[inline(always)]
    pub fn shows(&self, own: u32, span: Span) -> bool {
        for ledger in self.lineage(own) {
            if !ledger.may_hide || ledger.through.written.covers(span) {
                return true;
            }
            if ledger.terms.access == Mode::WRITE || !ledger.all_promised(|promised| !promised.overlaps(span)) {
                return false;
            }
        }
        true
    }
}

impl<'a> std::ops::Index<u32> for Ledgers<'a> {
    type Output = Ledger<'a>;

    #[inline(always)]
    fn index(&self, number: u32) -> &Ledger<'a> {
        &self.all[number as usize - 1]
    }
}

impl std::ops::IndexMut<u32> for Ledgers<'_> {
    #[inline(always)]
    fn index_mut(&mut self, number: u32) -> &mut Self::Output {
        &mut self.all[number as usize - 1]
    }
}
