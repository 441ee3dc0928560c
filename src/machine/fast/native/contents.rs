//! Code that reads and writes an aligned lane, as the methods of `Contents` do.
//!
//! The object is in `r8`, the offset in `rcx` and the number of its word in `r9`. A lane has its bits in `rax`, and
//! its tag in `r11`.

use dynasmrt::DynamicLabel;

use super::compiler::Compiler;
use super::layout::{LENGTH, ONLY_TYPE};
use super::parts::Part;
use crate::lower::{StoreStamp, TypeStamp};
use crate::memory::layout::contents::{MIXED, OVERWRITTEN};

/// The bits of a lane in its word's entry of `plain`, once that is rotated by the offset.
fn mask(size: u8) -> i8 {
    (u8::MAX >> (8 - size)) as i8
}

impl Compiler<'_> {
    fn require_word(&mut self, failure: DynamicLabel) {
        emit!(self; mov r9, rcx; shr r9, 3; cmp r9, [BYTE r8 + self.tables.plain.length]; jae =>failure);
    }

    fn require_plain(&mut self, size: u8, mut failure: DynamicLabel) {
        let [done] = self.labels();
        if size < 8 {
            failure = self.rarely(move |compiler| {
                emit!(compiler
                    ; movzx r11d, BYTE [r10 + r9]; not r11d; ror r11b, cl; test r11b, mask(size); jz =>done
                    ; jmp =>failure
                );
            });
        }
        emit!(self; mov r10, [BYTE r8 + self.tables.plain.start]; cmp BYTE [r10 + r9], -1; jne =>failure; =>done);
    }

    /// Fetches the tag of the word, if that is a whole pointer.
    fn require_tag(&mut self, failure: DynamicLabel) {
        let pointers = self.tables.pointers;
        emit!(self
            ; cmp r9, [r8 + pointers.length]; jae =>failure
            ; mov r11, [r8 + pointers.start]; mov r11, [r11 + r9 * 8]; test r11, r11; jle =>failure
        );
    }

    pub fn load(&mut self, size: u8, is_pointer: bool, ty: TypeStamp) {
        let ([known], data, failure) = (self.labels(), self.tables.data, self.exit());
        self.require_word(failure);
        if ty != 0 {
            self.require_agreement(size, ty, failure);
        }
        if is_pointer {
            let plain = self.rarely(move |compiler| {
                compiler.require_plain(size, failure);
                emit!(compiler
                    ; mov r10, [BYTE r8 + data.start]; xor r11d, r11d; cmp QWORD [r10 + rcx], 0; setne r11b
                    ; jmp =>known
                );
            });
            self.require_tag(plain);
        } else if size == 8 {
            let pointer = self.rarely(move |compiler| {
                compiler.require_tag(failure);
                compiler.call(Part::RequireExposed, failure);
                emit!(compiler; jmp =>known);
            });
            self.require_plain(size, pointer);
        } else {
            self.require_plain(size, failure);
        }
        emit!(self; =>known; mov r10, [BYTE r8 + data.start]);
        match size {
            1 => emit!(self; movzx eax, BYTE [r10 + rcx]),
            2 => emit!(self; movzx eax, WORD [r10 + rcx]),
            4 => emit!(self; mov eax, [r10 + rcx]),
            _ => emit!(self; mov rax, [r10 + rcx]),
        }
    }

    /// Puts in `rax` the place among the stamps of the half of the word that the offset is in.
    fn find_half(&mut self) {
        emit!(self; mov rax, rcx; shr rax, 2);
    }

    /// The same for the byte at the offset, whose half is `MIXED`.
    fn find_byte(&mut self) {
        emit!(self; mov rax, [BYTE r8 + self.tables.plain.length]; lea rax, [rcx + rax * 2]);
    }

    /// Of the two stamps in `eax`, keeps one if they are the same.
    fn require_one_stamp(&mut self, failure: DynamicLabel) {
        emit!(self; mov r10d, eax; shr eax, 16; cmp ax, r10w; jne =>failure);
    }

    fn require_agreement(&mut self, size: u8, ty: TypeStamp, failure: DynamicLabel) {
        let ([whole, done], stamps) = (self.labels(), self.tables.stamps);
        emit!(self
            ; mov esi, ty.into(); cmp si, [BYTE r8 + ONLY_TYPE]; je BYTE =>done
            ; cmp r9, [r8 + stamps.length]; jae BYTE =>done
            ; mov r10, [r8 + stamps.start]
        );
        if size == 8 {
            emit!(self; mov eax, [r10 + r9 * 4]);
            self.require_one_stamp(failure);
        } else {
            self.find_half();
            emit!(self; movzx eax, WORD [r10 + rax * 2]);
        }
        if size < 4 {
            emit!(self; cmp eax, MIXED.into(); jne BYTE =>whole);
            self.find_byte();
            if size == 1 {
                emit!(self; movzx eax, WORD [r10 + rax * 2]);
            } else {
                emit!(self; mov eax, [r10 + rax * 2]);
                self.require_one_stamp(failure);
            }
        }
        // Bytes with no stamp are found in the row too, until another pair takes that entry.
        self.agreements.add(0, ty);
        let untyped = self.rarely(move |compiler| emit!(compiler; test eax, eax; jz =>done; jmp =>failure));
        let row = self.agreements.row(ty).as_ptr().expose_provenance();
        emit!(self; =>whole; mov r11, QWORD row as i64; cmp si, [r11 + rax * 2]; jne =>untyped; =>done);
    }

    pub fn store(&mut self, size: u8, is_pointer: bool) {
        let ([marked], pointers, failure) = (self.labels(), self.tables.pointers, self.exit());
        let number = self.rarely(move |compiler| {
            compiler.call(Part::MarkPlain(size), failure);
            emit!(compiler; jmp =>marked);
        });
        self.require_word(failure);
        if is_pointer {
            emit!(self
                ; test r11, r11; jz =>number
                ; cmp r9, [r8 + pointers.length]; jae =>failure
                ; lea r10, [rcx + 8]; cmp r10, [BYTE r8 + LENGTH]; ja =>failure
                ; mov r10, [r8 + pointers.start]; mov [r10 + r9 * 8], r11
                ; mov r10, [BYTE r8 + self.tables.plain.start]; mov BYTE [r10 + r9], 0
            );
        } else {
            self.require_plain(size, number);
        }
        emit!(self; =>marked; mov r10, [BYTE r8 + self.tables.data.start]);
        match size {
            1 => emit!(self; mov [r10 + rcx], al),
            2 => emit!(self; mov [r10 + rcx], ax),
            4 => emit!(self; mov [r10 + rcx], eax),
            _ => emit!(self; mov [r10 + rcx], rax),
        }
    }

    pub fn mark_plain(&mut self, size: u8, failure: DynamicLabel) {
        let ([untagged], pointers) = (self.labels(), self.tables.pointers);
        emit!(self
            ; lea r10, [rcx + i32::from(size)]; cmp r10, [BYTE r8 + LENGTH]; ja =>failure
            ; cmp r9, [r8 + pointers.length]; jae BYTE =>untagged
            ; mov r10, [r8 + pointers.start]
        );
        if size == 8 {
            emit!(self; mov QWORD [r10 + r9 * 8], 0);
        } else {
            emit!(self
                ; mov r11, [r10 + r9 * 8]; test r11, r11; jz BYTE =>untagged
                ; bts r11, BYTE OVERWRITTEN.ilog2() as i8; mov [r10 + r9 * 8], r11
            );
        }
        emit!(self
            ; =>untagged
            ; mov r10, [BYTE r8 + self.tables.plain.start]; mov r11d, mask(size).into(); rol r11b, cl; or [r10 + r9], r11b
        );
    }

    pub fn stamp(&mut self, size: u8, StoreStamp { stamp, ty }: StoreStamp) {
        let ([stamped, done], stamps, failure) = (self.labels(), self.tables.stamps, self.exit());
        emit!(self
            ; cmp r9, [r8 + stamps.length]; jae =>if stamp == 0 { done } else { failure }
            ; mov r10, [r8 + stamps.start]; mov esi, (u32::from(stamp) << 16 | u32::from(stamp)) as i32
        );
        if size < 8 {
            self.find_half();
        }
        if size < 4 {
            emit!(self
                ; movzx eax, WORD [r10 + rax * 2]; cmp ax, si; je BYTE =>stamped
                ; cmp eax, MIXED.into(); jne =>failure
            );
            self.find_byte();
        }
        match size {
            8 => emit!(self; mov [r10 + r9 * 4], esi),
            2 => emit!(self; mov [r10 + rax * 2], esi),
            _ => emit!(self; mov [r10 + rax * 2], si),
        }
        emit!(self; =>stamped);
        if ty != 0 {
            emit!(self
                ; mov esi, ty.into(); movzx eax, WORD [BYTE r8 + ONLY_TYPE]; cmp eax, esi; je BYTE =>done
                ; test eax, eax; mov eax, MIXED.into(); cmovz eax, esi; mov [BYTE r8 + ONLY_TYPE], ax
            );
        }
        emit!(self; =>done);
    }
}
