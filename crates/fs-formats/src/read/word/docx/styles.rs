//! Named styles, and the properties that a paragraph or a run has from them.

use std::collections::HashMap;

use roxmltree::Node;

use crate::read::ooxml::Element;
use crate::read::prose::{Script, Style, SymbolFont};

/// Ends a chain of styles that are based on each other in a circle.
const MAX_BASES: usize = 20;

#[derive(Default)]
pub(super) struct Styles {
    by_id: HashMap<String, Properties>,
    /// The language of ordinary text, such as `fr-FR`.
    pub(super) language: Option<String>,
}

/// What a style, a paragraph or a run says. What it leaves open comes from the style below.
#[derive(Clone, Copy, Default)]
pub(super) struct Properties {
    /// From 0. Level 9 is ordinary text.
    pub(super) outline_level: Option<u8>,
    pub(super) list: Option<u32>,
    pub(super) depth: Option<usize>,
    script: Option<Script>,
    is_struck: Option<bool>,
    is_hidden: Option<bool>,
    /// Holds `None` for an ordinary font.
    font: Option<Option<SymbolFont>>,
}

impl Styles {
    pub(super) fn of(root: Node<'_, '_>) -> Self {
        let styles =
            root.named("style").filter_map(|style| Some((style.attribute("styleId")?, style)));
        let styles: HashMap<_, _> = styles.collect();
        let mut by_id = HashMap::new();
        for (id, style) in &styles {
            let base_of = |style: &Node<'_, '_>| styles.get(style.value("basedOn")?).copied();
            let chain = std::iter::successors(Some(*style), base_of).take(MAX_BASES);
            let properties =
                chain.map(Properties::of_style).fold(Properties::default(), Properties::over);
            by_id.insert((*id).to_owned(), properties);
        }
        let normal = root
            .named("style")
            .find(|style| style.is_on("default") && style.attribute("type") == Some("paragraph"));
        let mut sources = normal.into_iter().chain(root.child("docDefaults"));
        let language = sources.find_map(|source| source.find("lang")?.attribute("val"));
        Self { by_id, language: language.map(str::to_owned) }
    }

    pub(super) fn get(&self, id: Option<&str>) -> Properties {
        id.and_then(|id| self.by_id.get(id)).copied().unwrap_or_default()
    }
}

impl Properties {
    fn of_style(style: Node<'_, '_>) -> Self {
        let name = style.value("name").unwrap_or_default().to_lowercase();
        let heading = name.strip_prefix("heading ").and_then(|level| level.parse::<u8>().ok());
        let by_name = Self {
            outline_level: heading.and_then(|level| level.checked_sub(1)),
            ..Self::default()
        };
        let paragraph = style.child("pPr").map(Self::of_paragraph).unwrap_or_default();
        paragraph.over(style.child("rPr").map(Self::of_run).unwrap_or_default()).over(by_name)
    }

    pub(super) fn of_paragraph(properties: Node<'_, '_>) -> Self {
        let numbering = properties.child("numPr");
        Self {
            outline_level: properties.value("outlineLvl").and_then(|level| level.parse().ok()),
            list: numbering.and_then(|numbering| numbering.value("numId")?.parse().ok()),
            depth: numbering.and_then(|numbering| numbering.value("ilvl")?.parse().ok()),
            ..Self::default()
        }
    }

    pub(super) fn of_run(properties: Node<'_, '_>) -> Self {
        let script = properties.value("vertAlign").map(|alignment| match alignment {
            "superscript" => Script::Raised,
            "subscript" => Script::Lowered,
            _ => Script::Baseline,
        });
        let font = properties.child("rFonts").and_then(|fonts| fonts.attribute("ascii"));
        Self {
            script,
            is_struck: properties.switch("strike").max(properties.switch("dstrike")),
            is_hidden: properties.switch("vanish"),
            font: font.map(SymbolFont::named),
            ..Self::default()
        }
    }

    pub(super) fn over(self, below: Self) -> Self {
        Self {
            outline_level: self.outline_level.or(below.outline_level),
            list: self.list.or(below.list),
            depth: self.depth.or(below.depth),
            script: self.script.or(below.script),
            is_struck: self.is_struck.or(below.is_struck),
            is_hidden: self.is_hidden.or(below.is_hidden),
            font: self.font.or(below.font),
        }
    }

    pub(super) fn style(&self) -> Style {
        Style {
            script: self.script.unwrap_or_default(),
            is_struck: self.is_struck.unwrap_or_default(),
            is_hidden: self.is_hidden.unwrap_or_default(),
            ..Style::default()
        }
    }

    pub(super) fn font(&self) -> Option<SymbolFont> {
        self.font.flatten()
    }
}
