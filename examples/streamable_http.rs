//! The file tools over Streamable HTTP, on `hyper`:
//! `MCP_TOKEN=secret cargo run --example streamable_http -- FOLDER [PORT]`.

use fs_sandbox::{Folder, Sandbox};
use fs_tools::FileTools;
use mcp_dispatch::Dispatcher;
use transport_sse::{Auth, Config, Endpoint, Listener};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("name a folder to serve")?;
    let port = arguments.next().map_or(Ok(8765), |port| port.parse())?;
    let token = std::env::var("MCP_TOKEN").map_err(|_| "set MCP_TOKEN")?;

    let sandbox = Sandbox::builder().folder(Folder::new(folder)).build()?;
    let dispatcher = FileTools::new(sandbox).add_to(Dispatcher::builder("files", "1.0.0"))?.build();
    let listener = Listener::hyper(
        ("127.0.0.1", port),
        Endpoint::new(dispatcher, Config::new(Auth::Bearer(token)))?,
    )?;
    eprintln!("listening on http://{}/mcp", listener.address());
    listener.wait()
}
