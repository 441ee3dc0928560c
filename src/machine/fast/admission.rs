//! Whether an access leaves nothing for the general path to check: its object, its bounds, and the promises over it.

use std::cell::Cell;
use std::ops::Range;

use super::access::{Address, MAX_FACTOR};
use super::builder::fetch_pointer;
use super::cursor::{Cursor, Position};
use super::handler::require;
use super::instruction::Detail;
use super::words::{has_bytes, is_aligned};
use crate::domain::{Bits, Term};
use crate::ir::Access as Mode;
use crate::machine::Machine;
use crate::machine::attributes::byte_set::Span;
use crate::machine::attributes::loans::Use;
use crate::machine::attributes::scopes::Visit;
use crate::machine::memory::access::{Demand, Holder, Place};
use crate::machine::state::registers::Slot;
use crate::memory::{Contents, Lane, Life, Object, Tag};

/// How many addresses from `inttoptr` have their objects remembered.
pub const REMEMBERED_ADDRESSES: usize = 1 << 16;
pub const ADDRESSES_PER_ENTRY: u64 = 16;

impl Machine<'_> {
    /// The contents and the offset for an access that has only its bounds left to check.
    ///
    /// An address that the machine picks has no more alignment than its object, so this one is not observed.
    #[inline(always)]
    pub(super) fn admit(&mut self, at: Cursor, writes: bool, address: Address) -> Option<(&mut Contents, usize)> {
        let is_global = matches!(address, Address::Global | Address::IndexedGlobal);
        let (origin, state) = (fetch_pointer(self, at, is_global), &mut self.state);
        let (tag, mut bits) = (Tag(origin.tag), origin.bits);
        require(!writes || !self.fast.watches_stores)?;
        if writes {
            state.memory.count_store();
        }
        if address == Address::Alloca {
            return Some((state.memory.objects_mut().admit(tag, writes, 0)?.1, 0));
        }
        if address == Address::Field {
            bits = bits.wrapping_add(at.immediate);
        } else if address.is_indexed() {
            let index = at.get(2);
            require(index.tag == 0 && index.bits <= MAX_FACTOR)?;
            bits = bits.wrapping_add(index.bits * u64::from(at.stride));
        }
        if address.is_indexed() {
            at.set(0, Slot { bits, ..origin });
        }
        let (object, loan) = if is_global { (tag, 0) } else { (tag.with_loan(0), tag.loan()) };
        let (base, contents) =
            state.memory.objects_mut().admit(object, writes, state.records.loans().floor(loan, Use::of(writes)))?;
        let offset = bits.wrapping_sub(base);
        // A step up from within an object to bytes of that object is not poison, whatever its flags.
        require(origin.bits.wrapping_sub(base) <= offset && is_aligned(bits | offset, address.transfer(at).align()))?;
        Some((contents, usize::try_from(offset).ok()?))
    }

    /// The object in which a pointer has `size` bytes, if it is an ordinary one and the pointer is aligned.
    #[inline(always)]
    pub(super) fn object_at(&self, pointer: Slot, size: u64, align: u64) -> Option<&Object> {
        let object = self.state.memory.get(Tag(pointer.tag)).or_else(|| self.exposed_at(pointer))?;
        let is_within = has_bytes(object, pointer.bits, size);
        let is_aligned = is_aligned(pointer.bits, align) && (align <= object.align || self.fast.is_plain);
        (object.is_ordinary() && is_within && is_aligned).then_some(object)
    }

    /// The object for a pointer from `inttoptr`.
    #[inline(never)]
    pub(super) fn exposed_at(&self, pointer: Slot) -> Option<&Object> {
        require(pointer.tag == Tag::WILDCARD.0 && self.fast.is_plain)?;
        let holding = |tag: Tag| {
            let object = self.state.memory.get(tag);
            object.filter(|object| object.life == Life::Alive && has_bytes(object, pointer.bits, 1))
        };
        let table = self.fast.exposed.get_or_init(|| {
            let table = vec![Cell::new(Tag::NONE); REMEMBERED_ADDRESSES];
            self.fast.exposed_address.set(table.as_ptr().expose_provenance());
            table
        });
        let remembered = &table[(pointer.bits / ADDRESSES_PER_ENTRY) as usize % REMEMBERED_ADDRESSES];
        let found = holding(remembered.get())
            .or_else(|| holding(self.fast.last_exposed.get()))
            .or_else(|| holding(self.state.memory.exposed_below(pointer.bits)?))?;
        remembered.set(found.tag);
        self.fast.last_exposed.set(found.tag);
        Some(found)
    }

    /// What `locate` gives for a known address in an ordinary object. The library's functions mostly have those.
    pub(in crate::machine) fn locate_quickly(&self, pointer: &Lane, demand: Demand) -> Option<Place> {
        require(self.options.fast && pointer.poison.is_false() && pointer.width() == 64)?;
        let (bits, tag) = (pointer.bits.as_u64()?, pointer.provenance.as_tag()?);
        let object = self.object_at(Slot { bits, tag: tag.0 }, demand.size, demand.align)?;
        let (offset, loan) = (Term::constant(64, (bits - object.base).into()), tag.is_local().then(|| tag.loan()));
        let place = Place { holder: Holder::Local(object.tag), offset, size: demand.size, loan };
        (object.writable || !demand.mode.contains(Mode::WRITE)).then_some(place)
    }

    /// The object and the offset of an access that breaks no promise, which is entered wherever one has to see it.
    #[inline(always)]
    pub(super) fn reach(&mut self, pointer: Slot, size: u64, align: u64, writes: bool) -> Option<(Tag, usize)> {
        let object = self.object_at(pointer, size, align)?;
        require(!object.barred && (!writes || object.writable && !self.fast.watches_stores))?;
        let (start, rank, newest) = (pointer.bits - object.base, object.rank(), object.access_log);
        let (tag, has_pass) = (object.tag, object.has_pass());
        // One span for all its uses would have to be in memory.
        let span = || Span { object: tag, start, end: start + size };
        let loans = self.state.records.loans_mut();
        let loan = (pointer.tag != Tag::WILDCARD.0).then(|| loans.shorten(Tag(pointer.tag).loan()));
        if rank < loans.floor(loan.unwrap_or(0), Use::of(writes)) {
            self.pass_scopes(span(), loan, rank, writes)?;
        }
        if !has_pass {
            self.state.memory[tag].renew_pass();
        }
        let logs = &mut self.state.records.loans_mut().logs;
        match loan {
            _ if newest == 0 => {}
            Some(_) if logs.enter_directly(Tag(pointer.tag), newest, span(), writes) => {}
            Some(loan) => self.pass_logs(Tag(pointer.tag), [loan, newest], start..start + size, writes)?,
            None if writes => logs.enter_unattributed_write(newest, &span()),
            None => {}
        }
        if writes {
            self.state.memory.count_store();
        }
        Some((tag, start as usize))
    }

    #[inline(never)]
    fn pass_scopes(&mut self, span: Span, loan: Option<u32>, rank: u64, writes: bool) -> Option<()> {
        let ruling = self.state.records.loans().rule_on(loan, rank, Use::of(writes), false);
        require(!ruling.sets_errno_apart || self.is_errno(&Holder::Local(span.object)).is_false())?;
        require(!ruling.captured && !ruling.forbidden_by_loan && !ruling.forbidden_by_scope)?;
        for scope in ruling.write_only {
            let written = self.state.records.loans_mut().scopes[scope].written.get_or_insert_default();
            if writes { written.insert_span(span) } else { require(written.covers(span))? }
        }
        Some(())
    }

    #[inline(never)]
    fn pass_logs(&mut self, pointer: Tag, [loan, newest]: [u32; 2], bytes: Range<u64>, writes: bool) -> Option<()> {
        let loans = self.state.records.loans_mut();
        let span = Span { object: pointer.with_loan(0), start: bytes.start, end: bytes.end };
        if span.only_block().is_some_and(|block| loans.logs.join_batch(pointer, newest, block, writes)) {
            return Some(());
        }
        let own = loans.log_of(loan);
        loans.logs.enter_harmless(pointer, newest, own, bytes, writes)
    }
}

thorough! {
    /// Before an atomic or a volatile access, which may be an event where there is a world.
    pub fn interact(machine, at) {
        let pointer = Some(at.get(0)).filter(|pointer| pointer.is_defined())?;
        let loans = machine.state.records.loans();
        let mut logs = loans.logs.lineage(loans.log_of(Tag(pointer.tag).loan()));
        require(machine.world.is_none() && logs.all(|own| own.terms.initializes.is_empty()))?;
        drop(logs);
        machine.state.path.interact();
        Some(())
    }
}

thorough! {
    /// Before an access that is set apart from some others.
    pub fn visit_scopes(machine, at) {
        let (pointer, &Detail::Scoped { member, writes }) = (at.get(1), &at.detail) else { return None };
        let size = if at.is_immediate { at.immediate } else { Some(at.get(2)).filter(|size| size.tag == 0)?.bits };
        if size == 0 || machine.options.plain && machine.state.thread.has_repeated_access(member) {
            return Some(());
        }
        let object = machine.object_at(pointer, size, 1)?;
        let start = pointer.bits - object.base;
        let region = &Span { object: object.tag, start, end: start + size };
        let step = machine.fast.steps_at(at.position()) + 1;
        let visit = Visit { member, step, region, writes, minds_loops: !machine.options.plain };
        let mut conflicts = 0;
        machine.state.thread.visit_scopes(visit, |conflict, _| conflicts |= conflict.value());
        require(conflicts == 0)
    }
}
