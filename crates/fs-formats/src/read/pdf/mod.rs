//! PDF, with `hayro`.
//!
//! The library says where each character and line is drawn, and [`layout`] makes text of that.

mod annotations;
mod bookmarks;
mod canvas;
#[cfg(feature = "images")]
mod draw;
mod drop_caps;
mod headings;
mod layout;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use memchr::memmem;

use self::bookmarks::Bookmark;
use self::canvas::Canvas;
#[cfg(feature = "images")]
pub(crate) use self::draw::draw;
use self::layout::Column;
use crate::{Error, Extract, Member, Part, Remark, Unit, Wanted};

/// A scan often has a stamp or a page number in real text.
const SPARSE_GLYPHS: usize = 100;

/// A second thread loads the fonts again, which fewer pages don't repay.
const MIN_SHARED_PAGES: usize = 3;

/// A table without headings looks for its columns on so many pages before its own.
const PAGES_LOOKED_BACK: usize = 4;

/// A document's pages, which threads share.
struct Pages<'a> {
    all: &'a [Page<'a>],
    /// The columns of each page's last table, once known.
    columns: Vec<OnceLock<Vec<Column>>>,
    bookmarks: Vec<Bookmark>,
}

pub(crate) fn members(bytes: Vec<u8>) -> Result<Vec<Member>, Error> {
    let pdf = open(bytes)?;
    Ok(crate::archive::told_apart(
        annotations::attachments(&pdf).iter().filter_map(annotations::member).collect(),
    ))
}

fn open(bytes: Vec<u8>) -> Result<Pdf, Error> {
    // The library would rebuild what it can of a cut-off file, and say nothing of the rest.
    let end = memmem::rfind(&bytes, b"%%EOF").or_else(|| memmem::rfind(&bytes, b"trailer"));
    if end.is_none_or(|end| memmem::find(&bytes[end..], b" obj").is_some()) {
        return Err(Error::damaged("its end is missing"));
    }
    let bytes = std::sync::Arc::new(bytes);
    let pdf = Pdf::new(bytes.clone()).map_err(|cause| match cause {
        LoadPdfError::Decryption(_) => Error::locked(),
        // The library forgets the cause if it has had to rebuild the table of objects.
        LoadPdfError::Invalid if memmem::rfind(&bytes, b"/Encrypt").is_some() => Error::locked(),
        LoadPdfError::Invalid => Error::damaged("no page can be found in it"),
    })?;
    if pdf.pages().is_empty() {
        return Err(Error::damaged("it has no pages"));
    }
    Ok(pdf)
}

pub(crate) fn read(bytes: Vec<u8>, wanted: &Wanted) -> Result<Extract, Error> {
    let pdf = open(bytes)?;
    let mut extract = Extract::empty(Unit::Page, pdf.pages().len() as u32);
    extract.attachments = annotations::attachments(&pdf).len() as u32;

    let numbers = wanted.numbers_in(&extract)?;
    let pages = Pages {
        all: pdf.pages(),
        columns: vec![OnceLock::new(); pdf.pages().len()],
        bookmarks: bookmarks::of(&pdf),
    };
    let taken = AtomicUsize::new(0);
    let text_bytes = AtomicUsize::new(0);
    let work = || {
        let cache = InterpreterCache::new();
        let mut parts = Vec::new();
        while text_bytes.load(Relaxed) <= wanted.enough_bytes
            && let Some(&number) = numbers.get(taken.fetch_add(1, Relaxed))
        {
            let part = read_page(&pages, number, &cache);
            text_bytes.fetch_add(part.body.trim_end().len(), Relaxed);
            parts.push(part);
        }
        parts
    };
    std::thread::scope(|scope| {
        let helper = (numbers.len() >= MIN_SHARED_PAGES).then(|| scope.spawn(work));
        extract.parts = work();
        if let Some(helper) = helper {
            extract
                .parts
                .extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
    });
    extract.parts.sort_by_key(|part| part.number);
    Ok(extract)
}

/// The columns of the widest table shortly before the page at `index`, whether or not its page was wanted.
fn columns_before<'a>(
    pages: &Pages<'a>,
    index: usize,
    cache: &InterpreterCache<'a>,
) -> Vec<Column> {
    let columns_of = |index: usize| {
        pages.columns[index].get_or_init(|| {
            let canvas = Canvas::of(&pages.all[index], cache);
            layout::text(canvas.glyphs, &canvas.segments, &Vec::new).1
        })
    };
    let earlier = (index.saturating_sub(PAGES_LOOKED_BACK)..index).map(columns_of);
    earlier.max_by_key(|columns| columns.len()).cloned().unwrap_or_default()
}

fn read_page<'a>(pages: &Pages<'a>, number: u32, cache: &InterpreterCache<'a>) -> Part {
    let index = number as usize - 1;
    let page = &pages.all[index];
    let canvas = Canvas::of(page, cache);
    let mut part = Part { number, ..Part::default() };
    let is_lost = page.page_stream().is_none() && page.raw().contains_key(b"Contents");
    let is_pictured =
        canvas.pictured_share > 0.5 || canvas.glyphs.is_empty() && canvas.pictures > 0;
    if is_lost || canvas.undecoded * 10 > canvas.glyphs.len() {
        part.remark = Some(Remark::Unreadable);
    } else if is_pictured && canvas.glyphs.len() < SPARSE_GLYPHS {
        part.remark = Some(Remark::Scanned);
    } else if canvas.is_mostly_figure() {
        part.remark = Some(Remark::Figure);
    }
    if part.remark != Some(Remark::Scanned) {
        part.unread.pictures =
            canvas.pictures.max(u32::from(canvas.glyphs.is_empty() && canvas.has_curves));
    }
    let large_type = pages
        .bookmarks
        .is_empty()
        .then(|| headings::in_large_type(&canvas.glyphs, page.render_dimensions().1));
    let (body, columns) =
        layout::text(canvas.glyphs, &canvas.segments, &|| columns_before(pages, index, cache));
    _ = pages.columns[index].set(columns);
    let before = |number| pages.bookmarks.partition_point(|bookmark| bookmark.page < number);
    part.headings = match large_type {
        Some(found) => headings::of_large_type(&found, &body),
        None => headings::of_bookmarks(&pages.bookmarks[before(number)..before(number + 1)], &body),
    };
    part.body = body;
    annotations::add_to(&mut part, page);
    part
}
