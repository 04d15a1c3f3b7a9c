//! PDFs read as what they print.

use end_to_end::pdf_of_streams;

use crate::harness::*;

fn at(x: u32, y: u32, text: &str) -> String {
    format!("BT /F1 10 Tf {x} {y} Td ({text}) Tj ET ")
}

fn reply_to(bytes: Vec<u8>) -> Reply {
    let tree = Tree::new(&[]);
    tree.write("f", bytes);
    tree.serve().call("read_file", json!({ "path": "f" }))
}

fn read(content: &str) -> String {
    reply_to(pdf_of_streams(&[content.into()], "")).body.replacen("--- page 1 ---\n", "", 1)
}

/// One page with `page_keys`, and no table of its objects, as a viewer would mend it.
fn by_hand(catalog_keys: &str, page_keys: &str, content: &str) -> Vec<u8> {
    let objects = [
        format!("<</Type/Catalog {catalog_keys}>>"),
        "<</Type/Pages/Kids[3 0 R]/Count 1>>".to_owned(),
        format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>{page_keys}>>"
        ),
        format!("<</Length {}>>\nstream\n{content}\nendstream", content.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[14/unnamed]>>>>"
            .to_owned(),
    ];
    let body: String = objects
        .iter()
        .zip(1..)
        .map(|(object, id)| format!("{id} 0 obj\n{object}\nendobj\n"))
        .collect();
    format!("%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF").into_bytes()
}

#[test]
fn an_empty_cell_keeps_its_tab_whatever_the_order_of_drawing() {
    let rows = [
        ["Date", "Out", "In", "Balance"],
        ["1 May", "80.00", "", "20.00"],
        ["2 May", "", "5.00", "25.00"],
    ];
    let mut cells = Vec::new();
    for (row, y) in rows.iter().zip([700, 686, 672]) {
        // The numbers stand to the right of their headings.
        let shift = if y == 700 { 0 } else { 22 };
        cells.extend(
            row.iter()
                .zip([50, 150 + shift, 250 + shift, 350 + shift])
                .map(|(text, x)| at(x, y, text)),
        );
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5 {
        assert_eq!(read(&cells.concat()), rows.map(|row| row.join("\t") + "\n").concat());
        rng.shuffle(&mut cells);
    }
}

#[test]
fn an_amount_in_the_first_row_is_not_taken_for_the_next_columns_heading() {
    let row = |y, x| at(50, y, "Item") + &at(x, y, "5.00") + &at(350, y, "9.00");
    let content = row(700, 150) + &row(686, 250) + &row(672, 250);
    assert_eq!(read(&content), format!("Item\t5.00\t\t9.00\n{}", "Item\t\t5.00\t9.00\n".repeat(2)));
}

#[test]
fn a_table_keeps_its_columns_past_a_long_cell_a_heading_and_the_end_of_its_page() {
    let row = |y, cells: [&str; 5]| {
        cells
            .iter()
            .zip([50, 110, 250, 320, 390])
            .map(|(text, x)| at(x, y, text))
            .collect::<String>()
    };
    let credit = |y| row(y, ["9 May", "Gift", "", "5.00", "25.00"]);
    let mut first = row(700, ["Date", "Details", "Out", "In", "Balance"])
        + &row(688, ["1 May", "Rent", "80.00", "", "20.00"]);
    for y in [676, 664, 652, 640] {
        first += &at(110, y, "REF 1");
    }
    first += &(credit(628)
        + &at(50, 616, "Payments that were made with the second card of this account")
        + &credit(604));
    let pages = [first.into_bytes(), (credit(700) + &credit(688)).into_bytes()];

    let tree = Tree::new(&[]);
    tree.write("f", pdf_of_streams(&pages, ""));
    for (pages, credits) in [("1", 2), ("2", 2), ("1-2", 4)] {
        let body = tree.serve().call("read_file", json!({ "path": "f", "pages": pages })).body;
        assert_eq!(body.matches("\n9 May\tGift\t\t5.00\t25.00").count(), credits, "{body}");
        assert!(!body.contains("\nREF"), "{body}");
    }
}

#[test]
fn a_ruled_cell_that_wraps_is_one_field() {
    let level = [712, 696, 668].map(|y| format!("45 {y} m 345 {y} l S "));
    let upright = [45, 145, 245, 345].map(|x| format!("{x} 712 m {x} 668 l S "));
    let text = [
        at(50, 700, "Item"),
        at(150, 700, "Out"),
        at(250, 700, "In"),
        at(50, 684, "Rent for"),
        at(50, 672, "March"),
        at(250, 678, "7"),
    ];
    assert_eq!(
        read(&(level.concat() + &upright.concat() + &text.concat())),
        "Item\tOut\tIn\nRent for March\t\t7\n"
    );
}

#[test]
fn a_ruled_column_keeps_its_place_on_a_page_where_it_is_empty() {
    let credit = |y| at(50, y, "Gift") + &at(250, y, "5.00") + &at(350, y, "25.00");
    for (levels, rows) in [
        (&[712, 696, 680][..], &[700, 684][..]),
        (&[712, 680], &[700, 684]),
        (&[712, 696], &[700]),
        (&[], &[700, 684]),
    ] {
        let bottom = rows[rows.len() - 1] - 4;
        let mut content: String = rows.iter().copied().map(credit).collect();
        content.extend(levels.iter().map(|y| format!("45 {y} m 445 {y} l S ")));
        content.extend([45, 145, 245, 345, 445].map(|x| format!("{x} 712 m {x} {bottom} l S ")));
        assert_eq!(read(&content), "Gift\t\t5.00\t25.00\n".repeat(rows.len()), "{levels:?}");
    }
}

#[test]
fn a_scans_text_layer_may_draw_a_word_in_two_strings() {
    let layer =
        "BT 3 Tr /F1 10 Tf 50 700 Td (Counci) Tj (l) Tj ( o) Tj (f) Tj ( Ship) Tj (s) Tj ET";
    assert_eq!(read(layer), "Council of Ships\n");
}

#[test]
fn a_short_page_of_text_is_not_called_scanned_and_a_page_that_is_a_picture_is() {
    let picture =
        |size| format!("q {size} 0 0 {size} 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q ");
    let note = |content: String| reply_to(pdf_of_streams(&[content.into()], "")).note;
    assert!(!note(picture(40) + &at(50, 700, "Contents")).contains("scanned"));
    assert!(note(picture(600) + &at(50, 700, "7")).contains("scanned"));
}

#[test]
fn every_form_on_a_page_is_read() {
    let mut names = String::new();
    let mut content = String::new();
    let mut forms = String::new();
    for cell in 0..600 {
        let id = 6 + cell;
        let text = at(20 + 55 * (cell % 10), 770 - 12 * (cell / 10), &format!("cell{cell}"));
        let keys = "/Subtype/Form/BBox[0 0 612 792]/Resources<</Font<</F1 5 0 R>>>>";
        forms += &format!(
            "{id} 0 obj\n<<{keys}/Length {}>>\nstream\n{text}\nendstream\nendobj\n",
            text.len()
        );
        names += &format!("/X{cell} {id} 0 R");
        content += &format!("/X{cell} Do ");
    }
    let file = String::from_utf8(by_hand("/Pages 2 0 R", "", &content)).unwrap();
    let file = file.replacen("/Resources<<", &format!("/Resources<</XObject<<{names}>>"), 1);
    let reply = reply_to(file.replace("trailer", &format!("{forms}trailer")).into_bytes());
    assert_eq!(reply.body.matches("cell").count(), 600);
}

#[test]
fn columns_under_a_title_come_one_after_another() {
    let title = "A title that is wide enough to span all three of the narrow columns below it";
    let mut content = at(50, 720, title);
    let mut expected = format!("{title}\n");
    for (column, x) in [("first", 50), ("second", 180), ("third", 310)] {
        for line in 0..6 {
            let text = format!("the {column} one goes on {line}");
            content += &at(x, 700 - 12 * line, &text);
            expected += &format!("{text}\n");
        }
    }
    assert_eq!(read(&content), expected);
}

#[test]
fn runs_that_overlap_are_never_mixed() {
    assert_eq!(
        read(&(at(50, 700, "bills 141, 144, 146") + &at(100, 700, "26406576"))),
        "bills 141, 144, 146\t26406576\n"
    );
    assert_eq!(read(&(at(50, 700, "1234567") + &at(67, 700, "4000"))), "1234567\t4000\n");
    let hidden = [at(50, 700, "position"), at(80, 700, "is"), at(85, 700, "that")].concat();
    assert_eq!(read(&format!("3 Tr {hidden}")), "position is that\n");
}

#[test]
fn raised_and_struck_characters_are_marked() {
    assert_eq!(
        read("BT /F1 10 Tf 50 700 Td (10) Tj /F1 7 Tf 4 Ts (6) Tj /F1 10 Tf 0 Ts ( cells) Tj ET"),
        "10^6 cells\n"
    );
    assert_eq!(
        read("BT /F1 7 Tf 50 700 Td 4 Ts (1) Tj /F1 10 Tf 0 Ts (5,000 tons) Tj ET"),
        "^(1)5,000 tons\n"
    );
    let lowered = "/F1 8 Tf -5 Ts (2) Tj /F1 10 Tf 0 Ts";
    assert_eq!(
        read(&format!("BT /F1 10 Tf 50 700 Td (H) Tj {lowered} (O, log) Tj {lowered} (8) Tj ET")),
        "H2O, log_(2)8\n"
    );
    let late_power = "BT /F1 7 Tf 61.2 704 Td (6) Tj ET";
    assert_eq!(
        read(&(at(50, 700, "10") + &at(68, 700, "cells") + &at(50, 688, "x") + late_power)),
        "10^6 cells\nx\n"
    );
    assert_eq!(read(&(at(50, 700, "6030 days") + "50 703 m 61 703 l S")), "~~60~~30 days\n");
}

#[test]
fn fields_comments_and_attachments_are_given() {
    let button = "<</Subtype/Widget/Parent<</T(delivery)/V/express>>>>";
    let annotations = format!(
        "/Annots[<</Subtype/Widget/T(city)/V(Z\\374rich \\240)>> {button} {button} <</Subtype/Text/Contents<FEFF004F004B>>>]"
    );
    let files =
        "/Pages 2 0 R/Names<</EmbeddedFiles<</Names[(a)<</F(terms.txt)/EF<</F 4 0 R>>>>]>>>>";
    let reply = reply_to(by_hand(files, &annotations, ""));
    assert_eq!(
        reply.body,
        "--- page 1 ---\n[field city] Zürich €\n[field delivery] express\n[comment] OK\n"
    );
    assert!(reply.note.contains(r#"not read: 1 attachment ("f/terms.txt")"#), "{reply:?}");
}

#[test]
fn pages_are_found_without_a_table_of_objects_and_ligatures_without_a_map() {
    let reply = reply_to(by_hand("/Pages 2 0 R", "", &at(50, 700, "di\\016culties")));
    assert_eq!(reply.body, "--- page 1 ---\ndifficulties\n");
}

#[test]
fn pages_are_found_although_the_table_of_objects_is_numbered_from_one() {
    let file = String::from_utf8(end_to_end::pdf(&["text"])).unwrap();
    let file = file.replace("\nxref\n0 ", "\nxref\n1 ");
    assert!(file.contains("xref\n1 6\n0000000000 65535 f"));
    assert_eq!(reply_to(file.into_bytes()).body, "--- page 1 ---\ntext\n");
}

#[test]
fn a_font_that_the_file_lacks_puts_no_spaces_in_words() {
    let widths: String =
        (97..123).map(|code| if code % 2 == 0 { "300 " } else { "700 " }).collect();
    let font = format!(
        "/TrueType/BaseFont/Missing/FirstChar 97/LastChar 122/Widths[{widths}]/FontDescriptor<</Flags 32>>"
    );
    let file = String::from_utf8(by_hand("/Pages 2 0 R", "", &at(50, 700, "handbook"))).unwrap();
    let file = file
        .replace("/Type1/BaseFont/Helvetica", &font)
        .replace("<</Differences[14/unnamed]>>", "/WinAnsiEncoding");
    assert_eq!(reply_to(file.into_bytes()).body, "--- page 1 ---\nhandbook\n");
}

#[test]
fn a_phrase_is_found_across_lines_and_hyphens_at_the_line_where_it_starts() {
    let tree = Tree::new(&[]);
    tree.write("f", end_to_end::pdf(&["Give written\nnotice of any reim-\nbursement"]));
    let reply = tree
        .serve()
        .call("search_in_files", json!({ "query": "written notice of any reimbursement" }));
    assert_eq!(reply.body, "f\n2:[page 1] Give written\n");

    tree.write("f", end_to_end::pdf(&["\\225 a plan,\n\\225 a method"]));
    let reply = tree.serve().call("search_in_files", json!({ "query": "plan, a method" }));
    assert_eq!(reply.body, "f\n2:[page 1] • a plan,\n");
}

#[test]
fn a_phrase_is_found_down_its_column_and_past_a_notes_number() {
    let rows = [["Pay to", "Northern"], ["Harbour", "Water Board"], ["Trust", "450"]];
    let mut content =
        "BT /F1 10 Tf 50 600 Td (due) Tj /F1 7 Tf 4 Ts (2) Tj /F1 10 Tf 0 Ts ( today) Tj ET "
            .to_owned();
    for (row, y) in rows.iter().zip([700, 688, 676]) {
        content += &(at(50, y, row[0]) + &at(250, y, row[1]));
    }
    let tree = Tree::new(&[]);
    tree.write("f", pdf_of_streams(&[content.into()], ""));
    let mut client = tree.serve();
    let mut hits = |query| client.call("search_in_files", json!({ "query": query })).body;
    for query in ["Northern Water Board", "Pay to Harbour Trust"] {
        assert_eq!(hits(query), "f\n2:[page 1] Pay to\tNorthern\n", "{query}");
    }
    assert!(hits("due today").contains("due^2 today"));
    assert_eq!(["Pay to Water", "Water Board 450", "Harbour Trust"].map(hits), ["", "", ""]);
}

#[test]
fn the_outline_is_the_bookmarks_or_else_the_lines_in_large_type() {
    let large = |y, text| at(72, y, text).replace("/F1 10", "/F1 15");
    let prose = "Some ordinary words that fill the page.";
    let page = [
        large(700, "1 Scope"),
        at(72, 670, prose),
        large(640, "2 Terms of use"),
        at(72, 610, prose),
    ]
    .concat();
    let second = "<</Title(Terms of use)/A<</S/GoTo/D(named)>>>>";
    let bookmarks = format!(
        "/Pages 2 0 R/Outlines<</First<</Title(All)/Dest[3 0 R/Fit]/First{second}>>>>/Names<</Dests<</Names[(named)[3 0 R/Fit]]>>>>"
    );
    for (catalog, expected) in [
        ("/Pages 2 0 R", "2-3 1 Scope [page 1]\n4-5 2 Terms of use [page 1]\n"),
        (&bookmarks, "2-5 All [page 1]\n  4-5 Terms of use [page 1]\n"),
    ] {
        let tree = Tree::new(&[]);
        tree.write("f", by_hand(catalog, "", &page));
        let mut client = tree.serve();
        assert_eq!(client.call("get_outline", json!({ "path": "f" })).body, expected);
        let terms = client.call("read_file", json!({ "path": "f", "section": "terms of use" }));
        assert!(terms.body.starts_with("2 Terms of use\n"), "{terms:?}");
    }
}

#[test]
fn a_locked_pdf_says_so_even_if_its_table_of_objects_is_wrong() {
    let key = "00".repeat(32);
    let lock = format!(
        "/Root 1 0 R /ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    );
    let locked =
        String::from_utf8(end_to_end::pdf(&["text"])).unwrap().replace("/Root 1 0 R", &lock);
    let tree = Tree::new(&[("a.pdf", &locked), ("b.pdf", &locked.replace(" n \n", " n\n"))]);
    for path in ["a.pdf", "b.pdf"] {
        let error = tree.serve().try_call("read_file", json!({ "path": path })).unwrap_err();
        assert!(error.contains("password"), "{error}");
    }
}
