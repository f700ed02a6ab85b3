//! The `superstep` command.

fn main() -> std::process::ExitCode {
    superstep::Cli::new().main()
}
