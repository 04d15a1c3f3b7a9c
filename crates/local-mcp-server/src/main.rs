//! An MCP server that lets an AI client work on chosen folders, and nowhere else.

fn main() -> std::process::ExitCode {
    local_mcp_server::main()
}
