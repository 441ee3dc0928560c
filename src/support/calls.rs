//! The marks of a function and of a call.

use super::{Kind, Mark, Marks, Meaning, Position, Row, Safe, marks_of_instruction};
use crate::ir::{
    Access, Attribute, Attributes, Call, CallingConvention, Captures, Constant, Function, Instruction, Marker,
    MemoryEffects, Module, Type, TypeRole,
};
use crate::syntax::{print_attribute, print_constant, print_type};

/// A function's or a call's own attributes, those of its result, and those of each parameter.
struct Signature<'a> {
    whole: &'a Attributes,
    result: &'a Attributes,
    parameters: Vec<&'a Attributes>,
    convention: CallingConvention,
}

impl<'a> Signature<'a> {
    fn of_function(function: &'a Function) -> Self {
        Self {
            whole: &function.attributes,
            result: &function.result_attributes,
            parameters: function.parameters.iter().map(|parameter| &parameter.attributes).collect(),
            convention: function.convention,
        }
    }

    fn of_call(call: &'a Call) -> Self {
        Self {
            whole: &call.attributes,
            result: &call.result_attributes,
            parameters: call.arguments.iter().map(|argument| &argument.attributes).collect(),
            convention: call.convention,
        }
    }

    fn marks(&self, module: &Module) -> Marks {
        let mut marks = self.value_marks(module);
        for attribute in self.whole.iter() {
            add_attribute(&mut marks, module, Position::Whole, attribute);
        }
        if self.whole.has(Marker::WillReturn) {
            marks.imply(Mark::whole("mustprogress", Safe::Dropping).analysed());
        }
        if self.whole.memory() == MemoryEffects::NONE && !self.whole.has(Marker::Convergent) {
            marks.imply(Mark::whole("nosync", Safe::Dropping).analysed());
        }
        marks
    }

    fn value_marks(&self, module: &Module) -> Marks {
        let mut marks = Marks::default();
        if self.convention != CallingConvention::C {
            let keyword = self.convention.to_string();
            marks.state(Mark::whole(&*keyword, Row::of(Kind::Convention, &keyword).safe).abi());
        }
        let parameters = (0..).map(Position::Parameter).zip(self.parameters.iter().copied());
        for (position, attributes) in parameters.chain([(Position::Result, self.result)]) {
            attributes.iter().for_each(|attribute| add_attribute(&mut marks, module, position, attribute));
            // It says where the copy lies, on which both ends of the call have to agree.
            if let Some(align) = attributes.align().filter(|_| attributes.typed(TypeRole::ByVal).is_some()) {
                marks.state(Mark::new(position, format!("align {align}"), Safe::Neither).abi());
            }
        }
        marks
    }

    fn abi(&self, module: &Module) -> Marks {
        let mut marks = self.value_marks(module);
        marks.retain(|mark| mark.is_abi);
        marks
    }
}

fn add_attribute(marks: &mut Marks, module: &Module, position: Position, attribute: &Attribute) {
    let kind = if position == Position::Whole { Kind::FunctionAttribute } else { Kind::ValueAttribute };
    let row = Row::of(kind, attribute.keyword());
    match attribute {
        Attribute::Memory(effects) => add_unseen_effects(marks, *effects),
        Attribute::Captures { returned, other } => add_captures(marks, position, *returned, *other),
        Attribute::String { key, value } if &**value == "false" || key.starts_with("no-builtin-") => {}
        Attribute::Other(_) if attribute.keyword() == "uwtable" => {
            marks.state(Mark::new(position, "uwtable", row.safe))
        }
        Attribute::Is(_)
        | Attribute::Align(_)
        | Attribute::Dereferenceable(_)
        | Attribute::DereferenceableOrNull(_)
        | Attribute::Range { .. }
        | Attribute::NoFpClass(_)
        | Attribute::Typed(..)
        | Attribute::Initializes(_)
        | Attribute::DeadOnReturn(_)
        | Attribute::VScaleRange { .. }
        | Attribute::AllocKind(_)
        | Attribute::AllocSize { .. }
        | Attribute::Denormal { .. }
        | Attribute::String { .. }
        | Attribute::Other(_) => {
            if row.needs_mark() {
                let mut mark = Mark::new(position, print_attribute(module, attribute), row.safe);
                mark.is_analysed = row.meaning == Meaning::Analysed;
                mark.is_abi = kind == Kind::ValueAttribute && row.safe == Safe::Neither;
                marks.state(mark);
            }
        }
    }
}

/// The places that unknown code is not seen to read or write.
fn add_unseen_effects(marks: &mut Marks, effects: MemoryEffects) {
    let places = [("errnomem", effects.errno), ("target_mem0", effects.target[0]), ("target_mem1", effects.target[1])];
    for (place, allowed) in places {
        for (access, verb) in [(Access::READ, "read"), (Access::WRITE, "write")] {
            if !allowed.contains(access) {
                marks.state(Mark::whole(format!("memory(…) with no {verb} of {place}"), Safe::Dropping).analysed());
            }
        }
    }
}

/// One mark for each part that is promised not to be captured, so that a weaker promise has fewer.
fn add_captures(marks: &mut Marks, position: Position, returned: Captures, other: Captures) {
    for (place, allowed) in [("", other), ("ret: ", returned | other)] {
        for (name, part) in Captures::all()
            .iter_names()
            .chain([("ADDRESS_IS_NULL", Captures::ADDRESS_IS_NULL), ("READ_PROVENANCE", Captures::READ_PROVENANCE)])
        {
            if !allowed.contains(part) {
                let text = format!("captures(…) with no {place}{}", name.to_lowercase());
                marks.state(Mark::new(position, text, Safe::Dropping).analysed());
            }
        }
    }
}

pub fn marks_of_function(module: &Module, function: &Function) -> Marks {
    Signature::of_function(function).marks(module)
}

/// With those of its callee, which hold as well.
pub fn marks_of_call(module: &Module, instruction: &Instruction, call: &Call) -> Marks {
    let mut marks = Signature::of_call(call).marks(module);
    if let Some(callee) = call.callee.as_global().and_then(|callee| module.function(callee)) {
        marks.absorb(&marks_of_function(module, callee));
    }
    marks.absorb(&marks_of_instruction(module, instruction));
    marks.state(Mark::whole(print_type(module, call.signature), Safe::Neither).abi());
    // The type of a variadic argument decides how it is passed, and the signature does not have it.
    if let Type::Function(signature) = &module.types[call.signature] {
        for (index, argument) in call.arguments.iter().enumerate().skip(signature.parameters.len()) {
            let text = format!("the type {}", print_type(module, argument.operand.ty));
            marks.state(Mark::new(Position::Parameter(index), text, Safe::Dropping).abi());
        }
    }
    let keywords = match call.callee.as_constant() {
        Some(Constant::InlineAsm(assembly)) => &assembly.keywords[..],
        _ => &[],
    };
    // The machine holds an execution to `tail`.
    let tail = call.tail.map(|tail| tail.to_string()).filter(|tail| tail != "tail");
    for flag in keywords.iter().map(|keyword| &**keyword).chain(tail.as_deref()) {
        marks.state(Mark::whole(flag, Row::of(Kind::Flag, flag).safe));
    }
    for bundle in call.bundles.iter().filter(|bundle| Row::of(Kind::Bundle, &bundle.tag).meaning != Meaning::Hint) {
        let types: Vec<_> = bundle.operands.iter().map(|operand| print_type(module, operand.ty)).collect();
        marks.state(Mark::whole(format!("\"{}\"({})", bundle.tag, types.join(", ")), Safe::Neither));
        // The values in unknown code's bundles are compared as its arguments are.
        let has_body = call.callee.as_global().is_some_and(|callee| module.global(callee).is_defined());
        let is_stated = |constant: &Constant| has_body || matches!(constant, Constant::Metadata(_));
        for (index, operand) in bundle.operands.iter().enumerate() {
            if operand.as_constant().is_some_and(is_stated) {
                let text =
                    format!("{} as operand {} of \"{}\"", print_constant(module, operand), index + 1, bundle.tag);
                marks.state(Mark::whole(text, Safe::Adding));
            }
        }
    }
    marks
}

/// How a function takes its arguments and gives its result.
pub fn abi_of_function(module: &Module, function: &Function) -> Marks {
    Signature::of_function(function).abi(module)
}

pub fn abi_of_call(module: &Module, call: &Call) -> Marks {
    Signature::of_call(call).abi(module)
}
