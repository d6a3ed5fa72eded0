//! The `earwitness` command.

fn main() -> std::process::ExitCode {
    earwitness::cli::main()
}
