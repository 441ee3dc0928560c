//! Attributes and their groups, with old spellings turned into modern ones.

use bitflags::Flags;
use rustc_hash::FxHashMap;

use super::{Parsed, Parser};
use crate::ir::{
    Access, AllocKind, Attribute, Attributes, Captures, DenormalMode, Denormals, FloatClasses, GlobalId, MemoryEffects,
    Positions, Type, TypeId,
};
use crate::syntax::lexer::Token;
use crate::syntax::limits;

/// Groups are defined after their uses, so the uses wait here until the end of the file.
#[derive(Default)]
pub(super) struct Groups {
    pub definitions: FxHashMap<u32, Vec<Attribute>>,
    pub uses: Vec<GroupUse>,
    /// The global that is being read.
    pub owner: Option<GlobalId>,
}

pub(super) struct GroupUse {
    pub global: GlobalId,
    /// The block and the instruction, if it is a call's.
    pub call: Option<(usize, usize)>,
    pub group: u32,
}

impl Parser<'_> {
    /// `attributes #0 = { ... }`, after its first word.
    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        let number = self.number_after_sigil(Token::AttributeGroup)?;
        self.expect(Token::Equals)?;
        self.expect(Token::OpenBrace)?;
        let mut attributes = self.groups.definitions.remove(&number).unwrap_or_default();
        self.attribute_run(&mut attributes, None)?;
        if attributes.is_empty() || !self.eat(Token::CloseBrace) {
            return Err(self.expected("an attribute"));
        }
        self.groups.definitions.insert(number, attributes);
        Ok(())
    }

    /// Those of a parameter or a result. `pointee` is what a bare `byval` refers to.
    pub(super) fn value_attributes(&mut self, pointee: Option<TypeId>) -> Parsed<Attributes> {
        if !self.at_attribute() {
            return Ok(Attributes::default());
        }
        let mut written = std::mem::take(&mut self.spare_attributes);
        self.attribute_run(&mut written, pointee)?;
        let attributes = self.attribute_lists.get(&written).cloned().unwrap_or_else(|| {
            let new = Attributes::from(written.clone());
            self.attribute_lists.insert(written.clone(), new.clone());
            new
        });
        written.clear();
        self.spare_attributes = written;
        Ok(attributes)
    }

    fn at_attribute(&self) -> bool {
        self.token == Token::String || self.token == Token::Word && !Positions::of(self.word).is_empty()
    }

    /// Those of the global that is being read, or of its instruction at `call`.
    pub(super) fn function_attributes(&mut self, call: Option<(usize, usize)>) -> Parsed<Attributes> {
        let mut attributes = Vec::new();
        loop {
            self.attribute_run(&mut attributes, None)?;
            if self.token != Token::AttributeGroup {
                return Ok(modernize(attributes));
            }
            let group = self.number_after_sigil(Token::AttributeGroup)?;
            self.groups.uses.extend(self.groups.owner.map(|global| GroupUse { global, call, group }));
        }
    }

    fn attribute_run(&mut self, attributes: &mut Vec<Attribute>, pointee: Option<TypeId>) -> Parsed<()> {
        while self.at_attribute() {
            if attributes.len() >= limits::ATTRIBUTES {
                return Err(self.error(format!("there are more attributes than the limit of {}", limits::ATTRIBUTES)));
            }
            let attribute = self.attribute(pointee)?;
            insert(attributes, attribute);
        }
        Ok(())
    }

    fn attribute(&mut self, pointee: Option<TypeId>) -> Parsed<Attribute> {
        if self.token == Token::String {
            let key = self.string()?;
            return Ok(Attribute::String {
                key,
                value: if self.eat(Token::Equals) { self.string()? } else { "".into() },
            });
        }
        if let Some(marker) = self.eat_keyword() {
            return Ok(Attribute::Is(marker));
        }
        if let Some(role) = self.eat_keyword() {
            let implied = pointee.filter(|_| self.token != Token::OpenParen);
            return Ok(Attribute::Typed(role, implied.map_or_else(|| self.in_parentheses(Self::ty), Ok)?));
        }
        let word = self.word;
        self.advance();
        let has_arguments = self.token == Token::OpenParen;
        let inside: fn(&mut Self) -> Parsed<Attribute> = match word {
            "align" | "alignstack" if !has_arguments => {
                self.eat(Token::Equals);
                let align = self.alignment()?;
                return Ok(if word == "align" { Attribute::Align(align) } else { stack_alignment(align) });
            }
            "align" => |p| p.alignment().map(Attribute::Align),
            "alignstack" => |p| p.alignment().map(stack_alignment),
            "dereferenceable" => |p| p.byte_count().map(Attribute::Dereferenceable),
            "dereferenceable_or_null" => |p| p.byte_count().map(Attribute::DereferenceableOrNull),
            "dead_on_return" if has_arguments => |p| Ok(Attribute::DeadOnReturn(Some(p.byte_count()?))),
            "dead_on_return" => return Ok(Attribute::DeadOnReturn(None)),
            "nocapture" => return Ok(Attribute::Captures { returned: Captures::empty(), other: Captures::empty() }),
            "captures" => Self::captures,
            "range" => Self::range,
            "nofpclass" => Self::float_classes,
            "memory" => Self::memory_effects,
            "initializes" => return self.list(Token::OpenParen, Self::offsets).map(Attribute::Initializes),
            "allockind" => Self::allocation_kind,
            "allocsize" => |p| Ok(Attribute::AllocSize { size: p.number()?, count: p.second_number()? }),
            "vscale_range" => |p| {
                let min = p.number()?;
                Ok(Attribute::VScaleRange { min, max: Some(p.second_number()?.unwrap_or(min)).filter(|&max| max != 0) })
            },
            "denormal_fpenv" => Self::denormal_environment,
            "uwtable" if has_arguments => |p| match p.eat_one_of(&["sync", "async"]) {
                Some(kind) => Ok(Attribute::Other(format!("uwtable({kind})").into())),
                None => Err(p.expected("`sync` or `async`")),
            },
            _ => return Ok(Attribute::Other(word.into())),
        };
        self.in_parentheses(inside)
    }

    fn second_number(&mut self) -> Parsed<Option<u32>> {
        self.eat(Token::Comma).then(|| self.number()).transpose()
    }

    fn byte_count(&mut self) -> Parsed<u64> {
        self.number().map(std::num::NonZeroU64::get)
    }

    fn range(&mut self) -> Parsed<Attribute> {
        let start = self.start;
        let ty = self.ty()?;
        let Type::Int(width) = self.module.types[ty] else {
            return Err(self.error_at(start, "a range must have an integer type"));
        };
        let (low, high) = (self.integer(width)?, self.after_comma(|p| p.integer(width))?);
        if low == high && !low.is_zero() {
            return Err(self.error_at(start, "a range's bounds can only be equal if both are 0"));
        }
        Ok(Attribute::Range { low, high })
    }

    fn flag<F: Flags>(&mut self, what: &str) -> Parsed<F> {
        flag_named(self.word).inspect(|_| self.advance()).ok_or_else(|| self.expected(what))
    }

    fn float_classes(&mut self) -> Parsed<Attribute> {
        let (start, mut classes) = (self.start, FloatClasses::empty());
        if self.token == Token::Integer {
            classes = FloatClasses::from_bits(self.number()?).unwrap_or_default();
        }
        while self.token == Token::Word {
            classes |= self.flag("a class such as `nan` or `pinf`")?;
        }
        if classes.is_empty() {
            return Err(self.error_at(start, "`nofpclass` needs a class such as `nan` or `pinf`"));
        }
        Ok(Attribute::NoFpClass(classes))
    }

    fn allocation_kind(&mut self) -> Parsed<Attribute> {
        let start = self.start;
        let kinds: Option<AllocKind> = self.string()?.split(',').map(flag_named::<AllocKind>).collect();
        kinds.map(Attribute::AllocKind).ok_or_else(|| self.error_at(start, "this is not a kind of allocation"))
    }

    /// Takes `name:`, if that is next.
    fn eat_field(&mut self, name: &str) -> bool {
        if self.token == Token::Label {
            return self.spelling().strip_suffix(b":") == Some(name.as_bytes()) && self.eat(Token::Label);
        }
        self.word == name && self.peek().0 == Token::Colon && self.eat(Token::Word) && self.eat(Token::Colon)
    }

    fn captures(&mut self) -> Parsed<Attribute> {
        let (mut other, mut returned) = (Captures::empty(), None);
        loop {
            if self.eat_field("ret") {
                returned = Some(Captures::empty());
            }
            if !self.eat_word("none") {
                *returned.as_mut().unwrap_or(&mut other) |= self.flag("`none`, `address` or `provenance`")?;
            }
            if !self.eat(Token::Comma) {
                return Ok(Attribute::Captures { returned: returned.unwrap_or(other), other });
            }
        }
    }

    fn memory_effects(&mut self) -> Parsed<Attribute> {
        let mut effects = MemoryEffects::NONE;
        loop {
            let places = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1", "target_mem"];
            let place = places.into_iter().find(|place| self.eat_field(place));
            let access = match self.eat_one_of(&["none", "readwrite"]) {
                Some("none") => Access::empty(),
                Some(_) => Access::all(),
                None => self.flag("`none`, `read`, `write` or `readwrite`")?,
            };
            match place {
                None => effects = MemoryEffects::everywhere(access),
                Some("argmem") => effects.argument = access,
                Some("inaccessiblemem") => effects.inaccessible = access,
                Some("errnomem") => effects.errno = access,
                Some("target_mem0") => effects.target[0] = access,
                Some("target_mem1") => effects.target[1] = access,
                Some(_) => effects.target = [access; 2],
            }
            if !self.eat(Token::Comma) {
                return Ok(Attribute::Memory(effects));
            }
        }
    }

    fn denormal_environment(&mut self) -> Parsed<Attribute> {
        let (mut default, mut float) = (DenormalMode::default(), None);
        loop {
            let mode = if self.eat_field("float") { float.insert(default) } else { &mut default };
            mode.output = self.denormals()?;
            mode.input = if self.eat(Token::Bar) { self.denormals()? } else { mode.output };
            if !self.eat(Token::Comma) {
                return Ok(Attribute::Denormal { default, float });
            }
        }
    }

    fn denormals(&mut self) -> Parsed<Denormals> {
        match self.eat_one_of(&["preservesign", "positivezero"]) {
            Some("preservesign") => Ok(Denormals::PreserveSign),
            Some(_) => Ok(Denormals::PositiveZero),
            None => self.keyword("`ieee`, `preservesign`, `positivezero` or `dynamic`"),
        }
    }
}

fn stack_alignment(align: u64) -> Attribute {
    Attribute::Other(format!("alignstack({align})").into())
}

fn flag_named<F: Flags>(word: &str) -> Option<F> {
    F::from_name(&word.to_ascii_uppercase()).filter(|_| !word.contains(char::is_uppercase))
}

/// Adds an attribute in place of any other of its kind.
pub(super) fn insert(attributes: &mut Vec<Attribute>, new: Attribute) {
    let same_kind = |old: &&mut Attribute| {
        std::mem::discriminant(*old) == std::mem::discriminant(&new) && old.keyword() == new.keyword()
    };
    match (attributes.iter_mut().find(same_kind), new) {
        (Some(Attribute::Memory(old)), Attribute::Memory(new)) => *old = old.intersection(new),
        (Some(old), new) => *old = new,
        (None, new) => attributes.push(new),
    }
}

/// Replaces the function attributes that LLVM has since given another form.
pub(super) fn modernize(written: Vec<Attribute>) -> Attributes {
    let (all, none) = (Access::all(), MemoryEffects::NONE);
    let (mut attributes, mut denormal) = (Vec::new(), None);
    for attribute in written {
        let modern = match (&attribute, attribute.keyword()) {
            (Attribute::Denormal { default, float }, _) => {
                denormal = Some((*default, *float));
                continue;
            }
            (Attribute::String { value, .. }, key @ ("denormal-fp-math" | "denormal-fp-math-f32")) => {
                let Some(mode) = denormal_mode(value) else {
                    insert(&mut attributes, attribute);
                    continue;
                };
                let (default, float) = denormal.get_or_insert_default();
                if key.ends_with("f32") {
                    *float = Some(mode)
                } else {
                    *default = mode
                }
                continue;
            }
            (Attribute::String { value, .. }, "null-pointer-is-valid") if &**value == "true" => {
                Attribute::Is(crate::ir::Marker::NullPointerIsValid)
            }
            (Attribute::String { .. }, _) => attribute,
            (_, "readnone") => Attribute::Memory(none),
            (_, "readonly") => Attribute::Memory(MemoryEffects::everywhere(Access::READ)),
            (_, "writeonly") => Attribute::Memory(MemoryEffects::everywhere(Access::WRITE)),
            (_, "argmemonly") => Attribute::Memory(MemoryEffects { argument: all, ..none }),
            (_, "inaccessiblememonly") => Attribute::Memory(MemoryEffects { inaccessible: all, ..none }),
            (_, "inaccessiblemem_or_argmemonly") => {
                Attribute::Memory(MemoryEffects { argument: all, inaccessible: all, ..none })
            }
            _ => attribute,
        };
        insert(&mut attributes, modern);
    }
    attributes.extend(denormal.map(|(default, float)| Attribute::Denormal { default, float }));
    attributes.into()
}

/// `output[,input]`
fn denormal_mode(text: &str) -> Option<DenormalMode> {
    let (output, input) = text.split_once(',').unwrap_or((text, text));
    Some(DenormalMode { output: output.parse().ok()?, input: input.parse().ok()? })
}
