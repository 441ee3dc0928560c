//! Functions and their blocks.

use super::{Attributes, BlockId, CallingConvention, Instruction, LocalId, Name, Operand, Span, TypeId};

/// A definition or a declaration. Its name, linkage and type are in the [`super::Global`] around it.
#[derive(Clone, Debug)]
pub struct Function {
    pub result: TypeId,
    /// Parameter `n` is `LocalId(n)`.
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    pub convention: CallingConvention,
    pub attributes: Attributes,
    pub result_attributes: Attributes,
    pub personality: Option<Operand>,
    pub prefix: Option<Operand>,
    pub prologue: Option<Operand>,
    /// In the order of the text, the entry first. A declaration has none.
    pub blocks: Vec<Block>,
    pub locals: Vec<Local>,
    /// Labels that are used and never defined. Their ids follow those of `blocks`.
    pub missing_labels: Vec<Name>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub ty: TypeId,
    pub attributes: Attributes,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    /// The type of its first definition, or void if it has none.
    pub ty: TypeId,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: Name,
    /// The phis first and the terminator last, once verified.
    pub instructions: Vec<Instruction>,
    /// Its label, or its first word if it has none.
    pub span: Span,
}

impl BlockId {
    pub const ENTRY: Self = Self(0);
}

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + use<> {
        self.instructions.last().map(|last| last.operation.successors()).unwrap_or_default().into_iter()
    }
}

impl Function {
    /// A declaration with unnamed parameters and no attributes of its own.
    pub fn declared(result: TypeId, parameters: Vec<Parameter>, variadic: bool) -> Self {
        let local =
            |(number, parameter): (usize, &Parameter)| Local { name: number.to_string().into(), ty: parameter.ty };
        Self {
            locals: parameters.iter().enumerate().map(local).collect(),
            result,
            parameters,
            variadic,
            convention: CallingConvention::C,
            attributes: Attributes::default(),
            result_attributes: Attributes::default(),
            personality: None,
            prefix: None,
            prologue: None,
            blocks: Vec::new(),
            missing_labels: Vec::new(),
        }
    }

    pub fn is_defined(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }

    pub fn local(&self, id: LocalId) -> &Local {
        &self.locals[id.index()]
    }

    pub fn block_named(&self, name: &str) -> Option<BlockId> {
        self.blocks.iter().position(|block| *block.name == *name).map(|index| BlockId(index as u32))
    }

    /// The name of a block, even of one that is missing.
    pub fn label(&self, id: BlockId) -> &Name {
        match self.blocks.get(id.index()) {
            Some(block) => &block.name,
            None => &self.missing_labels[id.index() - self.blocks.len()],
        }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    pub fn instructions_mut(&mut self) -> impl Iterator<Item = &mut Instruction> {
        self.blocks.iter_mut().flat_map(|block| &mut block.instructions)
    }
}
