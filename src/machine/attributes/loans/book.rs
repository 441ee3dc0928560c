//! The scopes and loans in progress, and what they allow, in time that does not grow with the call depth.

mod away;

use std::ops::Range;

use smallvec::SmallVec;

pub use self::away::Away;
use super::access_log::AccessLogs;
use crate::ir::{Access as Mode, Captures, MemoryEffects};
use crate::lower::LoanTerms;
use crate::machine::attributes::byte_set::ByteSet;
use crate::memory::Tag;

/// What is done through a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    Free,
}

impl Use {
    const ALL: [Self; 3] = [Self::Read, Self::Write, Self::Free];

    #[inline(always)]
    pub fn of(writes: bool) -> Self {
        if writes { Self::Write } else { Self::Read }
    }

    /// Freeing is a write. What may only be written may still be read, as poison until it is written.
    #[inline(always)]
    pub(super) fn is_forbidden(self, allowed: Mode, nofree: bool) -> bool {
        match self {
            Self::Read => allowed.is_empty(),
            Self::Write => !allowed.contains(Mode::WRITE),
            Self::Free => !allowed.contains(Mode::WRITE) || nofree,
        }
    }

    /// Whether a scope with `memory` forbids it or has to see it. Bytes may be written one way and read another.
    #[inline(always)]
    fn is_restricted(self, allowed: Mode, memory: MemoryEffects, nofree: bool) -> bool {
        self.is_forbidden(allowed, nofree)
            || match self {
                Self::Read => allowed == Mode::WRITE,
                Self::Write => memory.has_write_only_part(),
                Self::Free => false,
            }
    }
}

/// What the pointers from a loan may do once it is over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
enum Afterlife {
    Nothing,
    Read,
    Anything,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C, u32)]
enum Standing {
    /// With its place among the active loans.
    Active(u32),
    Over(Afterlife) = OVER,
    /// It is active in a thread other than the current one.
    Away,
}

const OVER: u32 = 1;

#[derive(Clone, Copy)]
pub struct Entry {
    /// The loan that it was based on.
    parent: u32,
    standing: Standing,
    /// By use: one more than the depth of its scope, if nothing out to there restricts that use, and else zero.
    clearance: [u32; 3],
}

#[derive(Clone, Copy)]
pub struct Loan<'a> {
    pub number: u32,
    pub terms: &'a LoanTerms,
    /// That of its scope, where the outermost is 1.
    pub depth: u32,
    /// The number of its own access log, or else that of the nearest loan that it is based on, or else zero.
    pub log: u32,
    pub owns_log: bool,
}

#[derive(Clone)]
pub struct Scope {
    /// Objects from this rank on were allocated during the call.
    pub first_rank: u64,
    pub memory: MemoryEffects,
    pub nofree: bool,
    /// The stack objects of a `tail` call's caller, by their places on the stack.
    pub barred: Range<u32>,
    first_active: u32,
    /// Those of the scopes outside it.
    outer: Fences,
    /// What was written during the call, where it may only write.
    pub written: Option<Box<ByteSet>>,
    /// Whether unknown code may have written more.
    pub has_unseen_writes: bool,
    /// Whether an argument with terms took no loan, as one from `inttoptr` does.
    pub lacks_loan: bool,
}

impl Scope {
    /// Whether a scope with no loans, and these promises, would forbid just what this one does without its loans.
    #[inline(always)]
    pub fn is_like(&self, memory: MemoryEffects, nofree: bool, first_rank: u64) -> bool {
        let is_uniform = !memory.sets_arguments_apart() && !memory.has_write_only_part();
        is_uniform && self.first_rank == first_rank && self.nofree == nofree && self.memory.bits() == memory.bits()
    }

    /// Whether some kind of memory is not open to the use.
    pub fn restricts_somewhere(&self, usage: Use) -> bool {
        !self.memory.throughout().contains(if usage == Use::Read { Mode::READ } else { Mode::WRITE })
    }
}

/// By use, the innermost scope that restricts pointers other than its arguments.
#[derive(Clone, Copy, Default)]
struct Fences {
    depth: [u32; 3],
    first_rank: [u64; 3],
}

/// What the calls in progress, and those that are over, say of one use.
#[derive(Default)]
pub struct Ruling {
    /// The pointer has outlived a loan that did not let it be captured for this.
    pub captured: bool,
    pub forbidden_by_loan: bool,
    pub forbidden_by_scope: bool,
    /// Whether the ruling may be another for `errno` than for other memory.
    pub sets_errno_apart: bool,
    /// The places of the scopes under which the memory may only be written.
    pub write_only: SmallVec<[usize; 2]>,
}

#[derive(Clone, Default)]
pub struct Loans<'a> {
    /// By number, from 1.
    entries: Vec<Entry>,
    /// The numbers that no pointer carries any more.
    spare: Vec<u32>,
    /// How many entries call for a sweep. Where there is a world, pointers lie where no sweep gets.
    pub(super) sweep_at: Option<usize>,
    pub active: Vec<Loan<'a>>,
    pub scopes: Vec<Scope>,
    fences: Fences,
    pub logs: AccessLogs<'a>,
}

impl<'a> Loans<'a> {
    pub fn new(sweeps: bool) -> Self {
        Self { sweep_at: sweeps.then_some(super::sweep::MIN_INTERVAL), ..Self::default() }
    }

    /// The least rank of an object on which the use is sure to be unrestricted, through a pointer based on `loan`.
    #[inline(always)]
    pub fn floor(&self, loan: u32, usage: Use) -> u64 {
        self.floor_within(&self.fences, loan, usage)
    }

    #[inline(always)]
    fn floor_within(&self, fences: &Fences, loan: u32, usage: Use) -> u64 {
        if loan == 0 {
            return fences.first_rank[usage as usize];
        }
        match self.entries.get(loan as usize - 1) {
            Some(entry) if entry.clearance[usage as usize] > fences.depth[usage as usize] => 0,
            // Nothing is left of it, and it was based on no other.
            Some(Entry { parent: 0, standing: Standing::Over(Afterlife::Anything), .. }) => {
                fences.first_rank[usage as usize]
            }
            _ => u64::MAX,
        }
    }

    /// Walks outward through the scopes and the pointer's loans together, as far as any restricts the use.
    ///
    /// With no `loan` the pointer is from `inttoptr`, and could be based on any.
    pub fn rule_on(&self, loan: Option<u32>, rank: u64, usage: Use, is_errno: bool) -> Ruling {
        let (mut ruling, mut fences, mut number) = (Ruling::default(), &self.fences, loan.unwrap_or(0));
        while rank < self.floor_within(fences, number, usage) {
            let fence = fences.depth[usage as usize];
            let entry = (number != 0).then(|| self.entry(number));
            let (depth, is_argument) = match entry.map(|entry| (entry.standing, entry.parent)) {
                Some((Standing::Over(afterlife), parent)) => {
                    ruling.captured |=
                        afterlife < if usage == Use::Read { Afterlife::Read } else { Afterlife::Anything };
                    number = parent;
                    continue;
                }
                Some((Standing::Away, parent)) => {
                    number = parent;
                    continue;
                }
                Some((Standing::Active(place), parent)) if self.active[place as usize].depth >= fence => {
                    let Loan { terms, depth, .. } = self.active[place as usize];
                    ruling.forbidden_by_loan |= usage.is_forbidden(terms.access, terms.nofree);
                    number = parent;
                    (depth, true)
                }
                _ => (fence, false),
            };
            let scope = &self.scopes[depth as usize - 1];
            let allowed = match loan {
                None => scope.memory.argument | scope.memory.allowed(false, is_errno),
                Some(_) => scope.memory.allowed(is_argument, is_errno),
            };
            ruling.sets_errno_apart |= !is_argument && scope.memory.errno != scope.memory.other;
            if rank < scope.first_rank && usage.is_forbidden(allowed, scope.nofree) {
                ruling.forbidden_by_scope = true;
            } else if rank < scope.first_rank && usage.is_restricted(allowed, scope.memory, scope.nofree) {
                ruling.write_only.push(depth as usize - 1);
            }
            fences = &scope.outer;
        }
        ruling
    }

    #[inline(always)]
    pub fn open_scope(&mut self, memory: MemoryEffects, nofree: bool, first_rank: u64) {
        let (first_active, outer) = (self.active.len() as u32, self.fences);
        self.scopes.push(Scope {
            first_rank,
            memory,
            nofree,
            barred: 0..0,
            first_active,
            outer,
            written: None,
            has_unseen_writes: false,
            lacks_loan: false,
        });
        for usage in Use::ALL {
            if usage.is_restricted(memory.other & memory.errno, memory, nofree) {
                self.fences.depth[usage as usize] = self.scopes.len() as u32;
                self.fences.first_rank[usage as usize] = first_rank;
            }
        }
    }

    /// Its loans have ended. It gives the objects that it barred.
    #[inline(always)]
    pub(super) fn close_scope(&mut self) -> Range<usize> {
        let Some(scope) = self.scopes.pop() else { return 0..0 };
        self.fences = scope.outer;
        scope.barred.start as usize..scope.barred.end as usize
    }

    /// The loans of the scopes past the first `count`.
    #[inline(always)]
    pub fn loans_past(&self, count: usize) -> &[Loan<'a>] {
        self.scopes.get(count).map_or(&[], |scope| &self.active[scope.first_active as usize..])
    }

    #[inline(always)]
    pub(super) fn wants_sweep(&self) -> bool {
        self.spare.is_empty() && self.sweep_at.is_some_and(|limit| self.entries.len() >= limit)
    }

    /// Makes a loan in the innermost scope, of a pointer to an object of `rank`, unless the numbers have run out.
    #[inline(always)]
    pub(super) fn lend(&mut self, terms: &'a LoanTerms, based_on: u32, rank: u64) -> Option<&mut Loan<'a>> {
        let parent = self.shorten(based_on);
        let (scope, depth) = (self.scopes.last()?, self.scopes.len() as u32);
        let mut clearance = [0; 3];
        for usage in Use::ALL {
            if !usage.is_forbidden(terms.access, terms.nofree)
                && (rank >= scope.first_rank || !usage.is_restricted(scope.memory.argument, scope.memory, scope.nofree))
                && rank >= self.floor_within(&scope.outer, parent, usage)
            {
                clearance[usage as usize] = depth + 1;
            }
        }
        let entry = Entry { parent, standing: Standing::Active(self.active.len() as u32), clearance };
        let number = match self.spare.pop() {
            Some(number) => {
                self.entries[number as usize - 1] = entry;
                number
            }
            None if self.entries.len() == Tag::MAX_LOAN as usize => return None,
            None => {
                self.entries.push(entry);
                self.entries.len() as u32
            }
        };
        self.active.push(Loan { number, terms, depth, log: self.log_of(parent), owns_log: false });
        self.active.last_mut()
    }

    /// Ends the newest loan.
    #[inline(always)]
    pub(super) fn end_loan(&mut self) -> Option<Loan<'a>> {
        let loan = self.active.pop()?;
        let entry = &mut self.entries[loan.number as usize - 1];
        entry.clearance = [0; 3];
        entry.standing = Standing::Over(match loan.terms.captures {
            captures if captures.contains(Captures::PROVENANCE) => Afterlife::Anything,
            captures if captures.contains(Captures::READ_PROVENANCE) => Afterlife::Read,
            _ => Afterlife::Nothing,
        });
        Some(loan)
    }

    #[inline(always)]
    fn entry(&self, loan: u32) -> &Entry {
        &self.entries[loan as usize - 1]
    }

    /// The loan and those that it is based on, newest first.
    #[inline(always)]
    fn lineage(&self, mut loan: u32) -> impl Iterator<Item = (u32, Standing)> {
        std::iter::from_fn(move || {
            let entry = self.entries.get((loan as usize).wrapping_sub(1))?;
            Some((std::mem::replace(&mut loan, entry.parent), entry.standing))
        })
    }

    /// The active loans that a pointer is based on, newest first.
    #[inline(always)]
    pub fn lenders(&self, loan: u32) -> impl Iterator<Item = &Loan<'a>> {
        self.lineage(loan).filter_map(|(_, standing)| match standing {
            Standing::Active(place) => self.active.get(place as usize),
            Standing::Over(_) | Standing::Away => None,
        })
    }

    #[inline(always)]
    pub fn log_of(&self, loan: u32) -> u32 {
        self.lenders(loan).next().map_or(0, |loan| loan.log)
    }

    /// Whether the active loan is among those that a pointer with the loan `number` is based on.
    #[inline]
    pub fn is_based_on(&self, number: u32, loan: &Loan) -> bool {
        self.lenders(number).take_while(|own| own.depth >= loan.depth).any(|own| own.number == loan.number)
    }

    /// The newest loan of the innermost scope.
    #[inline(always)]
    pub fn newest_loan(&self) -> Option<Loan<'a>> {
        self.active.last().copied().filter(|loan| loan.depth as usize == self.scopes.len())
    }

    /// Whether it is based on a loan that is over and let nothing be captured.
    pub fn is_dead(&self, loan: u32) -> bool {
        self.lineage(loan).any(|(_, standing)| standing == Standing::Over(Afterlife::Nothing))
    }

    /// A loan that means the same, with no more than one finished loan before an active one.
    #[inline(always)]
    pub fn shorten(&mut self, loan: u32) -> u32 {
        if loan == 0 || !matches!(self.entry(loan).standing, Standing::Over(_)) {
            return loan;
        }
        let (mut afterlife, mut parent) = (Afterlife::Anything, loan);
        while parent != 0
            && let Entry { standing: Standing::Over(own), parent: next, .. } = *self.entry(parent)
        {
            (afterlife, parent) = (afterlife.min(own), next);
        }
        let entry = &mut self.entries[loan as usize - 1];
        (entry.standing, entry.parent) = (Standing::Over(afterlife), parent);
        if afterlife == Afterlife::Anything { parent } else { loan }
    }

    /// A returned pointer is free of its loan, if the loan lets it be captured that way.
    #[inline]
    pub fn after_return(&mut self, number: u32, loan: &Loan) -> u32 {
        let captures = loan.terms.captures_by_return;
        let is_freed = (captures != loan.terms.captures || captures.is_all()) && self.shorten(number) == loan.number;
        if is_freed { self.entry(loan.number).parent } else { number }
    }

    /// Makes spare the numbers that are not `carried`, nor active, nor the basis of any of those.
    pub(super) fn reclaim(&mut self, mut carried: Vec<bool>) {
        self.logs.forget_pointers();
        for (carried, entry) in carried[1..].iter_mut().zip(&self.entries) {
            *carried |= !matches!(entry.standing, Standing::Over(_));
        }
        for number in 1..=self.entries.len() as u32 {
            let mut loan = number;
            while loan != 0 && carried[loan as usize] {
                self.shorten(loan);
                loan = self.entry(loan).parent;
                if std::mem::replace(&mut carried[loan as usize], true) {
                    break;
                }
            }
        }
        self.spare = (1..=self.entries.len() as u32).rev().filter(|number| !carried[*number as usize]).collect();
    }

    /// How many numbers have been given out, and how many of those are spare.
    pub(super) fn numbers(&self) -> (usize, usize) {
        (self.entries.len(), self.spare.len())
    }
}

/// Where machine code finds the scopes, and what [`Loans::floor`] reads.
#[cfg(native)]
pub mod layout {
    use std::mem::offset_of;

    use super::{Afterlife, Loans};
    pub use super::{Entry, Scope};
    pub use crate::machine::attributes::loans::access_log::layout::{self as log, batch};

    pub const SCOPES: usize = offset_of!(Loans, scopes);
    pub const ENTRIES: usize = offset_of!(Loans, entries);
    pub const LOGS: usize = offset_of!(Loans, logs) + log::ALL;
    pub const BATCHES: usize = offset_of!(Loans, logs) + batch::ALL;
    pub const FENCE_RANKS: usize = offset_of!(Loans, fences.first_rank);
    pub const FENCE_DEPTHS: usize = offset_of!(Loans, fences.depth);
    pub const PARENT: usize = offset_of!(Entry, parent);
    pub const CLEARANCE: usize = offset_of!(Entry, clearance);
    pub const STANDING: usize = offset_of!(Entry, standing);
    pub const AFTERLIFE: usize = STANDING + size_of::<u32>();
    pub const OVER: u32 = super::OVER;
    pub const ANYTHING: u8 = Afterlife::Anything as u8;
}
