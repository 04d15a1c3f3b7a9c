//! What a file turns out to be.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use fs_formats::{Format, Storage};

use crate::unpacked::Unpacked;
use crate::{Buffer, Bytes, Document, Error, Request, Text, format_of};

/// What a file turned out to be.
#[derive(Debug)]
pub enum Opened<'b, R: Read> {
    /// Text, and where it came from.
    Text(Text<'b, Source<R>>, Origin),
    /// An image, for [`crate::Converter::image`].
    Image,
    /// An archive of this format, which has no text but that of its members.
    Archive(&'static dyn Format),
    /// Nothing that can be converted.
    Binary,
}

/// Where a text came from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// The file is the text.
    Plain,
    /// The file unpacks to it from this format.
    Compressed(&'static dyn Format),
    /// The file is UTF-32, which is converted whole and never written.
    Utf32,
    /// It was extracted.
    Document(Arc<Document>),
}

/// The bytes of an opened text.
pub struct Source<R: Read>(pub(crate) Inner<R>);

pub(crate) enum Inner<R: Read> {
    Plain(R),
    Unpacked(Unpacked<R>),
    Converted(Cursor<String>),
    Document(Cursor<Shared>),
}

pub(crate) struct Shared(Arc<Document>);

impl<'b, R: Read + Seek> Opened<'b, R> {
    /// Opens `file` without a converter, so that it is either text or binary. Mail counts as binary,
    /// since its attachments are in it.
    pub fn plain(file: R, buffer: &'b mut Buffer, request: &Request<'_>) -> Result<Self, Error> {
        let mut bytes = Bytes::new(Source(Inner::Plain(file)), buffer);
        let storage = format_of(&mut bytes, request.name)?.map(|format| format.storage());
        if matches!(storage, Some(Storage::Binary | Storage::Encoded)) {
            return Ok(Self::Binary);
        }
        Self::of_text(bytes, request.encoding, request, Origin::Plain)
    }

    pub(crate) fn of_text(
        bytes: Bytes<'b, Source<R>>,
        encoding: Option<&'static Encoding>,
        request: &Request<'_>,
        origin: Origin,
    ) -> Result<Self, Error> {
        Ok(match Text::of_no_format(bytes, encoding)? {
            Some(text) => Self::Text(text.with_fallback(request.fallback_encoding), origin),
            None => Self::Binary,
        })
    }

    pub(crate) fn of_document(
        document: Arc<Document>,
        buffer: &'b mut Buffer,
    ) -> Result<Self, Error> {
        let source = Source(Inner::Document(Cursor::new(Shared(document.clone()))));
        Self::of_text(
            Bytes::new(source, buffer),
            Some(UTF_8),
            &Request::default(),
            Origin::Document(document),
        )
    }
}

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        self.0.text().as_bytes()
    }
}

impl<R: Read + Seek> Read for Source<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.0 {
            Inner::Plain(source) => source.read(buffer),
            Inner::Unpacked(source) => source.read(buffer),
            Inner::Converted(source) => source.read(buffer),
            Inner::Document(source) => source.read(buffer),
        }
    }
}

impl<R: Read + Seek> Seek for Source<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match &mut self.0 {
            Inner::Plain(source) => source.seek(to),
            Inner::Unpacked(source) => source.seek(to),
            Inner::Converted(source) => source.seek(to),
            Inner::Document(source) => source.seek(to),
        }
    }
}

impl<R: Read> std::fmt::Debug for Source<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").finish_non_exhaustive()
    }
}
