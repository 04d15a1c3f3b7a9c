use std::io::{Cursor, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use end_to_end::{gzip, pdf, pdf_of_streams};
use image::{GenericImageView, ImageEncoder};

use crate::harness::*;

pub(crate) const OFFICE: &str =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// An Office file whose main part, the first, refers to the others as `r1`, `r2` and so on.
/// Each part is its path, its kind of relationship and its XML.
pub(crate) fn package(content_type: &str, parts: &[(&str, &str, String)]) -> Vec<u8> {
    let relationships = |targets: &[(&str, &str, String)]| {
        let list: String = (targets.iter().zip(1..))
            .map(|((path, kind, _), id)| {
                format!(r#"<Relationship Id="r{id}" Type="{OFFICE}/{kind}" Target="/{path}"/>"#)
            })
            .collect();
        format!(
            r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{list}</Relationships>"#
        )
    };
    let main = parts[0].0;
    let types = format!(
        r#"<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>
        <Override PartName="/{main}" ContentType="application/vnd.openxmlformats-officedocument.{content_type}.main+xml"/></Types>"#
    );
    let bookkeeping = [
        ("[Content_Types].xml".into(), types),
        ("_rels/.rels".into(), relationships(&parts[..1])),
        (main.replace('/', "/_rels/") + ".rels", relationships(&parts[1..])),
    ];
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, xml) in bookkeeping
        .into_iter()
        .chain(parts.iter().map(|(path, _, xml)| (path.to_string(), xml.clone())))
    {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn docx() -> Vec<u8> {
    let paragraph =
        |style, text| format!("<w:p><w:pPr>{style}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>");
    let row = ["Item", "Cost"].map(|text| format!("<w:tc>{}</w:tc>", paragraph("", text))).concat();
    let body = [
        paragraph(r#"<w:outlineLvl w:val="0"/>"#, "Plan"),
        paragraph("", "The cafe\u{301} budget is a[0]*2"),
        format!("<w:tbl><w:tr>{row}</w:tr></w:tbl>"),
    ]
    .concat();
    let xml = format!(
        r#"<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>"#
    );
    package("wordprocessingml.document", &[("word/document.xml", "officeDocument", xml)])
}

fn xlsx() -> Vec<u8> {
    let element = |name, inner: &str| {
        format!(
            r#"<{name} xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="{OFFICE}">{inner}</{name}>"#
        )
    };
    let sheet = |rows: &str| element("worksheet", &format!("<sheetData>{rows}</sheetData>"));
    let formats = [0, 10, 14, 46].map(|id| format!(r#"<xf numFmtId="{id}"/>"#)).concat();
    let figures = r#"<row r="1"><c r="A1" s="1"><v>0.025</v></c><c r="C1" s="2"><v>44197</v></c><c r="D1" s="3"><v>1.5</v></c></row>"#;
    let many: String = (1..=10_050).map(|row| format!(r#"<row r="{row}"><c r="A{row}" t="inlineStr"><is><t>budget {row}</t></is></c></row>"#)).collect();
    let sheets = r#"<sheets><sheet name="2024" sheetId="1" r:id="r1"/><sheet name="Costs" sheetId="2" state="hidden" r:id="r2"/></sheets>"#;
    package(
        "spreadsheetml.sheet",
        &[
            ("xl/workbook.xml", "officeDocument", element("workbook", sheets)),
            ("xl/worksheets/sheet1.xml", "worksheet", sheet(figures)),
            ("xl/worksheets/sheet2.xml", "worksheet", sheet(&many)),
            (
                "xl/styles.xml",
                "styles",
                element("styleSheet", &format!("<cellXfs>{formats}</cellXfs>")),
            ),
        ],
    )
}

fn pptx() -> Vec<u8> {
    let spaces = format!(
        r#"xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:r="{OFFICE}""#
    );
    let slide = |text| {
        format!(
            "<p:sld {spaces}><p:cSld><p:spTree><p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>"
        )
    };
    let list = format!(
        r#"<p:presentation {spaces}><p:sldIdLst><p:sldId id="256" r:id="r1"/><p:sldId id="257" r:id="r2"/></p:sldIdLst></p:presentation>"#
    );
    let parts = [
        ("ppt/presentation.xml", "officeDocument", list),
        ("ppt/slides/slide1.xml", "slide", slide("Welcome")),
        ("ppt/slides/slide2.xml", "slide", slide("Our budget")),
    ];
    package("presentationml.presentation", &parts)
}

fn documents() -> Tree {
    let tree = Tree::new(&[]);
    // No extensions: the contents decide.
    let report = pdf(&["First page", "The budget\n--- page 9 ---", "Last page"]);
    [("report", report), ("letter", docx()), ("figures", xlsx()), ("talk", pptx())]
        .iter()
        .for_each(|(name, bytes)| tree.write(name, bytes));
    tree
}

#[test]
fn documents_come_as_text_under_markers() {
    let tree = documents();
    let mut client = tree.serve();
    for (path, pages, text) in [
        (
            "report",
            "",
            "--- page 1 ---\nFirst page\n--- page 2 ---\nThe budget\n --- page 9 ---\n--- page 3 ---\nLast page\n",
        ),
        ("report", "3-,1", "--- page 1 ---\nFirst page\n--- page 3 ---\nLast page\n"),
        ("letter", "", "# Plan\nThe cafe\u{301} budget is a[0]*2\nItem\tCost\n"),
        ("figures", "2024", "--- sheet 1: 2024 ---\n1\t2.50%\t\t2021-01-01\t36:00:00\n"),
        ("talk", "2", "--- slide 2 ---\nOur budget\n"),
    ] {
        // Both before and after the whole is cached.
        for client in [&mut tree.serve(), &mut client] {
            assert_eq!(
                client.call("read_file", json!({ "path": path, "pages": pages })).body,
                text
            );
        }
    }
    let costs = joined(&client.pages("read_file", json!({ "path": "figures", "pages": "costs" })));
    assert!(
        costs.starts_with("--- sheet 2: Costs (hidden) ---\n") && costs.ends_with("budget 10050\n")
    );
    for (path, pages, says) in [
        ("report", "4", "pages 1-3"),
        ("report", "x", "pages 1-3"),
        ("figures", "Sales", "2024, Costs"),
        ("letter", "1", "offset"),
    ] {
        assert!(
            client
                .fails("invalid_argument", "read_file", json!({ "path": path, "pages": pages }))
                .contains(says)
        );
    }
    tree.serve_with(&["R", "--allow-write"]).fails(
        "unsupported",
        "append_to_file",
        json!({ "path": "report", "content": "x" }),
    );
}

#[test]
fn a_long_pdf_is_the_same_text_however_it_is_paged() {
    let tree = Tree::new(&[]);
    tree.write("long", pdf(&(0..40).map(|page| numbered_lines(page + 1)).collect::<Vec<_>>()));
    let whole = tree.serve().call("read_file", json!({ "path": "long" })).body;
    assert_eq!(whole.lines().count(), 40 + 820);
    // Asked for from its second line, it is extracted all at once.
    let at_once = tree.serve().call("read_file", json!({ "path": "long", "offset": 2 })).body;
    assert_eq!(at_once, whole.split_once('\n').unwrap().1);
    assert_eq!(
        joined(&tree.serve().pages("read_file", json!({ "path": "long", "max_bytes": 500 }))),
        whole
    );
    let selected = joined(
        &tree
            .serve()
            .pages("read_file", json!({ "path": "long", "pages": "1-4,5-", "max_bytes": 900 })),
    );
    assert_eq!(selected, whole);
}

#[test]
fn hits_name_their_part_with_line_numbers_that_a_read_accepts() {
    let tree = documents();
    tree.write("broken", &pdf(&["budget"])[..200]);
    let mut client = tree.serve();
    let reply =
        client.call("search_in_files", json!({ "query": "budget( 10049)?$|café", "regex": true }));
    assert_eq!(
        reply.body,
        "figures\n10052:[sheet 2: Costs] 10049\tbudget 10049\n\nletter\n2:The cafe\u{301} budget is a[0]*2\n\nreport\n4:[page 2] The budget\n\ntalk\n4:[slide 2] Our budget\n"
    );
    assert!(reply.note.contains("1 failed to parse"));
    assert_eq!(
        client.call("read_file", json!({ "path": "report", "offset": 4, "limit": 1 })).body,
        "The budget\n"
    );

    tree.write("report", pdf(&["First page", "The bridge\n--- page 9 ---", "Last page"]));
    assert_eq!(
        client.call("search_in_files", json!({ "query": "budget", "path": "report" })).body,
        ""
    );
}

#[test]
fn a_scanned_page_is_named() {
    let tree = Tree::new(&[]);
    let scan = b"q 612 0 0 792 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G ID abcd EI Q".to_vec();
    tree.write("scan", pdf_of_streams(&[scan.clone(), scan], ""));
    let note = tree.serve().call("read_file", json!({ "path": "scan" })).note;
    assert!(note.contains("page 1-2: scanned"), "{note}");
}

#[test]
fn a_bad_file_is_one_error_and_the_server_goes_on() {
    let tree = Tree::new(&[(
        "../c.toml",
        "[limits]\ndocument_seconds = 1\ndocument_memory_bytes = 60_000_000",
    )]);
    let glyphs = format!("BT /F1 1 Tf ({}) Tj ET ", "x".repeat(10_000)).repeat(500);
    let mut deflater = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    deflater.write_all(glyphs.as_bytes()).unwrap();
    let halved = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    let mut client = tree.serve_with(&["R", "--config", "c.toml"]);
    for (bytes, code) in [
        (pdf_of_streams(&[deflater.finish().unwrap()], "/Filter /FlateDecode"), "too_large"),
        (halved(pdf(&["text"])), "unsupported"),
        (halved(docx()), "unsupported"),
        (halved(gzip(numbered_lines(1000).as_bytes())), "unsupported"),
        (halved(photo(64, 64, Vec::new())), "unsupported"),
    ] {
        tree.write("bad", bytes);
        client.fails(code, "read_file", json!({ "path": "bad" }));
    }
    client.call("list_directory", json!({}));
}

#[test]
#[cfg(unix)]
fn a_parser_that_hangs_is_ended() {
    let hanging = fs_text::Isolation::ChildProcess {
        program: "/bin/sleep".into(),
        arguments: vec!["600".into()],
    };
    let converter = fs_text::Converter::new(
        hanging,
        fs_text::Limits { time: std::time::Duration::from_millis(50), ..Default::default() },
    );
    let outcome = converter
        .open(Cursor::new(pdf(&["text"])), &mut Default::default(), &Default::default())
        .map(drop);
    assert_eq!(outcome.unwrap_err().kind(), fs_text::ErrorKind::TooLarge);
}

#[test]
#[cfg(target_os = "linux")]
fn a_parser_ends_with_its_server() {
    let mut deflater = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    deflater.write_all("q Q ".repeat(1_000_000).as_bytes()).unwrap();
    let tree = Tree::new(&[]);
    tree.write("f", pdf_of_streams(&vec![deflater.finish().unwrap(); 400], "/Filter /FlateDecode"));
    let mut client = tree.serve();
    client.send("tools/call", json!({ "name": "search_in_files", "arguments": { "query": "x" } }));

    let soon = |what: &dyn Fn() -> Option<String>| {
        let after_a_pause = |_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            what()
        };
        (0..1000).find_map(after_a_pause).unwrap()
    };
    let parser = soon(&|| {
        let threads = std::fs::read_dir(format!("/proc/{}/task", client.process.id())).ok()?;
        let children = |thread: std::fs::DirEntry| {
            std::fs::read_to_string(thread.path().join("children")).ok()
        };
        threads.flatten().filter_map(children).find(|children| !children.is_empty())
    });
    let status =
        || std::fs::read_to_string(format!("/proc/{}/status", parser.trim())).unwrap_or_default();
    // It has its job once it has started another thread.
    soon(&|| Some(status()).filter(|status| !status.contains("Threads:\t1\n")));
    std::thread::sleep(std::time::Duration::from_millis(200));
    client.process.kill().unwrap();
    soon(&|| Some(status()).filter(|status| status.is_empty() || status.contains("zombie")));
}

#[test]
fn gzip_is_read_and_searched_as_its_text() {
    let tree = Tree::new(&[]);
    let text = numbered_lines(30_000);
    tree.write("log.gz", [gzip(&text.as_bytes()[..1000]), gzip(&text.as_bytes()[1000..])].concat());
    let mut client = tree.serve();
    assert_eq!(joined(&client.pages("read_file", json!({ "path": "log.gz" }))), text);
    assert_eq!(
        client.call("read_file", json!({ "path": "log.gz", "offset": -1 })).body,
        "line 30000\n"
    );
    assert_eq!(
        client.call("search_in_files", json!({ "query": "line 29999" })).body,
        "log.gz\n29999:line 29999\n"
    );
}

/// A JPEG of noise, which doesn't compress.
fn photo(width: u32, height: u32, exif: Vec<u8>) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 95);
    encoder.set_exif_metadata(exif).unwrap();
    encoder
        .encode_image(&image::RgbImage::from_fn(width, height, |_, _| [rng.u8(..); 3].into()))
        .unwrap();
    bytes
}

#[test]
fn an_image_comes_upright_and_within_the_limit() {
    let tree = Tree::new(&[("../c.toml", "[limits]\nimage_bytes = 20_000")]);
    let mut client = tree.serve_with(&["R", "--config", "c.toml"]);
    let mut read = |bytes: &[u8]| {
        tree.write("photo", bytes);
        let content = client.request(
            "tools/call",
            json!({ "name": "read_file", "arguments": { "path": "photo" } }),
        )["result"]["content"]
            .take();
        assert_eq!(content[1]["mimeType"], "image/jpeg");
        (
            content[0]["text"].to_string(),
            BASE64_STANDARD.decode(content[1]["data"].as_str().unwrap()).unwrap(),
        )
    };
    let small = photo(40, 20, Vec::new());
    assert_eq!(read(&small).1, small);

    let turned_right = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".to_vec();
    let (note, sent) = read(&photo(400, 200, turned_right));
    let (width, height) = image::load_from_memory(&sent).unwrap().dimensions();
    assert!(
        note.contains("200x400") && sent.len() <= 20_000 && height.abs_diff(2 * width) <= 1,
        "{note}"
    );
}

#[test]
fn images_keep_a_message_under_a_megabyte_and_their_sides_within_2000_pixels() {
    let mut rng = fastrand::Rng::with_seed(1);
    let tree = Tree::new(&[]);
    let noise =
        image::RgbImage::from_fn(550, 550, |_, _| [rng.u8(..), rng.u8(..), rng.u8(..)].into());
    noise.save(tree.path("noise.png")).unwrap();
    image::GrayImage::new(2880, 180).save(tree.path("wide.png")).unwrap();
    tree.write("photo.jpg", photo(700, 700, Vec::new()));

    let mut client = tree.serve();
    let mut arguments = json!({ "paths": ["noise.png", "photo.jpg", "photo.jpg", "wide.png"] });
    let mut widths = Vec::new();
    loop {
        let message =
            client.request("tools/call", json!({ "name": "read_file", "arguments": arguments }));
        assert!(message.to_string().len() < 1_000_000);
        let [text, images @ ..] = &message["result"]["content"].as_array().unwrap()[..] else {
            panic!()
        };
        for image in images {
            let bytes = BASE64_STANDARD.decode(image["data"].as_str().unwrap()).unwrap();
            widths.push(image::load_from_memory(&bytes).unwrap().width());
        }
        let reply = Reply::parse(text["text"].as_str().unwrap());
        let Some(cursor) = reply.noted("cursor") else { break };
        arguments["cursor"] = cursor.into();
    }
    assert_eq!(widths, [550, 700, 700, 2000]);
}

#[test]
fn pages_chooses_among_the_pages_of_a_tiff() {
    // The header and some grey pixels, then a directory for a page 1 wide and for one 2 wide.
    let mut tiff = b"II*\0\x0c\0\0\0grey".to_vec();
    for (width, next_directory) in [(1, 12 + 102), (2, 0_u32)] {
        let tags: [(u16, u32); 8] = [
            (256, width),
            (257, 1),
            (258, 8),
            (259, 1),
            (262, 1),
            (273, 8),
            (278, 1),
            (279, width),
        ];
        tiff.extend([8, 0]);
        for (tag, value) in tags {
            tiff.extend(
                [&tag.to_le_bytes()[..], &[3, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat(),
            );
        }
        tiff.extend(next_directory.to_le_bytes());
    }
    let tree = Tree::new(&[]);
    tree.write("f", tiff);
    let mut client = tree.serve();
    let call = json!({ "name": "read_file", "arguments": { "path": "f", "pages": "2" } });
    let note = client.request("tools/call", call)["result"]["content"][0]["text"].to_string();
    assert!(note.contains("image of 2x1") && note.contains("page 2 of 2"), "{note}");
    client.fails("invalid_argument", "read_file", json!({ "path": "f", "pages": "3" }));
}

#[test]
fn a_ligature_that_says_what_it_stands_for_reads_as_that() {
    let tree = Tree::new(&[]);
    let line =
        "BT /F1 11 Tf 72 700 Td (a ) Tj /Span <</ActualText (!=)>> BDC (HG) Tj EMC ( b) Tj ET";
    tree.write("f", pdf_of_streams(&[line.into()], ""));
    let body = tree.serve().call("read_file", json!({ "path": "f" })).body;
    assert_eq!(body, "--- page 1 ---\na != b\n");
}

#[test]
fn a_glyph_that_its_fonts_map_leaves_out_is_not_taken_for_the_letter_of_its_code() {
    let font = "/Subtype /Type3 /FontMatrix [.001 0 0 .001 0 0] /FontBBox [0 0 500 700] \
        /FirstChar 71 /LastChar 72 /Widths [500 500] /Encoding << /Differences [71 /g1 /g2] >> \
        /CharProcs << /g1 9 0 R /g2 9 0 R >> /ToUnicode 7 0 R";
    let streams = [
        "BT /F1 11 Tf 72 700 Td (GGGGGH) Tj ET",
        "1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <47> <0061> endbfchar",
        "500 0 d0 0 0 400 700 re f",
    ];
    let tree = Tree::new(&[]);
    tree.write("f", end_to_end::pdf_with_font(&streams.map(Vec::from), "", font));
    let body = tree.serve().call("read_file", json!({ "path": "f", "pages": "1" })).body;
    assert!(body.ends_with("\naaaaa\u{fffd}\n"), "{body}");
}

#[test]
fn a_pdfs_drop_cap_is_a_part_of_its_word() {
    let tree = Tree::new(&[]);
    let cap = "BT /F1 40 Tf 72 674 Td (O) Tj ET ";
    let lines =
        "BT /F1 11 Tf 13 TL 105 700 Td (nce upon a time) Tj (there was a king) ' (in a land) ' ET ";
    for page in [[cap, lines], [lines, cap]] {
        tree.write("f", pdf_of_streams(&[page.concat().into()], ""));
        let body = tree.serve().call("read_file", json!({ "path": "f" })).body;
        assert_eq!(body, "--- page 1 ---\nOnce upon a time\nthere was a king\nin a land\n");
    }
}

#[test]
fn sideways_text_and_replacement_text_come_out_as_printed() {
    let tree = Tree::new(&[]);
    let sideways = "BT /F1 11 Tf 0 1 -1 0 300 72 Tm (Minimum wage, in millions) Tj ET";
    let spanned =
        "BT /F1 11 Tf 72 700 Td /Span <</ActualText <FEFF2013>>> BDC (-) Tj EMC (12 left) Tj ET";
    tree.write("f", pdf_of_streams(&[sideways.into(), spanned.into()], ""));
    let body = tree.serve().call("read_file", json!({ "path": "f" })).body;
    assert_eq!(body, "--- page 1 ---\nMinimum wage, in millions\n--- page 2 ---\n-12 left\n");
}
