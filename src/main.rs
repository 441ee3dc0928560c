use mayhap::cli::Counting;
use mimalloc::MiMalloc;

/// `--max-memory` goes by its count.
#[global_allocator]
static ALLOCATOR: Counting<MiMalloc> = Counting(MiMalloc);

fn main() -> std::process::ExitCode {
    mayhap::cli::main()
}
