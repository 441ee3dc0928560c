/// `--max-memory` goes by its count.
#[global_allocator]
static ALLOCATOR: mayhap::cli::Counting = mayhap::cli::Counting;

fn main() -> std::process::ExitCode {
    mayhap::cli::main()
}
