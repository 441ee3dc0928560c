fn main() -> std::process::ExitCode {
    mayhap::cli::main()
}
