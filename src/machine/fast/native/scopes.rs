//! Code for alias scopes. It enters an access as `ScopeLog::enter` does, where there is none to compare it with.

use dynasmrt::DynamicLabel;

use super::compiler::{Compiler, RAX};
use super::layout::{FIRST_WORD, SCOPE_DEPTH, SIZE, TAG, USED_ENTRIES};
use super::parts::Part;
use crate::machine::attributes::scopes::layout::{self as log, CLASSES, EXECUTED, HAS_ENTRY, REPEATED};
use crate::machine::fast::handler::require;
use crate::machine::fast::instruction::{Detail, Instruction};

/// The most words with members in a row that has code of its own.
const MAX_WORDS: usize = 12;
const WORD_BYTES: i32 = size_of::<log::Word>() as i32;
const VISITORS: i32 = size_of::<[u64; CLASSES]>() as i32;
const _: () = assert!(CLASSES.is_power_of_two() && size_of::<log::EntryPlace>() == 8);

impl<'r> Compiler<'r> {
    /// The words of a row that have members, each with its number.
    fn row(&self, number: usize) -> Option<Vec<(i32, u64)>> {
        let (skipped, row) = self.scopes.row(number);
        let words: Vec<_> = (skipped as i32..).zip(row.iter().copied()).filter(|(_, word)| *word != 0).collect();
        (words.len() <= MAX_WORDS).then_some(words)
    }

    /// Puts the address of the frame's first word in the `ScopeLog` in `r10`.
    fn find_scopes(&mut self, failure: DynamicLabel) {
        emit!(self; mov r10, [rdi + self.tables.frames.length]; cmp r10, [rdi + SCOPE_DEPTH]; jne =>failure);
        self.find_words();
    }

    fn find_words(&mut self) {
        emit!(self; imul r10, [rdi + FIRST_WORD], WORD_BYTES; add r10, [rdi + self.tables.scope_words.start]);
    }

    /// Puts the number of a member's place in `rsi`.
    fn find_place(&mut self, member: usize) {
        emit!(self; mov rsi, [rdi + FIRST_WORD]; shl rsi, 6; add rsi, member as i32);
    }

    pub fn declare_scopes(&mut self, at: &Instruction) -> Option<()> {
        let Detail::Declaration(row) = at.detail else { return None };
        let (row, [done]) = (self.row(row)?, self.labels());
        self.find_scopes(done);
        for (index, members) in row {
            self.constant(RAX, !members);
            emit!(self; and [r10 + index * WORD_BYTES + EXECUTED], rax; and [r10 + index * WORD_BYTES + REPEATED], rax);
        }
        emit!(self; =>done);
        Some(())
    }

    /// An access to a dormant object is entered like any other. One to a freed object is UB, so its entry does no harm.
    pub fn visit_scopes(&mut self, at: &'r Instruction) -> Option<()> {
        let Detail::Scoped { member, writes } = at.detail else { return None };
        let (row, size) = (self.row(member)?, i32::try_from(at.immediate).ok()?);
        require(at.is_immediate && size > 0)?;
        let ([done], exit, tables) = (self.labels(), self.exit(), self.tables);
        let (byte, bit) = ((member / 64) as i32 * WORD_BYTES + (member % 64 / 8) as i32, (1u8 << (member % 8)) as i8);
        let again = self.rarely(move |compiler| {
            compiler.find_place(member);
            compiler.find_step(at);
            emit!(compiler
                ; mov r9, [rdi + tables.scope_places.start]; mov r9d, [r9 + rsi * 8 + log::INDEX]
                ; imul r9, r9, size_of::<log::Entry>() as i32; add r9, [rdi + tables.scope_entries.start]
                ; cmp rax, [r9 + log::FIRST_STEP]; je =>exit
                ; or BYTE [r10 + byte + REPEATED], bit; jmp =>done
            );
        });
        self.find_scopes(exit);
        emit!(self
            ; test BYTE [r10 + byte + REPEATED], bit; jnz =>done
            ; test BYTE [r10 + byte + EXECUTED], bit; jnz =>again
        );
        self.reach(at.slots[1], None, None);
        self.find_words();
        emit!(self
            ; mov rax, rcx; add rax, size; jc =>exit; cmp rax, [BYTE r8 + SIZE]; ja =>exit
            ; imul r9, [rdi + FIRST_WORD], VISITORS; add r9, [rdi + tables.scope_visitors.start]
            ; mov r11d, [BYTE r8 + TAG]; and r11d, CLASSES as i32 - 1
        );
        for (index, apart) in row {
            self.constant(RAX, apart);
            emit!(self
                ; and rax, [r9 + r11 * 8 + index * VISITORS]; and rax, [r10 + index * WORD_BYTES + EXECUTED]; jnz =>exit
            );
        }
        self.find_place(member);
        self.call(Part::StartEntry, exit);
        self.find_step(at);
        emit!(self
            ; mov [r10 + log::FIRST_STEP], rax; mov BYTE [r10 + log::WRITES], i8::from(writes)
            ; add rcx, size; mov [r10 + log::END], rcx
            ; =>done
        );
        Some(())
    }

    /// A member may be given an entry and still be left to the handler.
    pub fn start_entry(&mut self, failure: DynamicLabel) {
        let ([placed, done], tables) = (self.labels(), self.tables);
        emit!(self
            ; mov r9, [rdi + tables.scope_places.start]; lea r9, [r9 + rsi * 8]
            ; cmp DWORD [r9 + log::MARK], 0; je =>failure
            ; mov r11, rsi; shr r11, 6; imul r11, r11, WORD_BYTES; add r11, [rdi + tables.scope_words.start]
            ; mov r10d, [r9 + log::INDEX]
            ; mov rax, [r11 + HAS_ENTRY]; bts rax, rsi; jc BYTE =>placed
            ; mov r10, [rdi + USED_ENTRIES]; cmp r10, [rdi + tables.scope_entries.length]; jae =>failure
            ; mov [r9 + log::INDEX], r10d; inc QWORD [rdi + USED_ENTRIES]; mov [r11 + HAS_ENTRY], rax
            ; =>placed
            ; imul r10, r10, size_of::<log::Entry>() as i32; add r10, [rdi + tables.scope_entries.start]
            ; cmp QWORD [r10 + log::OTHERS], 0; jne =>failure
            ; mov rax, [r11 + EXECUTED]; bts rax, rsi; mov [r11 + EXECUTED], rax
            ; mov rax, [BYTE r8 + TAG]; mov [r10 + log::OBJECT], rax; mov [r10 + log::START], rcx
            ; mov r8d, [r9 + log::MARK]; cmp eax, r8d; je BYTE =>done; mov [r9 + log::MARK], eax
            ; mov r11, rsi; shr r11, 6; imul r11, r11, VISITORS; add r11, [rdi + tables.scope_visitors.start]
            ; and r8d, CLASSES as i32 - 1; mov r9, [r11 + r8 * 8]; btr r9, rsi; mov [r11 + r8 * 8], r9
            ; and eax, CLASSES as i32 - 1; mov r9, [r11 + rax * 8]; bts r9, rsi; mov [r11 + rax * 8], r9
            ; =>done
        );
    }
}
