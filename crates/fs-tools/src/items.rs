//! Filling a reply with as many whole items of a list as fit.

use std::ops::ControlFlow;

use serde::Serialize;

use crate::cursor::Cursors;
use crate::error::{ErrorCode, Result};
use crate::reply::Reply;

/// A page being filled. `P` says where a list resumes so as to start with a given item.
#[derive(Debug)]
pub struct Items<P> {
    body: String,
    /// Where each item starts in the body, and in the list.
    starts: Vec<(usize, P)>,
    /// The first item that is not on the page.
    next: Option<P>,
    max_bytes: usize,
    max_items: usize,
}

impl<P> Items<P> {
    /// An empty page that takes up to so many bytes and items.
    pub fn new(max_bytes: usize, max_items: usize) -> Self {
        Self { body: String::new(), starts: Vec::new(), next: None, max_bytes, max_items }
    }

    /// Whether it has no item yet.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Adds an item, or breaks because the page is full.
    pub fn push(&mut self, position: P, text: &str) -> ControlFlow<()> {
        if self.starts.len() >= self.max_items
            || !self.is_empty() && self.body.len() + text.len() > self.max_bytes
        {
            self.next = Some(position);
            return ControlFlow::Break(());
        }
        self.starts.push((self.body.len(), position));
        self.body.push_str(text);
        ControlFlow::Continue(())
    }

    /// Says where the list goes on, if it ended for another reason than a full page.
    pub fn continue_at(&mut self, position: Option<P>) {
        self.next = self.next.take().or(position);
    }

    /// The page, less the items that must make way for its note.
    ///
    /// `describe` gives a reply with the note and cursor for a page of so many items.
    pub fn finish(
        mut self,
        mut describe: impl FnMut(usize, Option<&P>) -> Result<Reply>,
    ) -> Result<Reply> {
        loop {
            let mut reply = describe(self.starts.len(), self.next.as_ref())?;
            reply.body = self.body;
            if self.starts.len() <= 1 && reply.room() < reply.budget / 8 {
                return Err(
                    ErrorCode::TooLarge.because("the paths here are too long for the reply budget")
                );
            }
            // A lone item that is too long is cut, since leaving it for the next page would never end.
            if reply.fits() || self.starts.len() <= 1 {
                return Ok(reply);
            }
            let room = reply.room();
            let keep =
                self.starts.partition_point(|(start, _)| *start <= room).saturating_sub(1).max(1);
            let (end, position) =
                self.starts.drain(keep..).next().expect("`keep` is below the length");
            self.body = reply.body;
            self.body.truncate(end);
            self.next = Some(position);
        }
    }
}

/// `reply` with the page of `text` that `cursor` names. The text is made anew for each page, and must
/// come out the same.
pub(crate) fn page_of_text(
    identity: &impl Serialize,
    cursor: Option<&str>,
    reply: &Reply,
    text: &str,
) -> Result<Reply> {
    let cursors = Cursors::of(identity);
    let hash = xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as u32;
    let (start, earlier_hash) = cursors.read(cursor)?.unwrap_or((0, hash));
    if earlier_hash != hash {
        return Err(ErrorCode::Changed
            .because("the files have changed since the cursor was made; start again without it"));
    }
    let mut page = Items::new(reply.budget, usize::MAX);
    for (index, line) in text.split_inclusive('\n').enumerate().skip(start) {
        if page.push(index, line).is_break() {
            break;
        }
    }
    page.finish(|_, next| {
        let mut reply = reply.clone();
        reply.cursor = next.map(|next| cursors.write(&(next, hash)));
        Ok(reply)
    })
}
