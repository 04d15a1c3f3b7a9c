//! `read_file`: a page of one file, or of several.

mod binary;
mod excerpt;
mod members;
mod notes;
mod pictures;
mod section;
mod several;

use std::ops::RangeInclusive;

use fs_sandbox::File;
use serde::{Deserialize, Serialize};

use self::excerpt::{Bookmark, Reader};
use self::section::Section;
use super::{CURSOR, FileTool, MAX_BYTES};
use crate::aliases::without_line;
use crate::call::Call;
use crate::cursor::Cursors;
use crate::error::{Result, ToolError};
use crate::format::cut;
use crate::reply::Reply;
use crate::schema::{Parameter, Type, optional};

/// In a smaller reply, advice would crowd out the text.
const MIN_BUDGET_FOR_ADVICE: usize = 1000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ReadFile {
    path: Option<String>,
    paths: Vec<String>,
    section: Option<String>,
    offset: Option<i64>,
    limit: Option<u64>,
    line_numbers: bool,
    encoding: Option<String>,
    pages: Option<String>,
    view: Option<View>,
    max_bytes: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum View {
    Text,
    Source,
    Image,
}

impl FileTool for ReadFile {
    const NAME: &str = "read_file";
    const TITLE: &str = "Read file";
    const DESCRIPTION: &str = "Read a file, or several at once. Takes text in any encoding{formats}. {members}Long files come in parts.";
    const PARAMETERS: &[Parameter] = &[
        optional("path", Type::String, ""),
        optional("paths", Type::Strings, "Several files, instead of path"),
        optional("section", Type::String, "One definition or heading, e.g. Parser.next"),
        optional("offset", Type::Offset, "First line, from 1; -50 gives the last 50 lines"),
        optional("limit", Type::Count, "Number of lines"),
        optional("line_numbers", Type::Boolean, ""),
        optional("encoding", Type::String, "Overrides detection, e.g. gbk"),
        optional("pages", Type::String, "Pages or slides, e.g. 3-5, or a sheet's name"),
        optional(
            "view",
            Type::Choice(&["text", "source", "image"]),
            "text: a web page's words; source: as stored; image: PDF pages as pictures",
        ),
        MAX_BYTES,
        CURSOR,
    ];

    fn run(mut self, call: &Call<'_>) -> Result<Reply> {
        let reply = call.reply_of_size(self.max_bytes)?;
        let budget = reply.budget;
        let reply = match (self.path.take(), self.paths.is_empty()) {
            (None, true) => Err(ToolError::invalid("path or paths is required")),
            (Some(path), true) => self.read_one(call, &path, reply),
            _ if self.section.is_some() => {
                Err(ToolError::invalid("section is for one file; give it in path"))
            }
            (path, false) => {
                self.paths.splice(..0, path.filter(|path| !self.paths.contains(path)));
                several::read(&self, call, reply)
            }
        };
        reply.map_err(|error| ToolError {
            message: cut(&error.message, budget - 30).into_owned(),
            ..error
        })
    }
}

impl ReadFile {
    fn narrow_to(&mut self, lines: RangeInclusive<u64>, reply: &mut Reply) {
        if self.offset.is_some() {
            reply.note("ignored offset, since section was given");
        }
        let count = lines.end() - lines.start() + 1;
        if self.limit.is_some_and(|limit| limit < count) {
            reply.note(format!("the section ends at line {}", lines.end()));
        }
        self.offset = Some(*lines.start() as i64);
        self.limit = Some(self.limit.map_or(count, |limit| limit.min(count)));
    }

    /// Whether it starts a file that it doesn't narrow.
    fn is_from_the_top(&self) -> bool {
        self.cursor.is_none()
            && self.offset.is_none()
            && self.limit.is_none()
            && self.pages.is_none()
    }

    /// Takes `a.py:120`, as searches and compilers write it, as that file from line 120.
    fn open(&mut self, call: &Call<'_>, path: &str) -> Result<File> {
        let error = match call.sandbox.open(path) {
            Ok(file) => return Ok(file),
            Err(error) => error,
        };
        let Some((path, line)) = without_line(path) else { return Err(error.into()) };
        let file = match call.sandbox.open(path) {
            Ok(file) => file,
            // On Windows no name has a colon, so the first error is only about that.
            Err(other) if error.kind() == fs_sandbox::ErrorKind::InvalidArgument => {
                return Err(other.into());
            }
            Err(_) => return Err(error.into()),
        };
        self.offset = self.offset.or(Some(line.into()));
        Ok(file)
    }

    fn read_one(&mut self, call: &Call<'_>, path: &str, mut base: Reply) -> Result<Reply> {
        let file = self.open(call, path)?;
        base.note_respelling(file.was_respelled(), file.path());
        let cursors = Cursors::of(&(Self::NAME, file.path(), &self.pages, self.view));
        let bookmark: Option<Bookmark> = cursors.read(self.cursor.as_deref())?;
        if let (Some(name), None) = (&self.section, &bookmark) {
            if self.pages.is_some() {
                return Err(ToolError::invalid("give section or pages, not both"));
            }
            if self.view.is_some_and(|view| view != View::Text) {
                return Err(ToolError::invalid("give section or view, not both"));
            }
            match section::find(call, &file, name, self.encoding.as_deref())? {
                Section::One(lines) => self.narrow_to(lines, &mut base),
                Section::Several(entries) => {
                    let count = entries.len();
                    base.note(format!("{count} have that name; use offset and limit, or put an outer name in front"));
                    return Ok(base.with_body(entries.concat()));
                }
            }
        }
        let mut buffer = fs_text::Buffer::for_size(file.metadata().size);
        let mut reader = Reader::open(self, call, &file, bookmark, base.budget, &mut buffer)?;

        // The note's length depends on the page, and the page's on the note. Most files need no note.
        let mut room = base.room();
        let mut advice = None;
        loop {
            let mut excerpt = reader.excerpt(room, base.budget)?;
            let mut reply = base.clone();
            if self.is_from_the_top()
                && excerpt.next.is_some()
                && base.budget >= MIN_BUDGET_FOR_ADVICE
            {
                excerpt.notes.extend(advice.get_or_insert_with(|| reader.advice()).iter().cloned());
            }
            excerpt.range.into_iter().chain(excerpt.notes).for_each(|note| reply.note(note));
            // What follows a section, or the lines that were asked for, is not more of them.
            let next = excerpt.next.filter(|next| {
                self.limit.is_none() && self.section.is_none() || next.lines_left.is_some()
            });
            if let (Some(_), Some(left)) =
                (&self.section, next.as_ref().and_then(|next| next.lines_left))
            {
                reply.note(format!("{} of it left", crate::format::counted(left, "line")));
            }
            reply.cursor = next.map(|next| cursors.write(&next));
            reply.body = excerpt.body;
            reply.images = excerpt.images;
            if reply.fits() || room == 0 {
                return Ok(reply);
            }
            room = reply.room().min(room - 1);
        }
    }
}
