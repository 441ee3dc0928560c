//! Code for calls and returns. It makes those that change nothing but the frames, as `call_barely` and `leave_barely` do.

use super::compiler::{Compiler, RAX, RCX};
use super::layout::{
    COSTS, END, ENTRY, FRAME, FUEL, MOST_FRAMES, MOST_SLOTS, SLOTS, TAKES_ANY_RESULT, UNPAID, WAYS, frame,
};
use crate::lower::SymbolId;
use crate::machine::fast::call::{ANY, Transit, into_callee, into_caller, into_pointee};
use crate::machine::fast::gist::Gist;
use crate::machine::fast::handler::require;
use crate::machine::fast::instruction::{Detail, Instruction, Local};

impl Compiler<'_> {
    /// Puts the end of the frames in `r8`. Their number stays in `r11`.
    pub fn find_frames(&mut self) {
        let frames = self.tables.frames;
        emit!(self; mov r11, [rdi + frames.length]; imul r8, r11, FRAME; add r8, [rdi + frames.start]);
    }

    /// Puts the address of a `norecurse` function's flag in `r9`.
    fn find_running(&mut self, function: SymbolId) {
        let (running, exit) = (self.tables.running, self.exit());
        self.constant(9, function.0.into());
        emit!(self; cmp r9, [rdi + running.length]; jae =>exit; add r9, [rdi + running.start]);
    }

    /// Puts in `rax` the number of the step that an instruction is part of.
    pub fn find_step(&mut self, at: &Instruction) {
        emit!(self; mov rax, [rdi + END]; sub rax, [rdi + FUEL]; add rax, 1 - i32::from(at.rest));
    }

    /// Pays the cost in `eax`, and goes on at the instruction in `rsi`.
    fn go_on(&mut self) {
        let stop = self.rarely(|compiler| emit!(compiler; mov [rdi + UNPAID], al; mov rax, rsi; ret));
        emit!(self; sub [rdi + FUEL], rax; js =>stop; jmp QWORD [rsi + ENTRY]);
        self.runs_on = false;
    }

    /// Has the handler's body do it. The jump that follows is then this instruction's own, and easier to predict.
    pub fn change_frame(&mut self, at: &Instruction) -> Option<()> {
        let quick: [Transit; _] =
            [into_callee::<0>, into_callee::<1>, into_callee::<2>, into_callee::<3>, into_callee::<4>];
        let transit = match (at.gist, &at.detail) {
            (Gist::DirectCall { is_quick: true }, Detail::Call(plan)) => quick[plan.moves.len()],
            (Gist::DirectCall { .. }, _) => into_callee::<ANY>,
            (Gist::IndirectCall, _) => into_pointee,
            (_, Detail::Lanes(0)) => into_caller::<0>,
            (_, Detail::Lanes(1)) => into_caller::<1>,
            _ => into_caller::<ANY>,
        };
        let exit = self.exit();
        let declined = self.rarely(move |compiler| emit!(compiler; mov rdx, rcx; jmp =>exit));
        let stop = self.rarely(|compiler| emit!(compiler; ret));
        self.call_out(self.index, transit as usize);
        emit!(self
            ; test rax, rax; jz =>declined
            ; cmp QWORD [rdi + FUEL], 0; jl =>stop
            ; mov rsi, rax; jmp QWORD [rsi + ENTRY]
        );
        self.runs_on = false;
        Some(())
    }

    pub fn call_function(&mut self, at: &Instruction) -> Option<()> {
        let (Detail::Call(plan), callee) = (&at.detail, (self.callees)(at.global.symbol)?) else { return None };
        require([&plan.entrance, callee.entrance].iter().all(|side| side.is_simple() && side.scope.is_none()))?;
        let (offset, extent) = (at.slots[1], i32::try_from(callee.start.extent.index()).ok()?);
        for &[target, source] in &plan.moves {
            self.require_defined(source);
            if target != source {
                self.copy(target, source);
            }
        }
        let (tables, exit) = (self.tables, self.exit());
        self.find_frames();
        emit!(self
            ; cmp r11, [rdi + MOST_FRAMES]; jae =>exit
            ; mov esi, [r8 - FRAME + frame::BASE]; add rsi, offset.index() as i32
            ; lea rax, [rsi + extent]; cmp rax, [rdi + MOST_SLOTS]; ja =>exit
            ; mov eax, [rdi + tables.stack.length]
        );
        if plan.is_tail {
            emit!(self; cmp eax, [r8 - FRAME + frame::STACK_OBJECTS]; ja =>exit);
        }
        if callee.entrance.norecurse {
            self.find_running(at.global.symbol);
            emit!(self; cmp BYTE [r9], 0; jne =>exit; mov BYTE [r9], 1);
        }
        emit!(self
            ; mov DWORD [r8 - FRAME + frame::PC], at.op as i32
            ; mov DWORD [r8 + frame::PC], 0
            ; mov [r8 + frame::BASE], esi
            ; mov [r8 + frame::STACK_OBJECTS], eax
            ; mov eax, [rdi + tables.scopes.length]; mov [r8 + frame::SCOPES], eax
            ;; self.find_step(at); mov [r8 + frame::BORN], rax
            ; mov rax, QWORD std::ptr::from_ref(callee.code).expose_provenance() as i64; mov [r8 + frame::CODE], rax
        );
        self.constant(RAX, if plan.resumes { self.code.at(self.index).address() as u64 } else { 0 });
        emit!(self
            ; mov [r8 + frame::CALLER], rax
            ; inc r11; mov [rdi + tables.frames.length], r11
            ; add rdx, offset.bytes() as i32
            ; mov rsi, QWORD callee.start.address() as i64
            ; mov eax, callee.cost.into()
        );
        self.go_on();
        Some(())
    }

    pub fn leave(&mut self, at: &Instruction, norecurse: bool) -> Option<()> {
        let (tables, exit, result) = (self.tables, self.exit(), (at.lanes() == 1).then_some(at.slots[0]));
        result.into_iter().for_each(|result| self.require_defined(result));
        self.find_frames();
        emit!(self
            ; mov rsi, [r8 - FRAME + frame::CALLER]; test rsi, rsi; jz =>exit
            ; cmp BYTE [rsi + TAKES_ANY_RESULT], 0; je =>exit
            ; mov eax, [r8 - FRAME + frame::SCOPES]; cmp rax, [rdi + tables.scopes.length]; jb =>exit
            ; mov eax, [r8 - FRAME + frame::STACK_OBJECTS]; cmp rax, [rdi + tables.stack.length]; jb =>exit
            ; mov rax, [rdi + tables.variadic.length]; or rax, [rdi + tables.returned.length]; jnz =>exit
        );
        if norecurse {
            self.find_running(at.global.symbol);
            emit!(self; mov BYTE [r9], 0);
        }
        let known = result.map(|result| self.fetch(result, [RAX, RCX]));
        // A frame that has a caller starts where that call's second slot is.
        emit!(self
            ; dec r11; mov [rdi + tables.frames.length], r11
            ; mov r9d, [rsi + SLOTS + size_of::<Local>() as i32]; sub rdx, r9
        );
        if let Some(known) = known {
            if known.is_number {
                emit!(self; xor ecx, ecx);
            }
            let first = Local::default();
            emit!(self; mov r9d, [rsi + SLOTS]; mov [rdx + r9 + first.bits()], rax; mov [rdx + r9 + first.tag()], rcx);
        }
        emit!(self; movzx eax, BYTE [rsi + COSTS]; movsxd rcx, DWORD [rsi + WAYS]; add rsi, rcx);
        self.go_on();
        Some(())
    }
}
