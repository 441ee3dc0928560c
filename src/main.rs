#[cfg(target_family = "wasm")]
use std::alloc::System as Allocator;

use mayhap::cli::Counting;
#[cfg(not(target_family = "wasm"))]
use mimalloc::MiMalloc as Allocator;

/// `--max-memory` goes by its count.
#[global_allocator]
static ALLOCATOR: Counting<Allocator> = Counting(Allocator);

fn main() -> std::process::ExitCode {
    mayhap::cli::main()
}
