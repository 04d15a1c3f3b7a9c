//! Collecting what a page draws: characters, straight lines and pictures.

use hayro_interpret::font::{self, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, PathEl, PathSeg, Point, Rect, Shape};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, RenderContent, SoftMask, TransformExt, interpret_page,
};

use super::annotations::text_of;
use super::layout::{Glyph, Segment, is_right_to_left};

/// The units of a glyph's own space in one em.
const EM: f64 = 1000.0;

/// In points, the thickest filled shape that is a line.
const THIN: f64 = 3.0;

/// In points, the shortest side of an image that isn't a bullet or a part of a border.
const MIN_PICTURE_SIDE: f64 = 24.0;

/// Text with fewer spaces than one to this many letters leaves most of them out.
const LONGEST_USUAL_WORD: usize = 16;

/// A page is mostly a figure if one takes this much of it. Margins take a third of any page.
const FIGURE_SHARE: f64 = 0.25;

/// A page with more glyphs is mostly text, whatever is drawn behind it.
const MAX_FIGURE_GLYPHS: usize = 1500;

/// The most characters that a font shapes as one.
const MAX_CLUSTER: usize = 8;

#[derive(Default)]
pub(super) struct Canvas {
    pub(super) glyphs: Vec<Glyph>,
    pub(super) segments: Vec<Segment>,
    /// How many of the glyphs stand for no known character.
    pub(super) undecoded: usize,
    pub(super) pictures: u32,
    /// How much of the page images cover.
    pub(super) pictured_share: f64,
    pub(super) has_curves: bool,
    /// The area around the shapes that are neither rules nor backgrounds.
    drawn: Option<Rect>,
    shapes: u32,
    page: Rect,
    follows_space: bool,
    /// The last string drawn had several glyphs.
    follows_word: bool,
    /// The areas that drawing is confined to, the innermost last.
    clips: Vec<Rect>,
    last_glyphs_clip: Option<Rect>,
    spans: Vec<Span>,
    last_aspect: Option<f64>,
    /// The page's Type 3 fonts don't number their letters as ASCII does, so a code tells nothing.
    has_arbitrary_codes: bool,
}

/// A marked stretch of the page that hasn't ended.
struct Span {
    /// What its glyphs stand for, if it says.
    actual_text: Option<String>,
    first_glyph: usize,
    undecoded_before: usize,
}

impl Canvas {
    pub(super) fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let settings =
            InterpreterSettings { render_content: RenderContent::PAGE, ..Default::default() };
        let mut context = Context::new(
            page.initial_transform(false).to_kurbo(),
            bounds,
            cache,
            page.xref(),
            settings,
        );
        let mut canvas = Self { page: bounds, ..Self::default() };
        interpret_page(page, &mut context, &mut canvas);
        canvas.trust_hidden_spaces();
        super::drop_caps::join(&mut canvas.glyphs);
        canvas
    }

    /// Whether a reader of its text alone would miss most of it.
    pub(super) fn is_mostly_figure(&self) -> bool {
        // A logo and a rounded box are no chart, however far apart they are.
        let drawn = self.drawn.filter(|_| self.shapes >= 4).map_or(0.0, |drawn| drawn.area());
        // A scan's text layer is invisible, and says what the picture does.
        let is_transcribed = self.glyphs.iter().any(|glyph| glyph.is_invisible);
        self.pictured_share + drawn / self.page.area() >= FIGURE_SHARE
            && self.glyphs.len() <= MAX_FIGURE_GLYPHS
            && !is_transcribed
    }

    /// Counts a shape if it is a slanting or curved line, or a bar that stands up, as a table has none.
    fn add_to_figure(&mut self, path: &BezPath, transform: Affine) {
        let bounds = transform.transform_rect_bbox(path.control_box()).intersect(self.page);
        let is_level = |segment| match segment {
            PathSeg::Line(line) => {
                (line.p0.x - line.p1.x).abs().min((line.p0.y - line.p1.y).abs()) < 1e-3
            }
            _ => false,
        };
        let is_bar = bounds.height() > 2.0 * bounds.width() && path.elements().len() <= 6;
        let is_background = bounds.area() > 0.8 * self.page.area();
        if bounds.width().min(bounds.height()) > THIN
            && !is_background
            && (is_bar || !path.segments().all(is_level))
        {
            self.shapes += 1 + path.elements().len() as u32 / 16;
            self.drawn = Some(self.drawn.map_or(bounds, |drawn| drawn.union(bounds)));
        }
    }

    /// A scan's text layer that has spaces may well draw one word as several strings.
    fn trust_hidden_spaces(&mut self) {
        let hidden = || self.glyphs.iter().filter(|glyph| glyph.is_invisible);
        let spaces = hidden().filter(|glyph| glyph.follows_space).count();
        if spaces * LONGEST_USUAL_WORD > hidden().count() {
            self.glyphs.iter_mut().for_each(|glyph| glyph.starts_word = false);
        }
    }

    /// Shares a glyph's width among the letters that it stands for.
    fn add_letters(&mut self, letters: &str, glyph: Glyph) {
        let mut letters: Vec<_> = letters.chars().collect();
        // Such text is turned round later, as a whole.
        if letters.iter().any(|letter| is_right_to_left(*letter)) {
            letters.reverse();
        }
        let width = glyph.width / letters.len() as f32;
        for (index, character) in letters.into_iter().enumerate() {
            let shift = width * index as f32;
            let x = glyph.x + shift * glyph.direction.0;
            let y = glyph.y + shift * glyph.direction.1;
            let starts_word = glyph.starts_word && index == 0;
            self.add(Glyph { character, x, y, width, starts_word, ..glyph });
        }
    }

    fn add(&mut self, mut glyph: Glyph) {
        if glyph.character.is_whitespace() {
            self.follows_space = true;
            return;
        }
        glyph.character = match glyph.character {
            // Word's bullets, in the fonts Symbol and Wingdings.
            '\u{f0b7}' | '\u{f0a7}' => '•',
            '\u{ad}' => '-',
            '\u{200b}' | '\u{feff}' => return,
            control if control.is_control() => char::REPLACEMENT_CHARACTER,
            other => other,
        };
        self.undecoded +=
            usize::from(matches!(glyph.character, '\u{e000}'..='\u{efff}' | '\u{fffd}'));
        glyph.follows_space = std::mem::take(&mut self.follows_space);
        let clip = self.clips.last().copied();
        glyph.follows_clip = std::mem::replace(&mut self.last_glyphs_clip, clip) != clip;
        self.glyphs.push(glyph);
    }

    /// How wide the run's font is for its height, if its glyphs don't say so themselves.
    ///
    /// For a font that the file lacks, the library stretches each glyph of another to fit, which
    /// must not count again in its width. The distances between the glyphs tell the true scale.
    fn true_aspect(&mut self, glyphs: &[PositionedGlyph<'_>]) -> Option<f64> {
        let first = aspect_of(glyphs.first()?);
        if glyphs.iter().all(|glyph| (aspect_of(glyph) / first - 1.0).abs() < 0.02) {
            let is_one_letter =
                glyphs.iter().all(|glyph| glyph.char_code() == glyphs[0].char_code());
            return self.last_aspect.filter(|_| is_one_letter);
        }
        let measured = |pair: &[PositionedGlyph<'_>]| {
            let [_, _, c, d, ..] = pair[0].transform().as_coeffs();
            let distance =
                (pair[1].transform().translation() - pair[0].transform().translation()).length();
            distance / advance_of(&pair[0]) / c.hypot(d)
        };
        let mut aspects: Vec<_> =
            glyphs.windows(2).map(measured).filter(|aspect| aspect.is_finite()).collect();
        aspects.sort_by(f64::total_cmp);
        // A gap between words or cells is no measure.
        let usual = aspects
            .get(aspects.len().saturating_sub(1) / 2)
            .copied()
            .filter(|aspect| *aspect < 1.2);
        self.last_aspect = Some(usual.unwrap_or(1.0));
        self.last_aspect
    }

    fn add_shape(&mut self, points: &[Point], is_stroked: bool) {
        if is_stroked {
            self.segments.extend(
                points.array_windows().filter_map(|&[from, to]| Segment::between(from, to)),
            );
        } else if let [first, _, _, ..] = points {
            let bounds = points
                .iter()
                .fold(Rect::from_points(*first, *first), |all, point| all.union_pt(*point));
            let middle = bounds.center();
            if bounds.height() <= THIN && bounds.width() > bounds.height() {
                self.segments.extend(Segment::between(
                    Point::new(bounds.x0, middle.y),
                    Point::new(bounds.x1, middle.y),
                ));
            } else if bounds.width() <= THIN {
                self.segments.extend(Segment::between(
                    Point::new(middle.x, bounds.y0),
                    Point::new(middle.x, bounds.y1),
                ));
            }
        }
    }
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let is_vertical = run.writing_mode() == WritingMode::Vertical;
        let is_invisible = matches!(mode, DrawMode::Invisible);
        let follows_word = std::mem::replace(&mut self.follows_word, run.glyphs().len() > 1);
        let mut starts_word = is_invisible && (follows_word || self.follows_word);
        let aspect = self.true_aspect(run.glyphs());
        for drawn in run.glyphs() {
            let advance = if is_vertical { EM } else { advance_of(drawn) };
            let mut glyph = place(props.transform * drawn.transform(), advance);
            if let Some(aspect) = aspect.filter(|_| !is_vertical) {
                glyph.width *= (aspect / aspect_of(drawn)) as f32;
            }
            let is_type_3 = matches!(**drawn, font::Glyph::Type3(_));
            if is_type_3 {
                // Such a font has units of its own, so only its widths tell its size.
                glyph.size = glyph.size.min(4.0 * glyph.width).max(glyph.width).max(0.1);
                glyph.is_size_guessed = true;
            }
            glyph.is_invisible = is_invisible;
            glyph.starts_word = std::mem::take(&mut starts_word);
            let margin = f64::from(glyph.size);
            if !self.page.inflate(margin, margin).contains((f64::from(glyph.x), f64::from(glyph.y)))
            {
                continue;
            }
            match drawn.as_unicode() {
                Some(BfString::Char(character)) => {
                    self.has_arbitrary_codes |= is_type_3
                        && character.is_ascii_alphabetic()
                        && u32::from(character) != drawn.char_code();
                    self.add(Glyph { character, ..glyph });
                }
                Some(BfString::String(letters)) => self.add_letters(&letters, glyph),
                None if is_type_3 && self.has_arbitrary_codes => {
                    self.add(Glyph { character: char::REPLACEMENT_CHARACTER, ..glyph });
                }
                None => self.add(Glyph { character: by_code(drawn), ..glyph }),
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let is_stroked = matches!(mode, DrawMode::Stroke(_) | DrawMode::FillAndStroke(..));
        self.add_to_figure(path, props.transform);
        let mut points = Vec::new();
        for element in path.elements() {
            match *element {
                PathEl::LineTo(point) => points.push(props.transform * point),
                PathEl::ClosePath => points.extend(points.first().copied()),
                PathEl::MoveTo(point) | PathEl::QuadTo(_, point) | PathEl::CurveTo(_, _, point) => {
                    let is_curve = !matches!(element, PathEl::MoveTo(_));
                    self.has_curves |= is_curve;
                    if is_stroked || !is_curve {
                        self.add_shape(&points, is_stroked);
                        points.clear();
                    }
                    points.push(props.transform * point);
                }
            }
        }
        self.add_shape(&points, is_stroked);
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let bounds = props.transform.transform_rect_bbox(pixels).intersect(self.page);
        self.pictured_share += Shape::area(&bounds).abs() / self.page.area();
        self.pictures += u32::from(bounds.width().min(bounds.height()) >= MIN_PICTURE_SIDE);
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual_text = properties.and_then(|properties| text_of(properties, "ActualText"));
        self.spans.push(Span {
            actual_text,
            first_glyph: self.glyphs.len(),
            undecoded_before: self.undecoded,
        });
    }

    /// What is printed comes first. A span's own text is used where that can't be decoded, and for a
    /// cluster of letters, which is how browsers write ligatures and the scripts of India.
    fn end_marked_content(&mut self) {
        let Some(Span { actual_text: Some(text), first_glyph, undecoded_before }) =
            self.spans.pop()
        else {
            return;
        };
        let drawn = self.glyphs.get(first_glyph..).unwrap_or_default();
        let is_cluster =
            is_cluster(drawn) && (1..=MAX_CLUSTER).contains(&text.trim().chars().count());
        if is_cluster || self.undecoded > undecoded_before && !drawn.is_empty() {
            let width = self.glyphs[first_glyph..].iter().map(|glyph| glyph.width).sum();
            let first = self.glyphs[first_glyph];
            self.glyphs.truncate(first_glyph);
            self.undecoded = undecoded_before;
            self.follows_space = first.follows_space;
            self.add_letters(&text, Glyph { width, ..first });
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.clips.push(clip.path.bounding_box());
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}

/// Whether these could be a few letters that a font has shaped as one.
fn is_cluster(glyphs: &[Glyph]) -> bool {
    let touch = |pair: &[Glyph]| {
        let distance = (pair[1].x - pair[0].x).hypot(pair[1].y - pair[0].y);
        !pair[1].follows_space && distance <= pair[0].width + 0.5 * pair[1].size
    };
    glyphs.len() <= MAX_CLUSTER
        && glyphs.iter().any(|glyph| glyph.character.is_alphabetic())
        && glyphs.last().is_some_and(|last| last.character != '-')
        && glyphs.windows(2).all(touch)
}

fn advance_of(glyph: &font::Glyph<'_>) -> f64 {
    let advance = match glyph {
        font::Glyph::Outline(glyph) => glyph.advance_width(),
        font::Glyph::Type3(glyph) => glyph.advance_width(),
    };
    advance.unwrap_or(0.0).into()
}

/// How much more it is scaled across than up.
fn aspect_of(glyph: &PositionedGlyph<'_>) -> f64 {
    let [a, b, c, d, ..] = glyph.transform().as_coeffs();
    ((a * a + b * b) / (c * c + d * d)).sqrt()
}

fn place(transform: Affine, advance: f64) -> Glyph {
    let [a, b, c, d, x, y] = transform.as_coeffs();
    let stretch = (a * a + b * b).sqrt().max(f64::MIN_POSITIVE);
    Glyph {
        x: x as f32,
        y: y as f32,
        width: (advance * stretch).abs().min(1e6) as f32,
        size: ((a * d - b * c).abs() / stretch * EM).max(0.1) as f32,
        direction: ((a / stretch) as f32, (b / stretch) as f32),
        ..Glyph::default()
    }
}

/// What a glyph of a font with no map to Unicode most likely is. Such fonts are mostly TeX's.
fn by_code(glyph: &font::Glyph<'_>) -> char {
    let code = glyph.char_code();
    // Then the code is only the glyph's place in its font.
    if matches!(glyph, font::Glyph::Outline(outline) if outline.glyph_id().to_u32() == code) {
        return char::REPLACEMENT_CHARACTER;
    }
    match code {
        11 | 27 => 'ﬀ',
        12 | 28 => 'ﬁ',
        13 | 29 => 'ﬂ',
        14 | 30 => 'ﬃ',
        15 | 31 => 'ﬄ',
        0x20..0x7f | 0xc0..=0xff => char::from(code as u8),
        _ => char::REPLACEMENT_CHARACTER,
    }
}
