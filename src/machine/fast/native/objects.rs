//! Code that leads from a pointer to its object, as `Objects::admit`, `exposed_at`, `Loans::floor` and `join_batch` do.

use dynasmrt::DynamicLabel;

use super::compiler::{Compiler, RAX};
use super::layout::{
    ACCESS_LOG, BASE, EXPOSED, EXPOSED_TABLE, FENCE_DEPTHS, FENCE_RANKS, KEYS, LIFE, OBJECT_SHIFT, RANK, SIZE, TAG,
};
use super::parts::Part;
use crate::machine::attributes::byte_set::BLOCK;
use crate::machine::attributes::loans::layout::{self as loans, batch};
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
        let ([done], failure, batched) = (self.labels(), self.exit(), self.batched_size());
        let other = self.rarely(move |compiler| {
            compiler.call(Part::Find, failure);
            writes.into_iter().for_each(|writes| compiler.admit_rarely(writes, batched, failure));
            emit!(compiler; jmp =>done);
        });
        self.occupant(8, RAX, other);
        match writes {
            Some(writes) => self.admit_unlent(writes, other, failure),
            None => emit!(self; cmp rax, [BYTE r8 + TAG]; jne =>other),
        }
        emit!(self; =>done);
    }

    pub fn admit(&mut self, writes: bool) {
        let ([done], failure, batched) = (self.labels(), self.exit(), self.batched_size());
        let other = self.rarely(move |compiler| {
            compiler.admit_rarely(writes, batched, failure);
            emit!(compiler; jmp =>done);
        });
        self.admit_unlent(writes, other, failure);
        emit!(self; =>done);
    }

    /// That of the current access, if it may join a batch. This admits no other, so no fact may outlast it.
    fn batched_size(&self) -> Option<u8> {
        let Detail::Transfer(Transfer { count, size, .. }) = self.at(self.index).detail else { return None };
        count.checked_mul(size).filter(|bytes| self.is_irregular && u64::from(*bytes) <= BLOCK)
    }

    fn admit_rarely(&mut self, writes: bool, batched: Option<u8>, failure: DynamicLabel) {
        let [unlogged, done] = self.labels();
        if let Some(size) = batched {
            emit!(self; cmp DWORD [BYTE r8 + ACCESS_LOG], 0; je BYTE =>unlogged);
            self.call(Part::Join(writes, size), failure);
            emit!(self; jmp BYTE =>done; =>unlogged);
        }
        self.call(Part::Admit(writes), failure);
        emit!(self; =>done);
    }

    fn admit_unlent(&mut self, writes: bool, other: DynamicLabel, failure: DynamicLabel) {
        emit!(self; cmp rax, [BYTE r8 + KEYS + 8 * i8::from(writes)]; jne =>other);
        self.require_rank(writes, failure);
    }

    fn require_rank(&mut self, writes: bool, failure: DynamicLabel) {
        emit!(self; mov r9, [BYTE r8 + RANK]; cmp r9, [rdi + FENCE_RANKS + 8 * i32::from(writes)]; jb =>failure);
    }

    pub fn find_any(&mut self, failure: DynamicLabel) {
        let [wildcard, done] = self.labels();
        emit!(self; cmp rax, Tag::WILDCARD.0 as i32; je =>wildcard);
        self.occupant(8, RAX, failure);
        emit!(self
            ; mov r9, rax; shl r9, LOAN_BITS; shr r9, LOAN_BITS; cmp r9, [BYTE r8 + TAG]; jne =>failure
            ; jmp =>done
            ; =>wildcard
            ; mov r9, [rdi + EXPOSED_TABLE]; test r9, r9; jz =>failure
            ; mov r10, rcx; shr r10, ADDRESSES_PER_ENTRY.ilog2() as i8; and r10d, REMEMBERED_ADDRESSES as i32 - 1
            ; mov r9, [r9 + r10 * 8]
        );
        self.occupant(8, 9, failure);
        emit!(self
            ; cmp r9, [BYTE r8 + TAG]; jne =>failure
            ; cmp BYTE [BYTE r8 + LIFE], Life::Alive as i8; jne =>failure
            ; mov r9, rcx; sub r9, [BYTE r8 + BASE]; cmp r9, [BYTE r8 + SIZE]; jae =>failure
            ; =>done
        );
    }

    pub fn admit_any(&mut self, writes: bool, failure: DynamicLabel) {
        emit!(self; mov r9, [BYTE r8 + TAG]);
        self.admit_with_key(writes, failure);
    }

    /// An access that is then found to be out of bounds or misaligned is UB, so it does no harm in the batch.
    pub fn join_batch(&mut self, writes: bool, size: u8, failure: DynamicLabel) {
        const _: () = assert!(batch::SPREAD == 5 && batch::PLACES.is_power_of_two());
        let (all, usage) = (self.tables.batches, usize::from(writes));
        emit!(self; mov r9, [BYTE r8 + TAG]; not r9);
        self.admit_with_key(writes, failure);
        emit!(self
            ; mov r10, rcx; sub r10, [BYTE r8 + BASE]; mov r11, r10; shr r11, BLOCK.ilog2() as i8
            ; lea r9d, [rax + rax * 4]; add r9d, r11d; and r9d, batch::PLACES as i32 - 1
            ; cmp r9, [rdi + all.length]; jae =>failure
            ; imul r9, r9, size_of::<batch::Batch>() as i32; add r9, [rdi + all.start]
            ; cmp rax, [r9 + batch::POINTER as i32]; jne =>failure
            ; cmp r11, [r9 + batch::BLOCK as i32]; jne =>failure
            ; mov r11d, [BYTE r8 + ACCESS_LOG]; cmp r11d, [r9 + batch::NEWEST as i32]; jne =>failure
            ; cmp BYTE [r9 + (batch::IS_OPEN + usage) as i32], 0; je =>failure
            ; and r10d, BLOCK as i32 - 1; cmp r10d, BLOCK as i32 - i32::from(size); ja =>failure
        );
        self.constant(11, u64::MAX >> (BLOCK - u64::from(size)));
        emit!(self; xchg rcx, r10; shl r11, cl; mov rcx, r10; or [r9 + (batch::WAITING + 8 * usage) as i32], r11);
    }

    /// The key that the object's pass should have is in `r9`.
    fn admit_with_key(&mut self, writes: bool, failure: DynamicLabel) {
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
