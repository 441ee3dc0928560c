//! Instructions on memory, after their opcode. An alignment that is left out is 0 until the end.

use super::instructions::Form;
use super::{Parsed, Parser};
use crate::ir::{AtomicOrdering, MemoryAccess, Name, Operation, Type, TypeId};

impl Parser<'_> {
    pub(super) fn alloca(&mut self) -> Parsed<(Operation, TypeId)> {
        let marker = match (self.eat_word("inalloca"), self.eat_word("swifterror")) {
            (true, true) => Some("inalloca swifterror"),
            (inalloca, swifterror) => inalloca.then_some("inalloca").or(swifterror.then_some("swifterror")),
        };
        let allocated = self.ty()?;
        let (mut count, mut align, mut space) = (None, 0, None);
        while space.is_none() && self.eat_operand_comma() {
            match self.word {
                "addrspace" => space = self.address_space()?,
                "align" if align == 0 => align = self.word_and_alignment()?,
                _ if count.is_none() && align == 0 => count = Some(self.operand()?),
                _ => return Err(self.expected("`align`, `addrspace` or metadata")),
            }
        }
        self.lacks_alignment |= align == 0;
        Ok((Operation::Alloca { allocated, count, align, marker }, self.pointer_type(space.unwrap_or(0))))
    }

    pub(super) fn load(&mut self) -> Parsed<(Operation, TypeId)> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let (ty, pointer) = self.type_and_pointer(Form::Instruction)?;
        Ok((Operation::Load { pointer, access: self.plain_access(atomic, volatile)? }, ty))
    }

    pub(super) fn store(&mut self) -> Parsed<(Operation, TypeId)> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let (value, pointer) = (self.operand()?, self.after_comma(Self::operand)?);
        Ok((Operation::Store { value, pointer, access: self.plain_access(atomic, volatile)? }, TypeId::VOID))
    }

    pub(super) fn compare_exchange(&mut self) -> Parsed<(Operation, TypeId)> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let pointer = self.operand()?;
        let (expected, new) = (self.after_comma(Self::operand)?, self.after_comma(Self::operand)?);
        let (scope, success, failure) = (self.sync_scope()?, self.ordering()?, self.ordering()?);
        let access = MemoryAccess { ordering: Some(success), scope, ..self.access(false, volatile)? };
        let pair = Type::Struct { name: None, fields: [expected.ty, TypeId::I1].into(), packed: false };
        let (expected, new) = (Box::new(expected), Box::new(new));
        Ok((Operation::CmpXchg { pointer, expected, new, access, failure, weak }, self.module.types.intern(pair)))
    }

    pub(super) fn read_modify_write(&mut self) -> Parsed<(Operation, TypeId)> {
        let (volatile, elementwise) = (self.eat_word("volatile"), self.eat_word("elementwise"));
        let op = self.keyword("an operation such as `xchg` or `add`")?;
        let (pointer, value) = (self.operand()?, self.after_comma(Self::operand)?);
        let (ty, access) = (value.ty, MemoryAccess { elementwise, ..self.access(true, volatile)? });
        Ok((Operation::AtomicRmw { op, pointer, value, access }, ty))
    }

    pub(super) fn fence(&mut self) -> Parsed<(Operation, TypeId)> {
        Ok((Operation::Fence { scope: self.sync_scope()?, ordering: self.ordering()? }, TypeId::VOID))
    }

    fn plain_access(&mut self, atomic: bool, volatile: bool) -> Parsed<MemoryAccess> {
        let start = self.start;
        match self.access(atomic, volatile)? {
            MemoryAccess { align: 0, .. } if atomic => {
                Err(self.error_at(start, "an atomic access must give its `align`"))
            }
            access => Ok(access),
        }
    }

    fn access(&mut self, atomic: bool, volatile: bool) -> Parsed<MemoryAccess> {
        let (scope, ordering) = if atomic { (self.sync_scope()?, Some(self.ordering()?)) } else { (None, None) };
        Ok(MemoryAccess { align: self.trailing_alignment()?, volatile, ordering, scope, elementwise: false })
    }

    fn trailing_alignment(&mut self) -> Parsed<u64> {
        let mut align = 0;
        while self.eat_operand_comma() {
            align = self.word_and_alignment()?;
        }
        self.lacks_alignment |= align == 0;
        Ok(align)
    }

    fn word_and_alignment(&mut self) -> Parsed<u64> {
        self.expect_word("align")?;
        self.alignment()
    }

    fn sync_scope(&mut self) -> Parsed<Option<Name>> {
        self.eat_word("syncscope").then(|| self.in_parentheses(Self::string)).transpose()
    }

    fn ordering(&mut self) -> Parsed<AtomicOrdering> {
        self.keyword("an ordering such as `monotonic` or `seq_cst`")
    }
}
