//! Attributes of functions, calls, parameters and results.
//!
//! Groups are resolved in place, and old spellings arrive as their modern equivalents.

use std::sync::Arc;

use strum::{Display, EnumString, IntoStaticStr};

use super::{Integer, Name, TypeId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// One that is a bare keyword.
    Is(Marker),
    Align(u64),
    Dereferenceable(u64),
    DereferenceableOrNull(u64),
    /// From `low` up to but without `high`, wrapping around. It is empty if they are equal.
    Range {
        low: Integer,
        high: Integer,
    },
    NoFpClass(FloatClasses),
    /// `byval(T)` and its kin.
    Typed(TypeRole, TypeId),
    Memory(MemoryEffects),
    /// What may be captured through the return value, and in any other way.
    Captures {
        returned: Captures,
        other: Captures,
    },
    /// Half-open ranges of byte offsets.
    Initializes(Vec<(i64, i64)>),
    /// With the number of bytes, if that is given.
    DeadOnReturn(Option<u64>),
    VScaleRange {
        min: u32,
        max: Option<u32>,
    },
    AllocKind(AllocKind),
    /// The positions of the parameters whose product is the size.
    AllocSize {
        size: u32,
        count: Option<u32>,
    },
    /// `denormal_fpenv` or `"denormal-fp-math"`. `float` overrides `default` for that type.
    Denormal {
        default: DenormalMode,
        float: Option<DenormalMode>,
    },
    String {
        key: Name,
        value: Name,
    },
    /// One with no bearing on execution, as written.
    Other(Name),
}

/// `ReadNone`, `ReadOnly` and `WriteOnly` are only on parameters: a function has `memory(...)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Marker {
    NoUndef,
    NoPoison,
    NonNull,
    Returned,
    ReadNone,
    ReadOnly,
    WriteOnly,
    Writable,
    #[strum(serialize = "dead_on_unwind")]
    DeadOnUnwind,
    NoAlias,
    NoFree,
    ZeroExt,
    SignExt,
    InReg,
    Nest,
    ImmArg,
    AllocAlign,
    AllocPtr,
    NoReturn,
    NoUnwind,
    WillReturn,
    MustProgress,
    NoRecurse,
    NoSync,
    NoCallback,
    Speculatable,
    Convergent,
    #[strum(serialize = "returns_twice")]
    ReturnsTwice,
    #[strum(serialize = "null_pointer_is_valid")]
    NullPointerIsValid,
    Builtin,
    NoBuiltin,
    StrictFp,
    Naked,
    NoInline,
    AlwaysInline,
    OptNone,
    NoCreateUndefOrPoison,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum TypeRole {
    ByVal,
    ByRef,
    SRet,
    InAlloca,
    Preallocated,
    ElementType,
}

bitflags::bitflags! {
    /// Numbered as the mask of `llvm.is.fpclass`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FloatClasses: u16 {
        const SNAN = 1 << 0;
        const QNAN = 1 << 1;
        const NINF = 1 << 2;
        const NNORM = 1 << 3;
        const NSUB = 1 << 4;
        const NZERO = 1 << 5;
        const PZERO = 1 << 6;
        const PSUB = 1 << 7;
        const PNORM = 1 << 8;
        const PINF = 1 << 9;
        const NAN = 0x003;
        const INF = 0x204;
        const NORM = 0x108;
        const SUB = 0x090;
        const ZERO = 0x060;
        const ALL = 0x3ff;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
    }

    /// `ADDRESS` includes `ADDRESS_IS_NULL`, and `PROVENANCE` includes `READ_PROVENANCE`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Captures: u8 {
        const ADDRESS = 0b0011;
        const ADDRESS_IS_NULL = 0b0001;
        const PROVENANCE = 0b1100;
        const READ_PROVENANCE = 0b0100;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AllocKind: u8 {
        const ALLOC = 1 << 0;
        const REALLOC = 1 << 1;
        const FREE = 1 << 2;
        const UNINITIALIZED = 1 << 3;
        const ZEROED = 1 << 4;
        const ALIGNED = 1 << 5;
    }
}

/// What a function may do to each kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects {
    pub argument: Access,
    pub inaccessible: Access,
    pub errno: Access,
    /// `target_mem0` and `target_mem1`.
    pub target: [Access; 2],
    pub other: Access,
}

impl MemoryEffects {
    /// For a comparison that is inlined, as the derived one is not.
    #[inline(always)]
    pub fn bits(self) -> [u8; 6] {
        let Self { argument, inaccessible, errno, target: [first, second], other } = self;
        [argument.bits(), inaccessible.bits(), errno.bits(), first.bits(), second.bits(), other.bits()]
    }

    pub const ANY: Self = Self::everywhere(Access::all());
    pub const NONE: Self = Self::everywhere(Access::empty());

    pub const fn everywhere(access: Access) -> Self {
        Self { argument: access, inaccessible: access, errno: access, target: [access; 2], other: access }
    }

    /// These, and that access to any memory.
    pub fn and_everywhere(self, access: Access) -> Self {
        Self {
            argument: self.argument | access,
            inaccessible: self.inaccessible | access,
            errno: self.errno | access,
            target: self.target.map(|own| own | access),
            other: self.other | access,
        }
    }

    /// What both allow.
    pub fn intersection(self, with: Self) -> Self {
        Self {
            argument: self.argument & with.argument,
            inaccessible: self.inaccessible & with.inaccessible,
            errno: self.errno & with.errno,
            target: [0, 1].map(|index| self.target[index] & with.target[index]),
            other: self.other & with.other,
        }
    }

    /// For memory that the program can access. Through an argument, `errno` is argument memory.
    #[inline(always)]
    pub fn allowed(self, is_argument: bool, is_errno: bool) -> Access {
        match (is_argument, is_errno) {
            (true, _) => self.argument,
            (_, true) => self.errno,
            _ => self.other,
        }
    }

    /// Whether an access through an argument has to be told from others.
    #[inline(always)]
    pub fn sets_arguments_apart(self) -> bool {
        self.argument != self.other || !self.errno.contains(self.argument)
    }

    /// Of the memory that the program can access.
    #[inline(always)]
    pub fn has_write_only_part(self) -> bool {
        self.argument == Access::WRITE || self.other == Access::WRITE || self.errno == Access::WRITE
    }

    /// What is allowed of all the memory that the program can access.
    pub fn throughout(self) -> Access {
        self.argument & self.other & self.errno
    }

    /// What is allowed in at least one place.
    pub fn anywhere(self) -> Access {
        self.argument | self.elsewhere()
    }

    /// The same, other than through arguments.
    pub fn elsewhere(self) -> Access {
        self.inaccessible | self.errno | self.target[0] | self.target[1] | self.other
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DenormalMode {
    pub output: Denormals,
    pub input: Denormals,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Denormals {
    #[default]
    Ieee,
    PreserveSign,
    PositiveZero,
    Dynamic,
}

/// The attributes of one position. It dereferences to a slice.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(Option<Arc<[Attribute]>>);

impl std::ops::Deref for Attributes {
    type Target = [Attribute];

    fn deref(&self) -> &[Attribute] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl From<Vec<Attribute>> for Attributes {
    fn from(attributes: Vec<Attribute>) -> Self {
        Self((!attributes.is_empty()).then(|| attributes.into()))
    }
}

/// The part of the first attribute that matches a pattern.
macro_rules! find {
    ($attributes:expr, $pattern:pat $(if $guard:expr)? => $part:expr) => {
        $attributes.iter().find_map(|attribute| match attribute {
            $pattern $(if $guard)? => Some($part),
            _ => None,
        })
    };
}

impl Attributes {
    pub fn has(&self, marker: Marker) -> bool {
        self.contains(&Attribute::Is(marker))
    }

    pub fn align(&self) -> Option<u64> {
        find!(self, Attribute::Align(align) => *align)
    }

    pub fn typed(&self, role: TypeRole) -> Option<TypeId> {
        find!(self, Attribute::Typed(found, ty) if *found == role => *ty)
    }

    pub fn memory(&self) -> MemoryEffects {
        find!(self, Attribute::Memory(effects) => *effects).unwrap_or(MemoryEffects::ANY)
    }

    pub fn string(&self, key: &str) -> Option<&str> {
        find!(self, Attribute::String { key: found, value } if **found == *key => &**value)
    }

    /// The denormal mode of a function, for `float` or for the other types.
    pub fn denormal_mode(&self, is_float: bool) -> DenormalMode {
        find!(self, Attribute::Denormal { default, float } => float.filter(|_| is_float).unwrap_or(*default))
            .unwrap_or_default()
    }
}
