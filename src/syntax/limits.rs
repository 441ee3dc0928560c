//! The largest input that is read. Each limit lies above anything that a compiler writes.

pub const FILE_BYTES: usize = 1 << 30;
/// Of types, constants and metadata inside one another. It bounds every recursion over them.
pub const NESTING: u32 = 256;
/// LLVM's own limit.
pub const INTEGER_WIDTH: u32 = 1 << 23;
pub const VECTOR_LENGTH: u32 = 1 << 24;
/// The characters of one number, as converting it takes quadratic time.
pub const LITERAL_LENGTH: usize = 20_000;
/// The characters of a name for a type that is no struct, once written out. Such names can
/// double in size with every line.
pub const TYPE_ALIAS_LENGTH: usize = 2000;
/// Of one function, call, parameter or group.
pub const ATTRIBUTES: usize = 1000;
/// Reading stops after this many syntax errors.
pub const SYNTAX_ERRORS: usize = 20;
