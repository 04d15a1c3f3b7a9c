//! Reads bytes as text in any encoding, by pages or by runs of lines, in bounded memory.
//!
//! ```
//! use fs_text::{Buffer, Bytes, PageSize, Text};
//!
//! let file = std::io::Cursor::new(b"Gr\xfc\xdfe aus K\xf6ln\nund sch\xf6ne Tage\n");
//! let mut buffer = Buffer::default();
//! let mut text = Text::open(Bytes::new(file, &mut buffer), None)?.expect("it is not binary");
//!
//! let last_line = text.last_lines(1)?;
//! let page = text.page(last_line, PageSize::bytes(1000))?;
//! assert_eq!(page.text, "und schöne Tage\n");
//! assert_eq!(text.encoding().name(), "windows-1252");
//! # std::io::Result::Ok(())
//! ```
//!
//! Lines end at LF, or at CR in a text that starts with no LF. Reading and searching share [`Text`],
//! so they agree on every character and on every line number.
//!
//! A [`Converter`] opens more than plain text, with these features:
//!
//! - `documents`: PDF, Office, OpenDocument, RTF, EPUB, HTML, mail and notebooks, as text
//! - `images`: scaled down to a limit
//! - `gzip`: unpacked as it is read
//! - `archives`: zstd, xz and bzip2 likewise. zip, tar and 7z are recognised, for `fs-content` to open

mod buffer;
mod bytes;
mod cache;
mod children;
mod converter;
mod decode;
mod detect;
mod editable;
mod format;
mod job;
mod limits;
mod line_ending;
mod lines;
mod mailbox;
mod opened;
mod page;
mod request;
mod store;
mod style;
mod text;
mod unpacked;
mod worker;

pub use buffer::Buffer;
pub use bytes::Bytes;
pub use cache::Identity;
pub use children::{Children, Isolation};
pub use converter::Converter;
pub use detect::{encoding_for_label, may_be_utf16};
pub use editable::{Editable, Splice};
pub use encoding_rs::{Encoding, UTF_8};
pub use format::{description_of, format_of, formats, may_hold_text, unpacked_name};
pub use fs_formats::{
    Document, Error, ErrorKind, Extract, Format, Image, Kind, Remark, Storage, Unit, Unread, Wanted,
};
pub use limits::Limits;
pub use line_ending::LineEnding;
pub use lines::{Run, RunStart, Runs};
pub use opened::{Opened, Origin, Source};
pub use page::{LineStart, Page, PageSize, Position};
pub use request::{Request, View};
pub use store::{Store, StoreKey};
pub use style::{EncodeError, Style};
pub use text::{Basis, Text};
pub use worker::serve_parser;
