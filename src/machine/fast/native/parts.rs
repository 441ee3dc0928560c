//! The sequences for rarer cases, of which a function has one copy to call.

use dynasmrt::DynamicLabel;

use super::compiler::Compiler;
use super::logs::Logged;

/// An object is in `r8`. A part may use `r9` to `r11`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    /// Gives the object for the address in `rcx`, if the tag in `rax` is that of `inttoptr`.
    FindExposed,
    /// Admits a read or a write through any tag in `rax`.
    Admit(bool),
    /// The same for one access to an object with logs, which is entered there. It also uses `rax` and `rsi`.
    Log(bool, Logged),
    /// Observing the address of a pointer with the tag in `r11` changes nothing. It leaves `r9` alone.
    RequireExposed,
    /// For a store of so many bytes that are not all plain, at the offset `rcx` in the word `r9`.
    MarkPlain(u8),
    /// Starts the entry of the member whose place is numbered in `rsi`, and gives it in `r10`. It leaves only `rcx` alone.
    StartEntry,
}

impl Compiler<'_> {
    /// A part says with the carry flag that it has failed.
    pub fn call(&mut self, part: Part, failure: DynamicLabel) {
        let start = self.parts.get(&part).copied().unwrap_or_else(|| {
            self.rarely(move |compiler| {
                let [failure] = compiler.labels();
                match part {
                    Part::FindExposed => compiler.find_exposed(failure),
                    Part::Admit(writes) => compiler.admit_any(writes, failure),
                    Part::Log(writes, access) => compiler.log_access(writes, access, failure),
                    Part::StartEntry => compiler.start_entry(failure),
                    Part::RequireExposed => compiler.require_exposed(failure),
                    Part::MarkPlain(size) => compiler.mark_plain(size, failure),
                }
                emit!(compiler; clc; ret; =>failure; stc; ret);
            })
        });
        self.parts.insert(part, start);
        emit!(self; call =>start; jc =>failure);
    }
}
