//! What is wanted of a file.

use encoding_rs::Encoding;

use crate::{Identity, StoreKey};

/// Which form of a file is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    /// A document's words, but a web page as it is stored.
    #[default]
    Usual,
    /// Likewise, but a mailbox counts as an archive of its messages, which can be searched one by one.
    Searched,
    /// The words, also of a web page.
    Text,
    /// The file as it is stored. Nothing is extracted or unpacked.
    Source,
}

/// What is wanted of one file.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The file's name, which settles a format that its contents leave open.
    pub name: &'a str,
    /// Which of its forms.
    pub view: View,
    /// Takes the file, or what it unpacks to, as text in this encoding. A document has its own.
    pub encoding: Option<&'static Encoding>,
    /// The encoding of a text that turns out not to be Unicode. Default: a guess.
    pub fallback_encoding: Option<&'static Encoding>,
    /// Only these pages, slides or sheets: `3-5`, `1,4`, or a sheet's name.
    pub pages: Option<&'a str>,
    /// A PDF's later pages and a workbook's later rows may be left out once there is this much text.
    pub enough_bytes: usize,
    /// Lets extracted text be cached. It is asked only about documents.
    pub identity: &'a dyn Fn() -> Option<Identity>,
    /// Lets it be kept in the converter's store too. It is asked only before parsing.
    pub store_key: &'a dyn Fn() -> Option<StoreKey>,
    /// Asked while an isolated parser runs whether to give up.
    pub interrupt: &'a dyn Fn() -> bool,
}

/// All of it, uncached.
impl Default for Request<'_> {
    fn default() -> Self {
        Self {
            name: "",
            view: View::Usual,
            encoding: None,
            fallback_encoding: None,
            pages: None,
            enough_bytes: usize::MAX,
            identity: &|| None,
            store_key: &|| None,
            interrupt: &|| false,
        }
    }
}

impl std::fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Request")
            .field("encoding", &self.encoding)
            .field("pages", &self.pages)
            .finish_non_exhaustive()
    }
}
