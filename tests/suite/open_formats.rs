//! OpenDocument, RTF, EPUB and web pages.

use crate::archives::zip;
use crate::harness::*;

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Reply {
    let tree = Tree::new(&[]);
    tree.write(name, bytes);
    tree.serve().call("read_file", json!({ "path": name, "view": "text" }))
}

fn open_document(kind: &str, styles: &str, body: &str) -> Vec<u8> {
    let spaces = ["office", "text", "table", "style", "drawing", "presentation", "dc"];
    let spaces: String = spaces.map(|name| format!(" xmlns:{name}='urn:odf:{name}:1.0'")).concat();
    let content = format!(
        "<office:document-content{spaces}><office:automatic-styles>{styles}</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    );
    let media_type = format!("application/vnd.oasis.opendocument.{kind}");
    zip(&[
        ("mimetype", media_type.as_bytes()),
        ("content.xml", content.as_bytes()),
        ("Pictures/1.png", b"picture"),
    ])
}

#[test]
fn opendocument_text_has_labels_marks_notes_and_tracked_changes() {
    let styles = "<style:style style:name='S' style:family='text'><style:text-properties style:text-line-through-style='solid'/></style:style>
        <style:style style:name='R' style:family='text'><style:text-properties style:text-position='super 58%'/></style:style>
        <text:list-style style:name='L'><text:list-level-style-number text:level='1' style:num-format='1' style:num-suffix='.' text:start-value='3'/>
        <text:list-level-style-number text:level='2' style:num-format='a' text:display-levels='2' style:num-suffix=')'/></text:list-style>";
    let item = |inside: &str| format!("<text:list-item>{inside}</text:list-item>");
    let inner = format!(
        "<text:list>{}{}</text:list>",
        item("<text:p>a</text:p>"),
        item("<text:p>b</text:p>")
    );
    let body = [
        "<text:tracked-changes><text:changed-region text:id='d'><text:deletion><office:change-info><text:p>why</text:p></office:change-info><text:p>old</text:p></text:deletion></text:changed-region>",
        "<text:changed-region text:id='i'><text:insertion/></text:changed-region></text:tracked-changes>",
        "<text:h text:outline-level='2'>Terms</text:h>",
        &format!(
            "<text:list text:style-name='L'>{}</text:list>",
            item(&format!("<text:p>Fees</text:p>{inner}"))
        ),
        "<text:p><text:span text:style-name='S'>60</text:span>30 days, 10<text:span text:style-name='R'>6</text:span> units",
        "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>Net.</text:p></text:note-body></text:note></text:p>",
        &format!(
            "<text:list text:style-name='L' text:continue-numbering='true'>{}</text:list>",
            item("<text:p>Law</text:p>")
        ),
        "<text:p><text:change text:change-id='d'/><text:change-start text:change-id='i'/>new<text:change-end text:change-id='i'/>",
        "<office:annotation><dc:creator>Legal</dc:creator><text:p>Agreed</text:p></office:annotation><drawing:frame><drawing:image/></drawing:frame></text:p>",
        "<table:table><table:table-row><table:table-cell><text:p>x</text:p></table:table-cell><table:covered-table-cell/><table:table-cell><text:p>y</text:p></table:table-cell></table:table-row></table:table>",
    ];
    let tree = Tree::new(&[]);
    tree.write("f", open_document("text", styles, &body.concat()));
    let mut client = tree.serve();
    let reply = client.read("f");
    assert_eq!(
        reply.body,
        "## Terms\n3. Fees\n  3.a) a\n  3.b) b\n~~60~~30 days, 10^6 units[^1]\n4. Law\n[-old-][+new+]\n[comment by Legal] Agreed\nx\t\ty\n[^1] Net.\n"
    );
    assert!(
        reply.note.contains("2 tracked changes") && reply.note.contains("1 picture"),
        "{reply:?}"
    );
    assert_eq!(client.read("f/Pictures/1.png").body, "picture");
}

#[test]
fn an_opendocument_sheet_keeps_its_columns_dates_and_losses() {
    let cell = |attributes: &str, text: &str| {
        format!("<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>")
    };
    let cells = [
        cell("office:date-value='2024-03-05'", "03/05/24"),
        "<table:table-cell table:number-columns-repeated='2'/>".to_owned(),
        cell("office:value='-12.5'", "12.50 €"),
        cell("office:value='0.25' table:number-columns-repeated='2'", "25%"),
        "<table:table-cell table:formula='of:=SUM([.D3])'/>".to_owned(),
    ];
    let empty = |count| {
        format!(
            "<table:table-row table:number-rows-repeated='{count}'><table:table-cell table:number-columns-repeated='16384'/></table:table-row>"
        )
    };
    let body = format!(
        "<table:table table:name='Costs'>{}<table:table-row>{}</table:table-row>{}</table:table>",
        empty(2),
        cells.concat(),
        empty(1_048_573)
    );
    assert_eq!(
        read("f", open_document("spreadsheet", "", &body)).body,
        "--- sheet 1: Costs ---\n3\t2024-03-05\t\t\t-12.50 €\t25%\t25%\t=SUM([.D3])\n"
    );
}

#[test]
fn an_opendocument_slide_has_its_title_first_and_its_notes() {
    let frame = |class, text| {
        format!(
            "<drawing:frame presentation:class='{class}'><drawing:text-box><text:p>{text}</text:p></drawing:text-box></drawing:frame>"
        )
    };
    let body = format!(
        "<drawing:page>{}{}<presentation:notes>{}</presentation:notes></drawing:page>",
        frame("outline", "Point"),
        frame("title", "Plan"),
        frame("notes", "Pause")
    );
    assert_eq!(
        read("f", open_document("presentation", "", &body)).body,
        "--- slide 1 ---\n# Plan\nPoint\n[notes] Pause\n"
    );
}

#[test]
fn rtf_has_its_characters_labels_marks_and_columns() {
    let rtf = r#"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset134 SimSun;}}{\stylesheet{\s1 heading 1;}}{\info{\title No}}
{\header Draft\par}\s1 K\'f6ln {\f1\'d6\'d0}\u8364?\u-10179?\u-8704?\par
\pard{\listtext 3.2\tab}\ilvl1 {\strike 60}30 days, 10{\super 6} {\deleted old}{\revised new}{\footnote Net.}\par
\pard{\field{\*\fldinst HYPERLINK "https://example.org"}{\fldrslt site}}{\*\unknown no}{\pict\pngblip 706963}\par
\trowd\cellx100\cellx200\cellx300\intbl a\cell\cell c\cell\row\trowd\cellx200\cellx300\intbl wide\cell d\cell\row\pard\{end\}}"#;
    let reply = read("f", rtf);
    assert_eq!(
        reply.body,
        "# Köln 中€😀\n  3.2 ~~60~~30 days, 10^6 [-old-][+new+][^1]\nsite (https://example.org)\na\t\tc\nwide\t\td\n{end}\n[^1] Net.\n[header] Draft\n"
    );
    assert!(reply.note.contains("1 picture"), "{reply:?}");
    assert!(read("f", &rtf[..200]).note.contains("cut short"));
}

#[test]
fn an_rtf_symbol_field_shows_once_with_or_without_a_result() {
    for result in ["", r"{\u956?}"] {
        let rtf = format!(
            r#"{{\rtf1 5 {{\field{{\*\fldinst SYMBOL 109 \\f "Symbol"}}{{\fldrslt\fs20{result}}}}}g}}"#
        );
        assert_eq!(read("f", rtf).body, "5 μg\n");
    }
}

#[test]
fn an_rtf_picture_gives_its_description() {
    let rtf = r"{\rtf1 See{\pict{\*\picprop{\sp{\sn wzName}{\sv P1}}{\sp{\sn wzDescription}{\sv A map}}}00}\par}";
    assert_eq!(read("f", rtf).body, "See\n[image] A map\n");
}

#[test]
fn a_form_shows_its_ticks_and_choices() {
    let field = |settings| {
        format!(r"{{\field{{\*\fldinst{{FORM {{\*\formfield{{{settings}}}}}}}}}{{\fldrslt}}}}")
    };
    let fields = [
        r"\fftype1\ffres0\ffdefres1",
        r"\fftype1\ffres25\ffdefres1",
        r"\fftype2\ffres1{\*\ffl Net 30}{\*\ffl Net 60}",
    ];
    assert_eq!(read("f", format!(r"{{\rtf1 {}}}", fields.map(field).concat())).body, "☐☒Net 60\n");

    let setting = |name, value| format!("<param name='{name}' value='{value}'/>");
    let list = ["Net 30", "Net 60"].map(|entry| setting("Dropdown_ListEntry", entry)).concat();
    let body = format!(
        "<text:p><fieldmark type='FORMCHECKBOX'/><fieldmark type='FORMCHECKBOX'>{}</fieldmark><fieldmark type='FORMDROPDOWN'>{list}{}</fieldmark></text:p>",
        setting("Checkbox_Checked", "true"),
        setting("Dropdown_Selected", "1")
    );
    assert_eq!(read("f", open_document("text", "", &body)).body, "☐☒Net 60\n");

    let page = "<select><option>Net 30<option selected>Net 60</select>";
    assert_eq!(read("f.html", page).body, "Net 30\n☒ Net 60\n");
}

#[test]
fn a_web_page_is_its_source_unless_its_words_are_asked_for() {
    let page = "<title>Fees</title><style>p{}</style><h2>Terms &amp; more</h2><ol start=3 type=a><li><p><s>60</s>30\n days<ul><li>10<sup>6</sup></ul><li>next</ol>
        <table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d</table><pre>if x:\n  y</pre><p hidden>aside<p><a href='https://example.org'>site</a> <img alt=logo>
        <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>";
    let tree = Tree::new(&[("a.html", page)]);
    assert_eq!(tree.serve().read("a.html").body, page);
    assert_eq!(
        read("a.html", page).body,
        "[title] Fees\n## Terms & more\nc. ~~60~~30 days\n  - 10^6\nd. next\na\tb\t\tc\n\td\nif x:\n  y\n[hidden: aside]\nsite (https://example.org) [picture: logo] 1/2\n"
    );
    let styled = "<style>/* } */ .a, b.c { text-decoration: line-through } @media print { .d { display: none } } .d{vertical-align:super}</style><i class='x a'>100</i> 80; 10<i class=d>6</i>";
    assert_eq!(read("a.html", styled).body, "~~100~~ 80; 10^6\n");
    let legacy = encoding_rs::GBK.encode("<p>这是一个用简体中文写的网页，内容很简单。").0;
    assert_eq!(read("a.htm", legacy).body, "这是一个用简体中文写的网页，内容很简单。\n");
    assert_eq!(
        read("a.html", "<div><ul><li>".repeat(2000) + "deep").body.trim_start_matches([' ', '-']),
        "deep\n"
    );
}

#[test]
fn a_book_has_its_chapters_in_reading_order_unless_it_is_locked() {
    let chapter = |text| {
        format!(
            "<html xmlns='http://www.w3.org/1999/xhtml'><head><title/></head><body><h1>{text}</h1></body></html>"
        )
    };
    let package = "<package><metadata><title>Tales</title></metadata><manifest><item id='a' href='a%20b.xhtml'/><item id='z' href='z.xhtml'/></manifest><spine><itemref idref='z'/><itemref idref='a'/></spine></package>";
    let (first, second) = (chapter("One"), chapter("Two&nbsp;more"));
    let mut files: Vec<(&str, &[u8])> = vec![
        ("mimetype", b"application/epub+zip"),
        ("META-INF/container.xml", b"<container><rootfile full-path='book/all.opf'/></container>"),
        ("book/all.opf", package.as_bytes()),
        ("book/a b.xhtml", second.as_bytes()),
        ("book/z.xhtml", first.as_bytes()),
    ];
    assert_eq!(
        read("f", zip(&files)).body,
        "--- chapter 1 ---\n[title] Tales\n# One\n--- chapter 2 ---\n# Two\u{a0}more\n"
    );

    files.push((
        "META-INF/encryption.xml",
        br#"<encryption><CipherReference URI="book/z.xhtml"/></encryption>"#,
    ));
    let tree = Tree::new(&[]);
    tree.write("f", zip(&files));
    assert!(tree.serve().fails("unsupported", "read_file", json!({ "path": "f" })).contains("DRM"));
}
