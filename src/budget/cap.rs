//! The fixed limits at which an execution or its record ends. `docs/limits.md` has a table that is made from this one.

macro_rules! caps {
    ($($name:ident = $value:expr, $counts:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumIter)]
        #[strum(serialize_all = "kebab-case")]
        pub enum Cap {
            $(#[doc = $counts] $name,)*
        }

        impl Cap {
            pub const fn value(self) -> u64 {
                match self {
                    $(Self::$name => $value,)*
                }
            }

            /// What the value is a number of.
            pub fn counts(self) -> &'static str {
                match self {
                    $(Self::$name => $counts,)*
                }
            }
        }
    };
}

caps! {
    TermDepth = 3000, "operations within one another in a symbolic value";
    UndefTerm = 4000, "operations in a value that depends on undef";
    PointerObjects = 256, "objects that one symbolic pointer may be based on";
    ByteObjects = 2048, "objects that one symbolic byte may be part of a pointer to";
    SharedUndefLanes = 512, "lanes of a frozen value that depend on the same undef";
    OpenAddresses = 48, "live objects whose addresses are left open";
    WaitingForks = 1 << 28, "decisions in the paths that wait to be followed";
    SymbolicBlock = 1 << 16, "bytes that are copied or set at once, where they are symbolic or the caller's";
    EscapedObjects = 256, "local objects that unknown code or the caller can see";
    EscapedBytes = 1 << 20, "bytes in a local object that unknown code or the caller can see";
    Threads = 1 << 12, "threads in one execution";
    AtomicHistory = 256, "atomic operations, after which each thread sees the last store to each place";
    OrderedOperations = 256, "ordered atomic operations and fences in a function that is compared by itself";
    UnorderedStores = 256, "`unordered` stores in such a function";
    SharedAccesses = 1 << 16, "accesses of such a function to memory that others can see, or with a `!tbaa` tag";
    FormattedBytes = 1 << 28, "bytes from one formatted write";
    FileBytes = 1 << 28, "bytes in a program's files together";
    StringRepeats = 1 << 30, "copies of one character in a C++ string";
}

impl Cap {
    /// The value, to hold a length against.
    pub const fn count(self) -> usize {
        self.value() as usize
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn the_manual_lists_each_cap() {
        let rows = Cap::iter().map(|cap| format!("| `{cap}` | {} {} |\n", cap.value(), cap.counts()));
        crate::generated::check(
            "docs/limits.md",
            "caps",
            &format!("| Name | Limit |\n|---|---|\n{}", String::from_iter(rows)),
        );
    }
}
