//! The `earwitness` command.

fn main() -> std::process::ExitCode {
    earwitness::audio::silence_decoder_panics();
    earwitness::cli::main()
}
