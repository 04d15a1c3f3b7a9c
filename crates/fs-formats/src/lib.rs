//! Turns the bytes of a document, a message, an archive or an image into what a model can read.
//!
//! ```
//! use fs_formats::{Document, Sample, Wanted};
//!
//! fn text_of(bytes: Vec<u8>) -> Result<Option<String>, fs_formats::Error> {
//!     let Some(format) = Sample::of(&bytes).format() else { return Ok(None) };
//!     let mut document = Document::default();
//!     document.extend(format.read(bytes, &Wanted::default())?);
//!     Ok(Some(document.text().to_owned()))
//! }
//!
//! assert_eq!(text_of(b"plain text".to_vec()), Ok(None));
//! ```
//!
//! Each [`Format`] is one file in `formats/` and one line of [`FORMATS`]. All of them are always
//! recognised. Reading them takes a feature:
//!
//! - `documents`: PDF, Office, OpenDocument, RTF, EPUB, HTML, mail and notebooks
//! - `images`: [`pictures`] of images and, with `documents`, of a PDF's pages
//! - `gzip`, and `archives`, which adds zstd, xz, bzip2, zip, tar and 7z
//!
//! A document's reader runs on the calling thread with no limit on time or memory, and may panic on a damaged
//! file. `fs_text::Converter` runs them in a child process.

mod archive;
mod compression;
mod document;
mod error;
mod extract;
mod font;
mod formats;
mod image;
mod notebook;
mod read;
mod sample;
mod wanted;

pub use archive::{Archive, Member, Packed, Packing, ReadSeek};
pub use compression::{Compression, Decoder};
pub use document::{Document, PartText};
pub use error::{Error, ErrorKind};
pub use extract::{Entry, Extract, Heading, Part, Remark, Unit, Unread};
pub use font::{Font, Writing};
pub use formats::{FORMATS, Format, Kind, Storage};
pub use image::{Image, pictures};
pub use notebook::{Cell, cells_of_notebook};
pub use sample::Sample;
pub use wanted::Wanted;
