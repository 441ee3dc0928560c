//! Code that leads from a pointer to its object, as `Objects::admit`, `exposed_at` and `Loans::floor` do.

use dynasmrt::DynamicLabel;

use super::compiler::{Compiler, RAX};
use super::layout::{
    ACCESS_LOG, BASE, EXPOSED, EXPOSED_TABLE, FENCE_DEPTHS, FENCE_RANKS, KEYS, LIFE, OBJECT_SHIFT, RANK, SIZE, TAG,
};
use super::logs::Logged;
use super::parts::Part;
use crate::machine::attributes::byte_set::BLOCK;
use crate::machine::attributes::loans::layout as loans;
use crate::machine::fast::admission::{ADDRESSES_PER_ENTRY, REMEMBERED_ADDRESSES};
use crate::machine::fast::instruction::{Detail, Transfer};
use crate::memory::{Life, Objects, Tag};

const LOAN_BITS: i8 = 64 - Tag::LOAN_SHIFT as i8;

impl Compiler<'_> {
    /// The object that is now at the index of a tag. An index below the first wraps around to above the last.
    fn occupant(&mut self, object: u8, tag: u8, failure: DynamicLabel) {
        let all = self.tables.objects;
        emit!(self
            ; lea Rd(object), [BYTE Rq(tag) - Objects::FIRST as i8]; and Rd(object), Tag::MAX_INDEX as i32
            ; cmp Rq(object), [rdi + all.length]; jae =>failure
            ; shl Rq(object), OBJECT_SHIFT; add Rq(object), [rdi + all.start]
        );
    }

    /// From the tag in `rax` and the address in `rcx` to the object in `r8`. It may also admit a read or a write.
    pub fn find(&mut self, writes: Option<bool>) {
        let ([wildcard, found, done], failure, logged) = (self.labels(), self.exit(), self.logged());
        let other = self.rarely(move |compiler| {
            compiler.compare_without_loan();
            emit!(compiler; je BYTE =>found; =>wildcard);
            compiler.call(Part::FindExposed, failure);
            emit!(compiler; =>found);
            writes.into_iter().for_each(|writes| compiler.admit_rarely(writes, logged, [done, failure]));
            emit!(compiler; jmp =>done);
        });
        self.occupant(8, RAX, wildcard);
        match writes {
            Some(writes) => self.admit_unlent(writes, other, failure),
            None => emit!(self; cmp rax, [BYTE r8 + TAG]; jne =>other),
        }
        emit!(self; =>done);
    }

    pub fn admit(&mut self, writes: bool) {
        let ([done], failure, logged) = (self.labels(), self.exit(), self.logged());
        let other = self.rarely(move |compiler| {
            compiler.admit_rarely(writes, logged, [done, failure]);
            emit!(compiler; jmp =>done);
        });
        self.admit_unlent(writes, other, failure);
        emit!(self; =>done);
    }

    /// The current access, if code may enter it in a log. This admits no other, so no fact may come of it.
    fn logged(&self) -> Option<Logged> {
        let at = self.at(self.index);
        let Detail::Transfer(Transfer { count, size, .. }) = at.detail else { return None };
        let size = count.checked_mul(size).filter(|bytes| self.is_irregular && u64::from(*bytes) <= BLOCK)?;
        Some(Logged { size, may_straddle: at.align() < size.into() })
    }

    fn admit_rarely(&mut self, writes: bool, logged: Option<Logged>, [done, failure]: [DynamicLabel; 2]) {
        let [unlogged] = self.labels();
        if let Some(access) = logged {
            emit!(self; cmp DWORD [BYTE r8 + ACCESS_LOG], 0; je BYTE =>unlogged);
            self.call(Part::Log(writes, access), failure);
            emit!(self; jmp =>done; =>unlogged);
        }
        self.call(Part::Admit(writes), failure);
    }

    fn admit_unlent(&mut self, writes: bool, other: DynamicLabel, failure: DynamicLabel) {
        emit!(self; cmp rax, [BYTE r8 + KEYS + 8 * i8::from(writes)]; jne =>other);
        self.require_rank(writes, failure);
    }

    fn require_rank(&mut self, writes: bool, failure: DynamicLabel) {
        emit!(self; mov r9, [BYTE r8 + RANK]; cmp r9, [rdi + FENCE_RANKS + 8 * i32::from(writes)]; jb =>failure);
    }

    fn compare_without_loan(&mut self) {
        emit!(self; mov r9, rax; shl r9, LOAN_BITS; shr r9, LOAN_BITS; cmp r9, [BYTE r8 + TAG]);
    }

    pub fn find_exposed(&mut self, failure: DynamicLabel) {
        emit!(self
            ; cmp rax, Tag::WILDCARD.0 as i32; jne =>failure
            ; mov r9, [rdi + EXPOSED_TABLE]; test r9, r9; jz =>failure
            ; mov r10, rcx; shr r10, ADDRESSES_PER_ENTRY.ilog2() as i8; and r10d, REMEMBERED_ADDRESSES as i32 - 1
            ; mov r9, [r9 + r10 * 8]
        );
        self.occupant(8, 9, failure);
        emit!(self
            ; cmp r9, [BYTE r8 + TAG]; jne =>failure
            ; cmp BYTE [BYTE r8 + LIFE], Life::Alive as i8; jne =>failure
            ; mov r9, rcx; sub r9, [BYTE r8 + BASE]; cmp r9, [BYTE r8 + SIZE]; jae =>failure
        );
    }

    pub fn admit_any(&mut self, writes: bool, failure: DynamicLabel) {
        emit!(self; mov r9, [BYTE r8 + TAG]);
        self.admit_with_key(writes, failure);
    }

    /// The key that the object's pass should have is in `r9`.
    pub fn admit_with_key(&mut self, writes: bool, failure: DynamicLabel) {
        let ([unlent, done], all, usage) = (self.labels(), self.tables.loans, i32::from(writes));
        emit!(self
            ; cmp r9, [BYTE r8 + KEYS + 8 * i8::from(writes)]; jne =>failure
            ; mov r9, rax; shr r9, Tag::LOAN_SHIFT as i8; jz =>unlent
            ; dec r9; cmp r9, [rdi + all.length]; jae =>failure
            ; imul r9, r9, size_of::<loans::Entry>() as i32; add r9, [rdi + all.start]
            ; mov r10d, [r9 + loans::CLEARANCE as i32 + 4 * usage]; cmp r10d, [rdi + FENCE_DEPTHS + 4 * usage]; ja =>done
            ; cmp DWORD [r9 + loans::PARENT as i32], 0; jne =>failure
            ; cmp DWORD [r9 + loans::STANDING as i32], loans::OVER as i32; jne =>failure
            ; cmp BYTE [r9 + loans::AFTERLIFE as i32], loans::ANYTHING as i8; jne =>failure
            ; =>unlent
        );
        self.require_rank(writes, failure);
        emit!(self; =>done);
    }

    pub fn require_exposed(&mut self, failure: DynamicLabel) {
        let [done] = self.labels();
        emit!(self; cmp r11, Tag::WILDCARD.0 as i32; jbe =>done);
        self.occupant(10, 11, failure);
        emit!(self
            ; shl r11, LOAN_BITS; shr r11, LOAN_BITS; cmp r11, [BYTE r10 + TAG]; jne =>failure
            ; cmp BYTE [BYTE r10 + EXPOSED], 0; je =>failure
            ; =>done
        );
    }
}
