fn main() -> std::process::ExitCode {
    plan_to_git::run()
}
