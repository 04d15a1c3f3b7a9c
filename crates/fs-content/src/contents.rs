//! Opening a file as whatever it turns out to be.

use std::io::{Read, Seek};
use std::time::SystemTime;

use fs_sandbox::{File, Metadata};
use fs_text::{Buffer, Converter, Error, Identity, Image, Opened, Request, View, Wanted};

use crate::Encodings;

/// How files are turned into what a model sees.
#[derive(Clone, Copy, Debug)]
pub struct Contents<'a> {
    /// Without one, documents, archives, images and compressed files count as binary.
    pub converter: Option<&'a Converter>,
    /// What is known of the files' encodings.
    pub encodings: &'a Encodings,
}

/// How much of a file is wanted.
#[derive(Clone, Copy)]
pub struct Portion<'a> {
    /// Which of its forms.
    pub view: View,
    /// Only these pages, slides or sheets: `3-5`, `1,4`, or a sheet's name.
    pub pages: Option<&'a str>,
    /// The rest of a document may be left out once there is this much text.
    pub enough_bytes: usize,
    /// Asked while a parser runs whether to give up.
    pub interrupt: &'a dyn Fn() -> bool,
}

/// All of it.
impl Default for Portion<'_> {
    fn default() -> Self {
        Self { view: View::Usual, pages: None, enough_bytes: usize::MAX, interrupt: &|| false }
    }
}

impl Contents<'_> {
    /// Opens a file, or a reader around one, which must be at its start.
    pub fn open<'b, F: Read + Seek + AsRef<File>>(
        &self,
        file: F,
        buffer: &'b mut Buffer,
        portion: &Portion<'_>,
    ) -> Result<Opened<'b, F>, Error> {
        let metadata = *file.as_ref().metadata();
        let named = file.as_ref().clone();
        let request = Request {
            name: named.path().name(),
            encoding: self.encodings.given().map(|named| named.encoding),
            fallback_encoding: self.encodings.fallback_for(file.as_ref().path()),
            identity: &|| identity(&metadata),
            store_key: &|| crate::store::key_of(&named),
            ..portion.request()
        };
        match self.converter {
            Some(converter) => converter.open(file, buffer, &request),
            None => Opened::plain(file, buffer, &request),
        }
    }

    /// The first `count` wanted pages of a PDF as pictures, or the picture in a file that opened as
    /// [`Opened::Image`].
    pub fn pictures(
        &self,
        file: File,
        wanted: Wanted,
        count: usize,
        interrupt: &dyn Fn() -> bool,
    ) -> Result<Vec<Image>, Error> {
        let converter = self.converter.ok_or_else(|| fs_formats::Kind::Image.not_built_in())?;
        converter.pictures(file, wanted, count, interrupt)
    }
}

impl Portion<'_> {
    fn request(&self) -> Request<'_> {
        let Self { view, pages, enough_bytes, interrupt } = *self;
        Request { view, pages, enough_bytes, interrupt, ..Request::default() }
    }
}

/// What lets a file's text be cached, unless the file has only just changed.
fn identity(metadata: &Metadata) -> Option<Identity> {
    let file = u128::from(metadata.id.device) << 64 | u128::from(metadata.id.inode);
    Some(Identity { file, version: metadata.version(SystemTime::now())? })
}

impl std::fmt::Debug for Portion<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Portion")
            .field("pages", &self.pages)
            .field("enough_bytes", &self.enough_bytes)
            .finish_non_exhaustive()
    }
}
