//! The one way from a file in a sandbox to the text or image that a model sees.
//!
//! ```
//! use fs_content::{Contents, Encodings, Portion};
//! use fs_sandbox::{Folder, Sandbox};
//! use fs_text::{Buffer, Converter, Opened, PageSize};
//!
//! let sandbox = Sandbox::builder().folder(Folder::new(env!("CARGO_MANIFEST_DIR"))).build()?;
//! let (converter, encodings) = (Converter::default(), Encodings::default());
//! let contents = Contents { converter: Some(&converter), encodings: &encodings };
//!
//! let mut buffer = Buffer::default();
//! let opened = contents.open(sandbox.open("Cargo.toml")?, &mut buffer, &Portion::default())?;
//! let Opened::Text(mut text, _) = opened else { panic!("it is text") };
//! assert!(text.page(text.start(), PageSize::bytes(100))?.text.starts_with("[package]"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Reading, searching, outlines and resources all come through [`Contents`], so they agree on what a file
//! says and share its cached text. Editing shares their [`Encodings`]. With [`Containers`], the
//! file may be inside an archive, a message or a document.

mod contents;
mod encodings;
mod names;
mod outline;
mod outliner;
mod store;
mod unpacking;
mod whole;

pub use contents::{Contents, Portion};
pub use encodings::{Encodings, Named};
pub use names::{
    document_glob, is_named_as_archive, is_named_as_container, is_named_as_converted,
    is_named_as_document, is_named_as_mail,
};
pub use outline::of_document as outline_of_document;
pub use outliner::{Outliner, serve_outliner};
pub use store::TextStore;
pub use unpacking::Containers;
pub use whole::WholeText;
