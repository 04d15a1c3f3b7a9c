//! Word, Excel and PowerPoint files read as what they print.

use crate::documents::{OFFICE, package};
use crate::harness::*;

/// Prefixes needn't be right, since elements go by their local names.
fn element(name: &str, inner: &str) -> String {
    format!(r#"<{name} xmlns:r="{OFFICE}">{inner}</{name}>"#)
}

fn run(properties: &str, text: &str) -> String {
    format!("<r><rPr>{properties}</rPr><t>{text}</t></r>")
}

fn docx(body: &str, parts: &[(&str, &str, String)]) -> Vec<u8> {
    let main = (
        "word/document.xml",
        "officeDocument",
        element("document", &format!("<body>{body}</body>")),
    );
    package("wordprocessingml.document", &[&[main], parts].concat())
}

fn xlsx(sheets: &[String], styles: &str) -> Vec<u8> {
    let list: String =
        (1..=sheets.len()).map(|id| format!(r#"<sheet name="S{id}" r:id="r{id}"/>"#)).collect();
    let names: Vec<_> =
        (0..sheets.len()).map(|index| format!("xl/worksheets/{index}.xml")).collect();
    let mut parts = vec![(
        "xl/workbook.xml",
        "officeDocument",
        element("workbook", &format!("<sheets>{list}</sheets>")),
    )];
    parts.extend(
        names
            .iter()
            .zip(sheets)
            .map(|(name, sheet)| (name.as_str(), "worksheet", element("worksheet", sheet))),
    );
    parts.push(("xl/styles.xml", "styles", element("styleSheet", styles)));
    package("spreadsheetml.sheet", &parts)
}

fn read(bytes: Vec<u8>) -> Reply {
    let tree = Tree::new(&[]);
    tree.write("f", bytes);
    tree.serve().call("read_file", json!({ "path": "f" }))
}

#[test]
fn labels_are_as_word_prints_them() {
    let level = |depth, start, numerals, pattern| {
        format!(
            r#"<lvl ilvl="{depth}"><start val="{start}"/><numFmt val="{numerals}"/><lvlText val="{pattern}"/></lvl>"#
        )
    };
    let levels =
        [level(0, 6, "upperRoman", "Article %1"), level(1, 1, "lowerLetter", "%1(%2)")].concat();
    let numbering = format!(
        r#"<abstractNum abstractNumId="0">{levels}</abstractNum><num numId="1"><abstractNumId val="0"/></num>
        <num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>"#
    );
    let item = |list, depth| {
        format!(
            r#"<p><pPr><numPr><ilvl val="{depth}"/><numId val="{list}"/></numPr></pPr>{}</p>"#,
            run("", "x")
        )
    };
    let body = [item(1, 0), item(1, 1), item(0, 0), item(1, 1), item(1, 0), item(1, 1), item(2, 0)]
        .concat();
    let reply =
        read(docx(&body, &[("word/numbering.xml", "numbering", element("numbering", &numbering))]));
    assert_eq!(
        reply.body,
        "Article VI x\n  VI(a) x\nx\n  VI(b) x\nArticle VII x\n  VII(a) x\nArticle I x\n"
    );
}

#[test]
fn a_label_is_spelled_in_english_only_where_the_document_is_english() {
    let numbering = r#"<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="1"/>
        <numFmt val="ordinalText"/><lvlText val="%1."/></lvl></abstractNum>
        <num numId="1"><abstractNumId val="0"/></num>"#;
    let body = format!(r#"<p><pPr><numPr><numId val="1"/></numPr></pPr>{}</p>"#, run("", "x"));
    for (language, text) in [("en-GB", "First. x\n"), ("es-ES", "1. x\n")] {
        let defaults = format!(r#"<docDefaults><rPr><lang val="{language}"/></rPr></docDefaults>"#);
        let parts = [
            ("word/numbering.xml", "numbering", element("numbering", numbering)),
            ("word/styles.xml", "styles", element("styles", &defaults)),
        ];
        assert_eq!(read(docx(&body, &parts)).body, text);
    }
}

#[test]
fn a_field_that_never_ends_hides_no_text() {
    let begin = r#"<r><fldChar fldCharType="begin"/></r><r><instrText>TITLE</instrText></r>"#;
    let body = format!("<p>{begin}</p><p>{}</p>", run("", "The rest"));
    assert_eq!(read(docx(&body, &[])).body, "The rest\n");
}

#[test]
fn restarting_a_sub_clause_does_not_restart_the_clauses_around_it() {
    let level = |depth| {
        let pattern = format!("%{}.", depth + 1);
        format!(r#"<lvl ilvl="{depth}"><start val="1"/><lvlText val="{pattern}"/></lvl>"#)
    };
    let restart =
        |depth| format!(r#"<lvlOverride ilvl="{depth}"><startOverride val="7"/></lvlOverride>"#);
    let numbering = format!(
        r#"<abstractNum abstractNumId="0">{}</abstractNum><num numId="1"><abstractNumId val="0"/></num>
        <num numId="2"><abstractNumId val="0"/>{}</num>"#,
        [0, 1].map(level).concat(),
        [0, 1].map(restart).concat(),
    );
    let item = |(list, depth)| {
        let properties = format!(r#"<numPr><ilvl val="{depth}"/><numId val="{list}"/></numPr>"#);
        format!("<p><pPr>{properties}</pPr>{}</p>", run("", "x"))
    };
    let body = [(1, 0), (2, 1), (1, 0), (2, 0)].map(item).concat();
    let parts = [("word/numbering.xml", "numbering", element("numbering", &numbering))];
    assert_eq!(read(docx(&body, &parts)).body, "1. x\n  7. x\n2. x\n3. x\n");
}

#[test]
fn a_field_inside_anothers_instruction_shows_nothing() {
    let [begin, separate, end] = ["begin", "separate", "end"]
        .map(|kind| format!(r#"<r><fldChar fldCharType="{kind}"/></r>"#));
    let field =
        |instruction: &str, shown| format!("{begin}{instruction}{separate}{}{end}", run("", shown));
    let body = format!("<p>{}</p>", field(&field("", "M"), "Mr"));
    assert_eq!(read(docx(&body, &[])).body, "Mr\n");
}

#[test]
fn a_field_with_no_result_shows_its_symbol_or_its_prompt() {
    for (instruction, shown) in [
        (r#" SYMBOL 109 \f "Symbol" \s 12 "#, "μ"),
        (r"SYMBOL 147 \* MERGEFORMAT", "“"),
        (r"symbol 0x2264 \u", "≤"),
        ("MACROBUTTON NoMacro [Type your name] ", "[Type your name]"),
        (r"EQ \* jc2 \o\ad(\s\up 9(き),木)", "木《き》"),
        (r"EQ \f(1,2)", r"\f(1,2)"),
        ("AUTONUM", "[automatic number]"),
        (r#"XE "an entry of the index""#, ""),
    ] {
        let [begin, end] =
            ["begin", "end"].map(|kind| format!(r#"<r><fldChar fldCharType="{kind}"/></r>"#));
        let field = format!("{begin}<r><instrText>{instruction}</instrText></r>{end}");
        let body = format!("<p>{}{field}{}</p>", run("", "5 "), run("", "g"));
        assert_eq!(read(docx(&body, &[])).body, format!("5 {shown}g\n"));
    }
}

#[test]
fn a_number_in_a_field_counts_in_its_list() {
    let levels = r#"<name val="seq1"/><lvl ilvl="0"><start val="1"/><lvlText val="%1."/></lvl><lvl ilvl="1"><start val="1"/><lvlText val="(%2)"/></lvl>"#;
    let numbering = format!(
        r#"<abstractNum abstractNumId="0">{levels}</abstractNum><num numId="1"><abstractNumId val="0"/></num>"#
    );
    let item = |(depth, switches): (u8, Option<&str>)| {
        let field = switches.map(|switches| format!(r#"<fldSimple instr='LISTNUM {switches}'/>"#));
        let list = format!(r#"<numPr><ilvl val="{depth}"/><numId val="1"/></numPr>"#);
        format!("<p><pPr>{list}</pPr>{}{}</p>", field.unwrap_or_default(), run("", " x"))
    };
    let body = [(0, Some(r#""SEQ1" \l 2"#)), (1, None), (0, Some(r"\s 5")), (1, None)].map(item);
    let parts = [("word/numbering.xml", "numbering", element("numbering", &numbering))];
    assert_eq!(read(docx(&body.concat(), &parts)).body, "1. (1) x\n  (2) x\n2. (5) x\n  (6) x\n");
}

#[test]
fn a_links_whole_address_is_given_unless_its_text_is_that() {
    for (arguments, text, shown) in [
        (r#"\o "a tip" "https://a.example/x" \l "top""#, "site", "site (https://a.example/x#top)"),
        (r#""\\\\server\\a.docx""#, "file", r"file (\\server\a.docx)"),
        (r#"\l "top""#, "above", "above"),
        ("https://a.example/", "www.a.example.", "www.a.example."),
        ("https://a.example", "jo@a.example", "jo@a.example (https://a.example)"),
        ("https://a.example", "a.example.org", "a.example.org (https://a.example)"),
    ] {
        let link = format!(
            "<p><fldSimple instr='HYPERLINK {arguments}'>{}</fldSimple></p>",
            run("", text)
        );
        assert_eq!(read(docx(&link, &[])).body.trim_end(), shown);
    }
}

#[test]
fn a_drop_cap_is_a_part_of_its_word() {
    let cap = format!(r#"<p><pPr><framePr dropCap="drop"/></pPr>{}</p>"#, run("", "O"));
    let body = format!("{cap}<p>{}</p>", run("", "nce upon"));
    assert_eq!(read(docx(&body, &[])).body, "Once upon\n");
}

#[test]
fn a_section_break_takes_no_number() {
    let numbering = r#"<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="1"/>
        <lvlText val="%1."/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num>"#;
    let list = r#"<numPr><numId val="1"/></numPr>"#;
    let item = format!("<p><pPr>{list}</pPr>{}</p>", run("", "x"));
    let body = format!("{item}<p><pPr>{list}<sectPr/></pPr></p>{item}");
    let parts = [("word/numbering.xml", "numbering", element("numbering", numbering))];
    assert_eq!(read(docx(&body, &parts)).body, "1. x\n2. x\n");
}

#[test]
fn a_workbook_whose_parts_are_utf_16_reads_the_same() {
    let row =
        r#"<sheetData><row r="1"><c t="inlineStr"><is><t>Größe</t></is></c></row></sheetData>"#;
    let usual = xlsx(&[row.into()], "");
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(&usual)).unwrap();
    let mut parts = Vec::new();
    for index in 0..archive.len() {
        let part = archive.by_index(index).unwrap();
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        let xml = format!("\u{feff}{}", std::io::read_to_string(part).unwrap());
        parts.push((name, Vec::from_iter(xml.encode_utf16().flat_map(u16::to_le_bytes))));
    }
    let files = Vec::from_iter(parts.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])));
    assert_eq!(read(crate::archives::zip(&files)).body, "--- sheet 1: S1 ---\n1\tGröße\n");
}

#[test]
fn what_changes_the_meaning_of_words_is_marked() {
    let raised = r#"<vertAlign val="superscript"/>"#;
    let fraction = "<oMath><f><num><r><t>a+1</t></r></num><den><rad><e><r><t>b</t></r></e></rad></den></f></oMath>";
    let paragraphs = [
        run("<strike/>", "60") + &run("", "30 days"),
        run("", "10") + &run(raised, "6") + &run("", " on the 1") + &run(raised, "st"),
        format!("<del><r><delText>5</delText></r></del><ins>{}</ins>", run("", "7")),
        run("", "5 ") + &run(r#"<rFonts ascii="Symbol"/>"#, "m") + &run("", "g"),
        fraction.to_owned(),
        format!(
            "<r><ruby><rt>{}</rt><rubyBase>{}</rubyBase></ruby></r>",
            run("", "き"),
            run("", "木")
        ),
        format!(
            r#"<fldSimple instr="HYPERLINK https://example.org">{}</fldSimple>"#,
            run("", "site")
        ),
        r#"<r><footnoteReference id="2"/><endnoteReference id="2"/><drawing><pic/></drawing></r>"#
            .to_owned(),
    ];
    let note = |name| element("notes", &format!(r#"<note id="2"><p>{}</p></note>"#, run("", name)));
    let parts = [
        ("word/imported.html", "aFChunk", "<p>imported</p>".to_owned()),
        ("word/footnotes.xml", "footnotes", note("foot")),
        ("word/endnotes.xml", "endnotes", note("end")),
    ];
    let body = format!(r#"<p>{}</p><altChunk r:id="r1"/>"#, paragraphs.join("</p><p>"));
    let reply = read(docx(&body, &parts));
    assert_eq!(
        reply.body,
        "~~60~~30 days\n10^6 on the 1st\n[-5-][+7+]\n5 μg\n(a+1)/(√b)\n木《き》\nsite (https://example.org)\n\
         [^1][^i]\nimported\n[^1] foot\n[^i] end\n"
    );
    assert!(
        reply.note.contains("2 tracked changes") && reply.note.contains("not read: 1 picture"),
        "{reply:?}"
    );
    assert!(read(docx("<p/>", &[])).note.contains("it holds no text"));
}

#[test]
fn merged_cells_leave_the_others_in_their_columns() {
    let cell =
        |properties, text| format!("<tc><tcPr>{properties}</tcPr><p>{}</p></tc>", run("", text));
    let first = cell(r#"<gridSpan val="2"/>"#, "wide") + &cell("", "c");
    let second = cell("<vMerge/>", "") + &cell("", "b") + &cell("", "c");
    let table = format!("<tbl><tr>{first}</tr><tr>{second}</tr></tbl>");
    assert_eq!(read(docx(&table, &[])).body, "wide\t\tc\n\tb\tc\n");
}

#[test]
fn a_workbook_stored_inside_does_not_decide_the_format() {
    use std::io::{Cursor, Write};

    let outer = docx(&format!("<p>{}</p>", run("", "text")), &[]);
    let mut zip = zip::ZipWriter::new_append(Cursor::new(outer)).unwrap();
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("word/embeddings/chart.xlsx", stored).unwrap();
    zip.write_all(&xlsx(&[String::new()], "")).unwrap();
    assert_eq!(read(zip.finish().unwrap().into_inner()).body, "text\n");
}

#[test]
fn a_sheet_gives_its_row_numbers_and_says_what_it_hides() {
    let styles = r##"<numFmts><numFmt numFmtId="164" formatCode="#,##0;[Red]#,##0"/></numFmts>
        <cellXfs><xf/><xf numFmtId="164"/></cellXfs>"##;
    let sheet = r#"<cols><col min="2" max="3" hidden="1"/></cols><sheetData>
        <row r="3"><c r="B3" s="1"><v>-1200</v></c></row>
        <row r="7" hidden="1"><c r="A7"><f>B3*2</f><v/></c><c r="C7" t="str"><v>a &amp; b</v></c></row>
        </sheetData><mergeCells><mergeCell ref="B3:C3"/></mergeCells>"#;
    assert_eq!(
        read(xlsx(&[sheet.to_owned()], styles)).body,
        "--- sheet 1: S1 ---\n[hidden columns] B:C\n3\t\t-1,200\n7\t=B3*2\t\ta & b\t[hidden row]\n[merged] B3:C3\n"
    );
}

#[test]
fn a_sheet_gives_its_links_addresses_and_its_diagrams_text() {
    let links = |kind, target| {
        format!(
            r#"<Relationships><Relationship Id="d" Type="{OFFICE}/{kind}" Target="{target}"/>
            <Relationship Id="h" Type="{OFFICE}/hyperlink" Target="https://example.org" TargetMode="External"/></Relationships>"#
        )
    };
    let sheet = r#"<sheetData><row><c t="str"><v>site</v></c></row></sheetData>
        <hyperlinks><hyperlink ref="A1" r:id="h"/></hyperlinks>"#;
    let list = r#"<sheets><sheet name="S" r:id="r1"/></sheets>"#;
    let parts = [
        ("xl/workbook.xml", "officeDocument", element("workbook", list)),
        ("xl/sheet.xml", "worksheet", element("worksheet", sheet)),
        ("xl/_rels/sheet.xml.rels", "other", links("drawing", "drawing.xml")),
        ("xl/drawing.xml", "other", element("wsDr", r#"<anchor><relIds r:dm="d"/></anchor>"#)),
        ("xl/_rels/drawing.xml.rels", "other", links("diagramData", "data.xml")),
        ("xl/data.xml", "other", element("model", "<pt><t><p><r><t>Plan</t></r></p></t></pt>")),
    ];
    assert_eq!(
        read(package("spreadsheetml.sheet", &parts)).body,
        "--- sheet 1: S ---\n1\tsite\n[link on A1] https://example.org\n[diagram] Plan\n"
    );
}

#[test]
fn a_long_workbook_is_read_as_far_as_is_needed_and_the_same_however_it_is_paged() {
    let sheet = |rows| {
        let rows: String =
            (1..=rows).map(|row| format!("<row><c><v>{row}</v></c></row>")).collect();
        format!("<sheetData>{rows}</sheetData>")
    };
    let tree = Tree::new(&[]);
    tree.write("f", xlsx(&[sheet(20_000), sheet(3), sheet(900)], ""));
    let start = tree.serve().call("read_file", json!({ "path": "f", "limit": 3 }));
    assert_eq!(start.body, "--- sheet 1: S1 ---\n1\t1\n2\t2\n3\t3\n");
    assert!(
        start.note.contains(r#""S1" (20000 rows), "S2" (3 rows), "S3" (900 rows)"#),
        "{start:?}"
    );

    let rows = |count| (1..=count).map(|row| format!("{row}\t{row}\n")).collect::<String>();
    let whole = format!(
        "--- sheet 1: S1 ---\n{}--- sheet 2: S2 ---\n{}--- sheet 3: S3 ---\n{}",
        rows(20_000),
        rows(3),
        rows(900)
    );
    assert_eq!(
        joined(&tree.serve().pages("read_file", json!({ "path": "f", "max_bytes": 9000 }))),
        whole
    );
}

#[test]
fn a_slide_gives_its_numbers_notes_and_comments() {
    let shape = |paragraphs: &str| {
        format!("<cSld><spTree><sp><txBody>{paragraphs}</txBody></sp></spTree></cSld>")
    };
    let item = r#"<p><pPr><buAutoNum type="alphaLcParenR" startAt="3"/></pPr><r><t>x</t></r></p>"#;
    let links = format!(
        r#"<Relationships><Relationship Id="n" Type="{OFFICE}/notesSlide" Target="notes.xml"/>
        <Relationship Id="c" Type="{OFFICE}/comments" Target="comments.xml"/></Relationships>"#
    );
    let parts = [
        (
            "ppt/presentation.xml",
            "officeDocument",
            element("presentation", r#"<sldIdLst><sldId r:id="r1"/></sldIdLst>"#),
        ),
        ("ppt/slide.xml", "slide", element("sld", &shape(&item.repeat(2)))),
        ("ppt/_rels/slide.xml.rels", "other", links),
        ("ppt/notes.xml", "other", element("notes", &shape("<p><r><t>in a box</t></r></p>"))),
        ("ppt/comments.xml", "other", element("cmLst", "<cm><text>why?</text></cm>")),
    ];
    let reply = read(package("presentationml.presentation", &parts));
    assert_eq!(reply.body, "--- slide 1 ---\nc) x\nd) x\n[notes] in a box\n[comment] why?\n");
}

#[test]
fn a_search_finds_what_a_reader_sees_and_no_number_that_is_not_there() {
    let tree = Tree::new(&[]);
    let text =
        run("", "the buyer’s ﬁnal\u{a0}offer is ") + &run("<strike/>", "60") + &run("", "30");
    tree.write("f", docx(&format!("<p>{}</p><p>{text}</p>", run("", "Well… Subject to")), &[]));
    let mut client = tree.serve();
    let mut hits = |query| client.call("search_in_files", json!({ "query": query })).body;
    assert_eq!(hits("to the buyer's final offer"), "f\n1:Well… Subject to\n");
    assert_eq!(hits("Well... Subject"), "f\n1:Well… Subject to\n");
    assert!(hits("offer is 60").starts_with("f\n2:"));
    assert!(hits("offer is 30").starts_with("f\n2:"));
    assert_eq!(hits("6030"), "");
    assert_eq!(hits("Final"), "");
}

#[test]
fn the_outline_is_a_word_files_headings_or_a_workbooks_sheets() {
    let paragraph =
        |properties: &str, text| format!("<p><pPr>{properties}</pPr>{}</p>", run("", text));
    let body = [paragraph(r#"<outlineLvl val="0"/>"#, "Fees"), paragraph("", "None.")].concat();
    let cell = |text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    let rows = format!(
        "<sheetData><row>{}</row><row>{}{}</row></sheetData>",
        cell("Costs"),
        cell("Item"),
        cell("Sum")
    );
    let tree = Tree::new(&[]);
    tree.write("word", docx(&body, &[]));
    tree.write("book", xlsx(&[rows], ""));
    let mut client = tree.serve();
    let mut outline = |path| client.call("get_outline", json!({ "path": path })).body;
    assert_eq!(outline("word"), "1-2 Fees\n");
    assert_eq!(outline("book"), "1-3 S1 [sheet 1, 2 rows] Item | Sum\n");
}
