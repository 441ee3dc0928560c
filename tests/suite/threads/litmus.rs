//! Small programs of atomic operations, drawn at random and written as IR.

use std::fmt::Write;

use rand::Rng;
use rand::seq::IndexedRandom;

pub const PLACES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Ordering {
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Ordering {
    pub fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    pub fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Load,
    Store,
    Swap,
    /// With the value that it expects. It is `monotonic` where it fails.
    Exchange(u64),
    Fence,
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub thread: usize,
    pub kind: Kind,
    pub ordering: Ordering,
    pub place: usize,
    /// What it stores. No other stores the same to that place.
    pub value: u64,
}

impl Operation {
    pub fn reads(&self) -> bool {
        !matches!(self.kind, Kind::Store | Kind::Fence)
    }
}

/// In program order, thread by thread.
pub fn draw(random: &mut impl Rng) -> Vec<Operation> {
    use Ordering::{AcqRel, Acquire, Monotonic, Release, SeqCst};
    let sizes: [&[usize]; 6] = [&[2, 2], &[3, 3], &[2, 3], &[1, 2, 2], &[2, 2, 2], &[1, 1, 2, 2]];
    let (mut operations, mut stores, seq_cst) = (Vec::new(), [0; PLACES], random.random());
    for (thread, &size) in sizes.choose(random).unwrap().iter().enumerate() {
        let mut place = random.random_range(0..PLACES);
        for index in 0..size {
            place = (place + usize::from(random.random_bool(0.8))) % PLACES;
            let kinds = [Kind::Load, Kind::Load, Kind::Load, Kind::Store, Kind::Store, Kind::Store, Kind::Swap];
            let exchange = Kind::Exchange(random.random_range(0..2));
            let kind = if random.random_bool(0.1) { exchange } else { *kinds.choose(random).unwrap() };
            let mut ordering =
                |among: &[Ordering]| if random.random_bool(seq_cst) { SeqCst } else { *among.choose(random).unwrap() };
            let own = match kind {
                Kind::Load => ordering(&[Monotonic, Acquire]),
                Kind::Store => ordering(&[Monotonic, Release]),
                _ => ordering(&[Monotonic, Acquire, Release, AcqRel]),
            };
            let fence = Operation {
                thread,
                kind: Kind::Fence,
                ordering: ordering(&[Acquire, Release, AcqRel, SeqCst]),
                place,
                value: 0,
            };
            operations.extend((index > 0 && random.random_bool(0.3)).then_some(fence));
            stores[place] += u64::from(kind != Kind::Load);
            operations.push(Operation { thread, kind, ordering: own, place, value: stores[place] });
        }
    }
    operations
}

/// `@f` returns a 9, then a digit for what each operation read, and then one for what each place holds in the end.
pub fn to_ir(operations: &[Operation]) -> String {
    let mut text =
        String::from("declare i32 @pthread_create(ptr, ptr, ptr, ptr)\ndeclare i32 @pthread_join(i64, ptr)\n");
    let (mut starts, mut joins, mut digits) = (String::new(), String::new(), Vec::new());
    for own in operations.chunk_by(|first, next| first.thread == next.thread) {
        let thread = own[0].thread;
        _ = writeln!(text, "define ptr @thread{thread}(ptr %unused) {{");
        for (index, operation @ &Operation { kind, ordering, place, value, .. }) in own.iter().enumerate() {
            let name = format!("r{thread}.{index}");
            _ = match kind {
                Kind::Load => writeln!(text, "  %{name} = load atomic i64, ptr @x{place} {ordering}, align 8"),
                Kind::Store => writeln!(text, "  store atomic i64 {value}, ptr @x{place} {ordering}, align 8"),
                Kind::Swap => writeln!(text, "  %{name} = atomicrmw xchg ptr @x{place}, i64 {value} {ordering}"),
                Kind::Exchange(expected) => writeln!(
                    text,
                    "  %pair{index} = cmpxchg ptr @x{place}, i64 {expected}, i64 {value} {ordering} monotonic\n  \
                     %{name} = extractvalue {{ i64, i1 }} %pair{index}, 0"
                ),
                Kind::Fence => writeln!(text, "  fence {ordering}"),
            };
            if operation.reads() {
                _ = writeln!(text, "  store i64 %{name}, ptr @{name}");
                digits.push(name);
            }
        }
        text += "  ret ptr null\n}\n";
        _ = writeln!(starts, "  %slot{thread} = alloca i64");
        _ = writeln!(starts, "  call i32 @pthread_create(ptr %slot{thread}, ptr null, ptr @thread{thread}, ptr null)");
        _ = writeln!(
            joins,
            "  %id{thread} = load i64, ptr %slot{thread}\n  call i32 @pthread_join(i64 %id{thread}, ptr null)"
        );
    }
    digits.extend((0..PLACES).map(|place| format!("x{place}")));
    let (mut sums, mut sum) = (String::new(), "9".to_string());
    for name in digits {
        _ = writeln!(text, "@{name} = global i64 0, align 8");
        _ = writeln!(sums, "  %{name} = load i64, ptr @{name}\n  %{name}.tens = mul i64 {sum}, 10");
        _ = writeln!(sums, "  %{name}.sum = add i64 %{name}.tens, %{name}");
        sum = format!("%{name}.sum");
    }
    format!("{text}define i64 @f() {{\n{starts}{joins}{sums}  ret i64 {sum}\n}}\n")
}
