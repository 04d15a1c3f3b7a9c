//! PDF.

use memchr::memmem;

use crate::{Format, Sample};

#[derive(Debug)]
pub(super) struct Pdf;

impl Format for Pdf {
    fn name(&self) -> &'static str {
        "PDF"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["pdf"]
    }

    fn recognises(&self, sample: &Sample<'_>) -> bool {
        let head = sample.head.trim_prefix(b"\xef\xbb\xbf");
        head.trim_ascii_start().starts_with(b"%PDF-") || follows_banner(head, sample.is_named(self))
    }

    fn reads_in_parts(&self) -> bool {
        true
    }

    fn has_drawn_pages(&self) -> bool {
        cfg!(feature = "images")
    }

    #[cfg(feature = "documents")]
    fn read(&self, bytes: Vec<u8>, wanted: &crate::Wanted) -> Result<crate::Extract, crate::Error> {
        crate::read::pdf::read(bytes, wanted)
    }

    #[cfg(feature = "documents")]
    fn members(&self, bytes: Vec<u8>) -> Result<Vec<crate::Member>, crate::Error> {
        crate::read::pdf::members(bytes)
    }
}

/// Some programs print their banner first, and viewers allow a kilobyte of that. A text that only
/// quotes a PDF's header has no binary data.
fn follows_banner(head: &[u8], is_named_so: bool) -> bool {
    let start = &head[..head.len().min(1024)];
    let has_header =
        memmem::find(start, b"%PDF-").is_some_and(|at| is_named_so || start[..at].ends_with(b"\n"));
    has_header && head.iter().any(|byte| *byte < b'\t')
}
