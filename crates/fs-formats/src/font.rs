//! Fonts for the Chinese, Japanese or Korean that a PDF doesn't embed. They are too large to build in.

use serde::{Deserialize, Serialize};

/// A way of writing that the built-in fonts don't cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Writing {
    /// Chinese, as in China and Singapore.
    SimplifiedChinese,
    /// Chinese, as in Taiwan and Hong Kong.
    TraditionalChinese,
    /// Japanese.
    Japanese,
    /// Korean.
    Korean,
    /// One that only the file knows.
    Unknown,
}

/// A font that stands in for those of one [`Writing`] that a file lacks.
#[derive(Clone, Serialize, Deserialize)]
pub struct Font {
    pub(crate) writing: Writing,
    #[serde(with = "serde_bytes")]
    pub(crate) file: Vec<u8>,
    /// Its place among the fonts of its file.
    pub(crate) index: u32,
}

impl Font {
    /// One of the system's fonts, if any suits. A confined parser can't look for itself.
    #[cfg(feature = "documents")]
    pub fn installed(writing: Writing) -> Option<Self> {
        use fontdb::{Database, Family, Query};

        static INSTALLED: std::sync::LazyLock<Database> = std::sync::LazyLock::new(|| {
            let mut fonts = Database::new();
            fonts.load_system_fonts();
            fonts
        });

        // What Linux, macOS and Windows come with.
        let usual = match writing {
            Writing::SimplifiedChinese => {
                ["Noto Sans CJK SC", "Hiragino Sans GB", "Microsoft YaHei"]
            }
            Writing::TraditionalChinese => ["Noto Sans CJK TC", "Heiti TC", "Microsoft JhengHei"],
            Writing::Japanese => ["Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic"],
            Writing::Korean => ["Noto Sans CJK KR", "Apple SD Gothic Neo", "Malgun Gothic"],
            Writing::Unknown => return None,
        };
        let for_all = ["WenQuanYi Micro Hei", "Arial Unicode MS"];
        let families = Vec::from_iter(usual.into_iter().chain(for_all).map(Family::Name));
        let font = INSTALLED.query(&Query { families: &families, ..Query::default() })?;
        INSTALLED.with_face_data(font, |file, index| Self { writing, file: file.to_vec(), index })
    }

    /// A build that draws no pages has no use for any.
    #[cfg(not(feature = "documents"))]
    pub fn installed(_: Writing) -> Option<Self> {
        None
    }
}

impl std::fmt::Debug for Font {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Font").field("writing", &self.writing).finish_non_exhaustive()
    }
}
