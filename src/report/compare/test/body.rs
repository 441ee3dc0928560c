//! Writes the instructions that set up values and memory.

use rustc_hash::FxHashMap;

use super::program::Common;
use super::side::Part;
use crate::compare::Given;
use crate::compare::evidence::{Cell, Object};
use crate::ir::{Type, TypeId};
use crate::lower::LaneType;
use crate::report::compare::names::type_name;
use crate::report::value;
use crate::syntax::{print_name, print_type};

pub struct Body<'b> {
    pub part: &'b Part<'b>,
    pub common: &'b mut Common,
    lines: Vec<String>,
    registers: usize,
    /// For an object that this block has a pointer into: that pointer, and its offset.
    pub pointers: FxHashMap<u32, (String, i64)>,
    /// The format and the arguments of a line of output that is not finished.
    pub pending: (String, String),
}

impl<'b> Body<'b> {
    pub fn new(part: &'b Part<'b>, common: &'b mut Common) -> Self {
        let (lines, registers, pointers, pending) = Default::default();
        Self { part, common, lines, registers, pointers, pending }
    }

    pub fn finish(self, header: &str) -> String {
        format!("{header} {{\n{}\n}}", self.lines.join("\n"))
    }

    pub fn label(&mut self, name: &str) {
        self.lines.push(format!("{name}:"));
        self.pointers.clear();
    }

    pub fn push(&mut self, instruction: String) {
        self.lines.push(format!("  {instruction}"));
    }

    /// It gives the name of the result.
    pub fn assign(&mut self, operation: String) -> String {
        self.registers += 1;
        self.push(format!("%v{} = {operation}", self.registers));
        format!("%v{}", self.registers)
    }

    pub fn size_type(&self) -> String {
        format!("i{}", self.part.program().pointer_width())
    }

    /// Without its type. It goes through a pointer that was passed if there is one, as `noalias` may require.
    pub fn pointer(&mut self, object: u32, offset: i64) -> String {
        let name = self.part.object_name(object);
        let (base, offset) = match self.pointers.get(&object) {
            Some((pointer, own)) => (pointer.clone(), offset.wrapping_sub(*own)),
            None if self.part.has_handle(object) => {
                let handle = self.common.variable(&name, "ptr");
                (self.assign(format!("load ptr, ptr {handle}")), offset)
            }
            None => (print_name("@", &name), offset),
        };
        match offset {
            0 => base,
            _ if base.starts_with('@') => format!("getelementptr (i8, ptr {base}, i64 {offset})"),
            _ => self.assign(format!("getelementptr i8, ptr {base}, i64 {offset}")),
        }
    }

    /// Without its type.
    pub fn given(&mut self, ty: LaneType, given: &Given) -> String {
        match *given {
            Given::Pointer { object: object @ 1.., offset } => self.pointer(object, offset),
            // No constant is undef in part. The trial run says whether all of undef shows the difference too.
            Given::Among(_) | Given::AmongOffsets { .. } => "undef".into(),
            _ => self.part.names(&[]).given(ty, given),
        }
    }

    /// With its type.
    pub fn givens(&mut self, ty: TypeId, value: &[Given]) -> String {
        let program = self.part.program();
        let (module, vscale) = (program.main_module(), program.target.vscale);
        let types = crate::lower::Shape::of(module, ty, vscale).unwrap_or_default().lanes;
        let scalars: Vec<_> = types.iter().zip(value).map(|(ty, given)| self.given(*ty, given)).collect();
        if !module.is_scalable(ty) && !scalars.iter().any(|scalar| scalar.starts_with('%')) {
            return value::compose(module, ty, vscale, scalars);
        }
        self.assemble(ty, &mut scalars.into_iter())
    }

    fn assemble(&mut self, ty: TypeId, scalars: &mut dyn Iterator<Item = String>) -> String {
        let (name, members) = (print_type(self.part.program().main_module(), ty), self.members(ty));
        let Some((is_vector, members)) = members else {
            return format!("{name} {}", scalars.next().unwrap_or_default());
        };
        let whole = members.into_iter().enumerate().fold("poison".to_string(), |whole, (index, member)| {
            let member = self.assemble(member, scalars);
            self.assign(match is_vector {
                true => format!("insertelement {name} {whole}, {member}, i32 {index}"),
                false => format!("insertvalue {name} {whole}, {member}, {index}"),
            })
        });
        format!("{name} {whole}")
    }

    /// Whether the type is a vector, and its members. A scalar has none.
    pub fn members(&self, ty: TypeId) -> Option<(bool, Vec<TypeId>)> {
        let (module, vscale) = (self.part.program().main_module(), self.part.program().target.vscale);
        match &module.types[ty] {
            _ if module.alloc_size(ty, vscale) == Some(0) => Some((false, Vec::new())),
            Type::Struct { fields, .. } => Some((false, fields.to_vec())),
            &Type::Array { element, length } => Some((false, vec![element; length as usize])),
            &Type::Vector { element, length, scalable } => {
                Some((true, vec![element; length as usize * if scalable { vscale as usize } else { 1 }]))
            }
            _ => None,
        }
    }

    pub fn store(&mut self, Cell { span, value }: &Cell) {
        let (value, pointer) = (self.given(span.ty, value), self.pointer(span.object, span.offset as i64));
        self.push(format!("store {} {value}, ptr {pointer}, align 1", type_name(span.ty)));
    }

    /// Makes the object afresh, with zeros in it.
    pub fn clear(&mut self, object: &Object) {
        let (size, name) = (self.size_type(), print_name("@", &self.part.object_name(object.id)));
        if object.is_on_heap {
            let calloc = self.common.library("ptr", "calloc", &format!("{size}, {size}"));
            let address = self.assign(format!("{calloc}({size} {}, {size} 1)", object.size));
            self.push(format!("store ptr {address}, ptr {name}"));
        } else if object.size > 0 && !self.part.storage(object.id).contains("addrspace") {
            let memset = self.common.library("void", "llvm.memset.p0.i64", "ptr, i8, i64, i1");
            self.push(format!("{memset}(ptr {name}, i8 0, i64 {}, i1 false)", object.size));
        }
    }

    /// Remembers where a local object is, if this block has a pointer into it.
    pub fn keep(&mut self, local: u32) {
        if self.pointers.contains_key(&local) {
            let (pointer, handle) =
                (self.pointer(local, 0), self.common.variable(&self.part.object_name(local), "ptr"));
            self.push(format!("store ptr {pointer}, ptr {handle}"));
        }
    }

    pub fn free(&mut self, object: u32) {
        let (pointer, free) = (self.pointer(object, 0), self.common.library("void", "free", "ptr"));
        self.push(format!("{free}(ptr {pointer})"));
    }

    /// Prints the text, and ends the program.
    pub fn leave(&mut self, text: &str) {
        self.say(text);
        let exit = self.common.library("void", "exit", "i32");
        self.push(format!("{exit}(i32 0)"));
        self.push("unreachable".into());
    }

    /// As `throw 0` does in C++.
    pub fn throw(&mut self) {
        let size = self.size_type();
        let allocate = self.common.library("ptr", "__cxa_allocate_exception", &size);
        let exception = self.assign(format!("{allocate}({size} 4)"));
        let throw = self.common.library("void", "__cxa_throw", "ptr, ptr, ptr");
        self.common.declarations.entry("_ZTIi".into()).or_insert("@_ZTIi = external constant ptr".into());
        self.push(format!("{throw}(ptr {exception}, ptr @_ZTIi, ptr null)"));
        self.push("unreachable".into());
    }
}
