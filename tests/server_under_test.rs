//! The server's own `main`, built where the tests can find it.

fn main() -> std::process::ExitCode {
    local_mcp_server::main()
}
