//! Opening any file as whatever a model can make most of.

use std::collections::BTreeSet;
use std::io::{Cursor, Read, Seek};
use std::sync::Arc;
use std::time::Instant;

use encoding_rs::UTF_8;
use fs_formats::{Extract, Font, Format, Kind, Member, Storage, Wanted};

use crate::cache::{Cache, Slot};
use crate::decode::from_utf32;
use crate::detect::is_utf32;
use crate::job::{Job, Parsed, wrong_answer};
use crate::opened::Inner;
use crate::unpacked::{LastUnpacked, Unpacked};
use crate::worker::Workers;
use crate::{
    Buffer, Bytes, Document, Editable, Error, ErrorKind, Image, Isolation, Limits, Opened, Origin,
    Request, Source, Store, View, format_of, mailbox, unpacked_name,
};

/// Turns documents into text, unpacks compressed files and fits images, as far as this crate's features allow.
pub struct Converter {
    limits: Limits,
    workers: Workers,
    cache: Cache,
    last_unpacked: LastUnpacked,
}

/// Parses in this process, under the default limits.
impl Default for Converter {
    fn default() -> Self {
        Self::new(Isolation::InProcess, Limits::default())
    }
}

impl Converter {
    /// A converter with an empty cache.
    pub fn new(isolation: Isolation, limits: Limits) -> Self {
        Self {
            limits,
            workers: Workers::new(isolation, limits),
            cache: Cache::new(limits.cache_bytes),
            last_unpacked: LastUnpacked::default(),
        }
    }

    /// This converter, keeping the text of whole documents in `store` too.
    #[must_use]
    pub fn storing(mut self, store: impl Store + 'static) -> Self {
        self.cache.store = Some(Box::new(store));
        self
    }

    /// Its bounds.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Opens `file`, which must be at its start.
    pub fn open<'b, R: Read + Seek>(
        &self,
        file: R,
        buffer: &'b mut Buffer,
        request: &Request<'_>,
    ) -> Result<Opened<'b, R>, Error> {
        self.open_bytes(Bytes::new(Source(Inner::Plain(file)), buffer), request, Origin::Plain)
    }

    /// The image in `file`, upright and within the limit.
    pub fn image(
        &self,
        file: impl Read + Seek,
        interrupt: &dyn Fn() -> bool,
    ) -> Result<Image, Error> {
        self.pictures(file, Wanted::default(), 1, interrupt)?.pop().ok_or_else(wrong_answer)
    }

    /// The first `count` wanted pages of a PDF, or the first of an image, together within the limit.
    pub fn pictures(
        &self,
        mut file: impl Read + Seek,
        wanted: Wanted,
        count: usize,
        interrupt: &dyn Fn() -> bool,
    ) -> Result<Vec<Image>, Error> {
        let max_bytes = self.limits.image_bytes;
        let mut draw = |fonts| {
            let job = Job::Pictures { wanted: wanted.clone(), count, max_bytes, fonts };
            match self.workers.run(&job, &mut file, interrupt)? {
                Parsed::Pictures(images) => Ok(images),
                _ => Err(wrong_answer()),
            }
        };
        let images = draw(Vec::new())?;
        let undrawn = BTreeSet::from_iter(images.iter().flat_map(|image| &image.undrawn));
        let fonts = Vec::from_iter(undrawn.into_iter().copied().filter_map(Font::installed));
        if fonts.is_empty() { Ok(images) } else { draw(fonts) }
    }

    /// The attachments and pictures in `file`, which is a document of `format`.
    pub fn members(
        &self,
        mut file: impl Read + Seek,
        format: &dyn Format,
    ) -> Result<Vec<Member>, Error> {
        let job = Job::Members { format: format.name().to_owned() };
        match self.workers.run(&job, &mut file, &|| false)? {
            Parsed::Members(members) => Ok(members),
            _ => Err(wrong_answer()),
        }
    }

    /// `origin` says whether `bytes` are the file's own, or those that it unpacks to.
    fn open_bytes<'b, R: Read + Seek>(
        &self,
        mut bytes: Bytes<'b, Source<R>>,
        request: &Request<'_>,
        origin: Origin,
    ) -> Result<Opened<'b, R>, Error> {
        let Some(format) = format_of(&mut bytes, request.name)? else {
            return self.open_text(bytes, request, origin);
        };
        let is_unpacked = matches!(origin, Origin::Compressed(_));
        match (format.kind(), format.storage(), request.view) {
            (_, Storage::Binary, View::Source) => Ok(Opened::Binary),
            (_, _, View::Source) | (_, Storage::Source, View::Usual | View::Searched) => {
                self.open_text(bytes, request, origin)
            }
            (Kind::Image, ..) if is_unpacked => Ok(Opened::Binary),
            (Kind::Image, ..) => Ok(Opened::Image),
            (Kind::Archive, ..) if !Kind::Archive.has_reader() => Err(Kind::Archive.not_built_in()),
            (Kind::Archive, ..) | (Kind::Mailbox, _, View::Searched) => Ok(Opened::Archive(format)),
            (Kind::Compressed(compression), ..) => {
                let (Source(Inner::Plain(file)), buffer) = bytes.into_parts() else {
                    return Err(Error::new(ErrorKind::NotBuiltIn, "is compressed twice"));
                };
                let mut unpacked =
                    Unpacked::new(compression, file, Instant::now() + self.limits.time)?;
                if let Some(identity) = (request.identity)() {
                    unpacked.share(identity, self.last_unpacked.clone());
                }
                let bytes = Bytes::new(Source(Inner::Unpacked(unpacked)), buffer);
                let request = Request { name: unpacked_name(request.name), ..*request };
                self.open_bytes(bytes, &request, Origin::Compressed(format))
            }
            (Kind::Document | Kind::Mailbox, storage, _) => {
                let (mut source, buffer) = bytes.into_parts();
                match self.document(&mut source, format, request) {
                    Ok(document) => Opened::of_document(document, buffer),
                    Err(error) if error.kind() != ErrorKind::NotADocument => Err(error),
                    Err(_) if storage == Storage::Binary => Ok(Opened::Binary),
                    Err(_) => {
                        source.rewind()?;
                        self.open_text(Bytes::new(source, buffer), request, origin)
                    }
                }
            }
        }
    }

    fn open_text<'b, R: Read + Seek>(
        &self,
        mut bytes: Bytes<'b, Source<R>>,
        request: &Request<'_>,
        origin: Origin,
    ) -> Result<Opened<'b, R>, Error> {
        if request.encoding.is_some() || !is_utf32(bytes.window(0, 4)?) {
            return Opened::of_text(bytes, request.encoding, request, origin);
        }
        let (mut source, buffer) = bytes.into_parts();
        let text = from_utf32(&self.workers.read_whole(&mut source)?);
        let converted = Bytes::new(Source(Inner::Converted(Cursor::new(text))), buffer);
        Opened::of_text(converted, Some(UTF_8), request, Origin::Utf32)
    }

    fn document(
        &self,
        file: &mut (impl Read + Seek),
        format: &dyn Format,
        request: &Request<'_>,
    ) -> Result<Arc<Document>, Error> {
        // The words of a web page depend on the encoding that it is read in.
        let identity = (request.identity)().filter(|_| format.storage() != Storage::Source);
        let slot = identity.map(|identity| self.cache.slot(identity, request.store_key));
        let known = slot.as_ref().and_then(Slot::get);
        let is_whole = matches!(&known, Some(Ok(document)) if document.rest(usize::MAX).is_none());
        // Some parts can be had singly, even if the whole is too much.
        if request.pages.is_some() && format.reads_in_parts() && !is_whole {
            let wanted = Wanted {
                pages: request.pages.map(str::to_owned),
                first: 1,
                enough_bytes: request.enough_bytes,
            };
            let mut selection = Document::default();
            selection.extend(self.extract(file, format, wanted, request)?);
            return Ok(Arc::new(selection));
        }

        let wants_a_part = format.reads_in_parts() && request.enough_bytes < usize::MAX;
        let document = match known {
            Some(Ok(known)) if is_whole || known.text().len() > request.enough_bytes => known,
            Some(Err(error)) if error.kind() != ErrorKind::TooLarge || !wants_a_part => {
                return Err(error);
            }
            known => {
                let start =
                    known.and_then(Result::ok).map(Arc::unwrap_or_clone).unwrap_or_default();
                let outcome = self.lengthen(start, file, format, request).map(Arc::new);
                if let Some(slot) = &slot {
                    slot.put(&outcome);
                }
                outcome?
            }
        };
        match request.pages {
            Some(pages) => document.select(pages).map(Arc::new),
            None => Ok(document),
        }
    }

    fn lengthen(
        &self,
        mut document: Document,
        file: &mut (impl Read + Seek),
        format: &dyn Format,
        request: &Request<'_>,
    ) -> Result<Document, Error> {
        // At least doubling, so that paging through a long document opens it only a few times.
        let length = request.enough_bytes.max(2 * document.text().len());
        if let Some(wanted) = document.rest(length) {
            document.extend(self.extract(file, format, wanted, request)?);
        }
        Ok(document)
    }

    fn extract(
        &self,
        file: &mut (impl Read + Seek),
        format: &dyn Format,
        wanted: Wanted,
        request: &Request<'_>,
    ) -> Result<Extract, Error> {
        if format.kind() == Kind::Mailbox {
            return mailbox::extract(&self.workers, file, format, &wanted, request.interrupt);
        }
        if format.storage() != Storage::Source {
            return self.workers.extract(file, format, wanted, request.interrupt);
        }
        let bytes = self.workers.read_whole(file)?;
        let decoded =
            Editable::in_encoding(bytes.clone(), request.encoding, request.fallback_encoding);
        // A few stray bytes make it binary, but its words are still there.
        let decoded = decoded.map_or(bytes, |decoded| decoded.text().into());
        self.workers.extract(&mut Cursor::new(decoded), format, wanted, request.interrupt)
    }
}

impl std::fmt::Debug for Converter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Converter").field("limits", &self.limits).finish_non_exhaustive()
    }
}
