//! The sandbox alone: `cargo run --example sandbox -- FOLDER PATH...` tries to open each path.
#![expect(clippy::print_stdout, reason = "this is no server")]

use fs_sandbox::{Folder, Sandbox};

fn main() -> Result<(), fs_sandbox::Error> {
    let mut arguments = std::env::args().skip(1);
    let folder = Folder::new(arguments.next().unwrap_or_else(|| ".".into()));
    let sandbox = Sandbox::builder().folder(folder).deny("*.lock").build()?;

    println!("{} entries can be seen at the top", sandbox.list("")?.entries().count());
    for path in arguments {
        match sandbox.open(&path) {
            Ok(file) => println!("{}: {} bytes", file.path(), file.metadata().size),
            Err(error) => println!("{:?}: {error}", error.kind()),
        }
    }
    Ok(())
}
