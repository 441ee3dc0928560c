//! Code that enters an access in the logs of its object, as `AccessLogs::enter_directly` and `join_batch` do.
//!
//! An access that is then found to be out of bounds or misaligned is UB, so its entry does no harm. Where only its offset
//! is misaligned, the handler enters all of it again.

use dynasmrt::DynamicLabel;

use super::compiler::Compiler;
use super::layout::{ACCESS_LOG, BASE, TAG};
use crate::machine::attributes::byte_set::layout::{FIRST, INDEX, MASK, OBJECT, RECENT, REST};
use crate::machine::attributes::byte_set::{BLOCK, Block};
use crate::machine::attributes::loans::layout::{batch, log};

const RSI: u8 = 6;
const BLOCK_SHIFT: i8 = BLOCK.ilog2() as i8;

/// The bytes of an access, which are at most a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Logged {
    pub size: u8,
    /// Whether its alignment lets it reach into a second block.
    pub may_straddle: bool,
}

impl Logged {
    fn mask(self) -> u64 {
        u64::MAX >> (BLOCK - u64::from(self.size))
    }
}

impl Compiler<'_> {
    /// Meanwhile `rcx` has the offset.
    pub fn log_access(&mut self, writes: bool, access: Logged, failure: DynamicLabel) {
        const LOG: i32 = size_of::<log::AccessLog>() as i32;
        let ([batched, done], usage) = (self.labels(), usize::from(writes));
        emit!(self; mov r9, [BYTE r8 + TAG]; not r9);
        self.admit_with_key(writes, failure);
        emit!(self
            ; sub rcx, [BYTE r8 + BASE]
            ; imul r9d, [BYTE r8 + ACCESS_LOG], LOG; add r9, [rdi + self.tables.logs.start]
            ; cmp rax, [r9 + (log::DIRECT + 8 * usage) as i32 - LOG]; jne =>batched
        );
        self.add_to_set(log::THROUGH[usage] as i32 - LOG, access, [done, failure]);
        emit!(self; =>batched);
        self.join_batch(writes, access, failure);
        emit!(self; =>done; add rcx, [BYTE r8 + BASE]);
    }

    /// The set is at `r9 + set`, and holds no other object. An access that spans two blocks takes two rounds.
    fn add_to_set(&mut self, set: i32, access: Logged, [done, failure]: [DynamicLabel; 2]) {
        const _: () = assert!(size_of::<Block>() == 3 * 8);
        let ([round, take, merge, added], window, recent) = (self.labels(), self.tables.window, set + RECENT);
        self.constant(RSI, access.mask());
        if access.may_straddle {
            emit!(self; xor r11d, r11d; shld r11, rsi, cl);
        }
        emit!(self
            ; shl rsi, cl; mov rax, rcx
            ; =>round
            ; shr rax, BLOCK_SHIFT; mov r10d, eax; and r10d, 1; lea r10d, [r10 + r10 * 2]; lea r10, [r9 + r10 * 8 + recent]
            ; cmp QWORD [r10 + MASK], 0; je BYTE =>take
            ; cmp rax, [r10 + INDEX]; je BYTE =>merge
            ; mov r10, [r9 + set + REST]; test r10, r10; jz =>failure
            ; sub rax, [r10 + FIRST]; cmp rax, [r10 + window.length]; jae =>failure
            ; mov r10, [r10 + window.start]; or [r10 + rax * 8], rsi; jmp BYTE =>added
            ; =>take
            ; mov [r10 + INDEX], rax; mov rax, [BYTE r8 + TAG]; mov [r10 + OBJECT], rax
            ; =>merge
            ; or [r10 + MASK], rsi
            ; =>added
        );
        if access.may_straddle {
            emit!(self; test r11, r11; jz =>done; mov rsi, r11; xor r11d, r11d; lea rax, [rcx + BLOCK as i32]; jmp =>round);
        } else {
            emit!(self; jmp =>done);
        }
    }

    fn join_batch(&mut self, writes: bool, access: Logged, failure: DynamicLabel) {
        const _: () = assert!(batch::SPREAD == 5 && batch::PLACES.is_power_of_two());
        let (all, usage) = (self.tables.batches, usize::from(writes));
        emit!(self
            ; mov r11, rcx; shr r11, BLOCK_SHIFT
            ; lea r9d, [rax + rax * 4]; add r9d, r11d; and r9d, batch::PLACES as i32 - 1
            ; cmp r9, [rdi + all.length]; jae =>failure
            ; imul r9, r9, size_of::<batch::Batch>() as i32; add r9, [rdi + all.start]
            ; cmp rax, [r9 + batch::POINTER as i32]; jne =>failure
            ; cmp r11, [r9 + batch::BLOCK as i32]; jne =>failure
            ; mov r11d, [BYTE r8 + ACCESS_LOG]; cmp r11d, [r9 + batch::NEWEST as i32]; jne =>failure
        );
        if access.may_straddle {
            emit!(self; mov r10d, ecx; and r10d, BLOCK as i32 - 1; cmp r10d, BLOCK as i32 - i32::from(access.size); ja =>failure);
        }
        self.constant(11, access.mask());
        emit!(self
            ; shl r11, cl
            ; test [r9 + (batch::BARRED + 8 * usage) as i32], r11; jnz =>failure
            ; or [r9 + (batch::WAITING + 8 * usage) as i32], r11
        );
    }
}
