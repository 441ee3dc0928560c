//! The in-memory form of a module.
//!
//! It holds whatever is grammatical. Only after the verifiers have passed it may a reader assume
//! that every local is defined once, every label exists and every operand has a fitting type.

mod attribute;
mod constant;
mod function;
mod instruction;
mod keywords;
mod layout;
mod metadata;
mod module;
mod number_map;
mod opcode;
mod sizes;
mod source;
mod types;

pub use attribute::*;
pub use constant::*;
pub use function::*;
pub use instruction::*;
pub use keywords::*;
pub use layout::*;
pub use metadata::*;
pub use module::*;
pub use number_map::*;
pub use opcode::*;
pub use source::*;
pub use types::*;

/// A name without its sigil, or a string without its quotes.
///
/// Control characters, quotes, backslashes and bytes that are not UTF-8 stay escaped as `\XX`,
/// so a name is safe to show. An unnamed value has its number for a name.
pub type Name = arcstr::ArcStr;

/// Declares an index into one of the module's tables.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id!(
    /// An entry of [`Types`]. Within a module, equal types have equal ids.
    TypeId
);
id!(
    /// An entry of [`Module::globals`].
    GlobalId
);
id!(
    /// An entry of [`Function::blocks`].
    BlockId
);
id!(
    /// An entry of [`Function::locals`].
    LocalId
);
