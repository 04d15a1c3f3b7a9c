//! Office files from before 2007, built record by record as Microsoft's specifications describe them.

use std::io::{Cursor, Write};

use crate::harness::*;

fn stored(streams: &[(&str, Vec<u8>)]) -> Tree {
    let mut container =
        cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    for (name, bytes) in streams {
        container.create_stream(name).unwrap().write_all(bytes).unwrap();
    }
    let tree = Tree::new(&[]);
    tree.write("f", container.into_inner().into_inner());
    tree
}

fn read(streams: &[(&str, Vec<u8>)]) -> Reply {
    stored(streams).serve().call("read_file", json!({ "path": "f" }))
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn longs(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|value| (*value as u32).to_le_bytes()).collect()
}

fn wide(text: &str) -> Vec<u8> {
    words(&text.encode_utf16().collect::<Vec<_>>())
}

fn put(bytes: &mut [u8], at: usize, value: &[u8]) {
    bytes[at..at + value.len()].copy_from_slice(value);
}

/// Where a Word file's main stream has its text.
const TEXT_START: usize = 1024;

/// The streams of a Word file with one page of properties, which the table of the number `kind` points to.
fn word_file(
    text: &str,
    kind: usize,
    page: [u8; 512],
    others: &[(usize, Vec<u8>)],
) -> Vec<(&'static str, Vec<u8>)> {
    const PROPERTIES_PAGE: usize = 3;
    let text = wide(text);
    let mut main = vec![0; 4 * 512];
    put(&mut main, 0, &words(&[0xa5ec]));
    put(&mut main, 0x4c, &longs(&[text.len() / 2]));
    put(&mut main, TEXT_START, &text);
    put(&mut main, PROPERTIES_PAGE * 512, &page);

    let pages = longs(&[TEXT_START, TEXT_START + text.len(), PROPERTIES_PAGE]);
    let pieces =
        [vec![2], longs(&[16, 0, text.len() / 2]), vec![0; 2], longs(&[TEXT_START]), vec![0; 2]];
    let mut tables = Vec::new();
    for (number, table) in [(kind, pages), (33, pieces.concat())].iter().chain(others) {
        put(&mut main, 0x9a + 8 * number, &longs(&[tables.len(), table.len()]));
        tables.extend(table);
    }
    vec![("WordDocument", main), ("0Table", tables)]
}

#[test]
fn a_word_list_has_its_printed_labels_and_resumes_after_a_paragraph() {
    // Where each paragraph starts, and where its properties are: the first and last are in list 1.
    let mut page = [0; 512];
    put(&mut page, 0, &longs(&[0, 4, 8, 12].map(|offset| TEXT_START + offset)));
    page[16] = 100;
    page[16 + 2 * 13] = 100;
    put(&mut page, 200, &[vec![0, 3], words(&[0, 0x460b, 1])].concat());
    page[511] = 3;

    let mut definition = vec![0; 28];
    definition[0] = 7;
    definition[26] = 1;
    // It starts at 6, in lower-case Roman numerals.
    let mut level = vec![0; 28];
    level[0] = 6;
    level[4] = 2;
    let lists = [words(&[1]), definition, level, words(&[3]), wide("(\0)")];
    let tables = [(73, lists.concat()), (74, longs(&[1, 7, 0, 0, 0, 0]))];
    assert_eq!(read(&word_file("a\rb\rc\r", 13, page, &tables)).body, "(vi) a\nb\n(vii) c\n");
}

#[test]
fn a_word_form_shows_its_tick_or_its_choice() {
    // The second character stands for the settings at the start of the data stream.
    let mut page = [0; 512];
    put(&mut page, 0, &longs(&[TEXT_START + 2, TEXT_START + 4]));
    page[8] = 100;
    put(&mut page, 200, &[vec![9, 0x06, 0x08, 1], words(&[0x6a03, 0, 0])].concat());
    page[511] = 1;

    let list = [words(&[0xffff, 2, 0, 2]), wide("No"), words(&[3]), wide("Yes")].concat();
    // A choice of 25 means the default, which is 1.
    for (kind, choice, shown) in [(1, 0, "☐\n"), (1, 25, "☒\n"), (2, 0, "No\n"), (2, 1, "Yes\n")]
    {
        let settings = words(&[0xffff, 0xffff, kind | choice << 2, 0, 0, 0, 0, 1]);
        let mut streams = word_file("\u{13}\u{1}\u{15}\r", 12, page, &[]);
        streams.push(("Data", [vec![0; 68], settings, vec![0; 5 * 4], list.clone()].concat()));
        assert_eq!(read(&streams).body, shown);
    }
}

#[test]
fn an_excel_sheet_gives_struck_times_hidden_rows_and_text_boxes() {
    let record = |kind: u16, data: Vec<u8>| [words(&[kind, data.len() as u16]), data].concat();
    let begin = |part| record(0x0809, words(&[0x0600, part, 0, 0, 0, 0, 0, 0]));
    let end = record(0x000a, Vec::new());
    let globals = |sheet_start| {
        let time_style = record(0x00e0, words(&[0, 21, 0, 0, 0, 0, 0, 0, 0, 0]));
        let sheet = record(0x0085, [longs(&[sheet_start]), b"\0\0\x01\0S".to_vec()].concat());
        let struck_font = record(0x0031, words(&[200, 0x08, 0, 400, 0, 0, 0, 0]));
        [begin(0x05), struck_font, time_style, sheet, end.clone()].concat()
    };
    let one_second = (1.0_f64 / 86_400.0).to_le_bytes().to_vec();
    let sheet = [
        begin(0x10),
        record(0x0208, words(&[1, 0, 1, 255, 0, 0, 0x20, 0])),
        record(0x0203, [words(&[1, 0, 0]), one_second].concat()),
        record(0x005d, words(&[0x15, 18, 6, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0])),
        record(0x01b6, words(&[0, 0, 0, 0, 0, 5, 0, 0, 0])),
        record(0x003c, b"\0Draft".to_vec()),
        end.clone(),
    ];
    let workbook = [globals(globals(0).len()), sheet.concat()].concat();
    assert_eq!(
        read(&[("Workbook", workbook)]).body,
        "--- sheet 1: S ---\n2\t~~00:00:01~~\t[hidden row]\n[text box] Draft\n"
    );
}

#[test]
fn a_powerpoint_deck_gives_its_comments() {
    const CONTAINER: u16 = 0x0f;
    let record = |version_and_instance: u16, kind: u16, data: Vec<u8>| {
        [words(&[version_and_instance, kind]), longs(&[data.len()]), data].concat()
    };
    let comment = [record(0x00, 4026, wide("Reviewer")), record(0x10, 4026, wide("Why?"))];
    let slide = [
        record(0, 3999, longs(&[1])),
        record(0, 4000, wide("Sales")),
        record(CONTAINER, 12_000, comment.concat()),
    ];
    let body = read(&[("PowerPoint Document", record(CONTAINER, 1006, slide.concat()))]).body;
    assert!(body.starts_with("--- slide 1 ---\n") && body.contains("Sales\n"), "{body}");
    assert!(body.ends_with("[comment by Reviewer, on one of the slides] Why?\n"), "{body}");
}

#[test]
fn word_6_is_read_in_the_encoding_that_its_text_is_in() {
    let words = "Компания предлагает со склада в Москве следующий ассортимент";
    let text = fs_text::encoding_for_label("windows-1251").unwrap().encode(words).0;
    let mut main = vec![0; 0x300];
    put(&mut main, 0, &self::words(&[0xa5dc, 101]));
    put(&mut main, 0x18, &longs(&[0x300, 0x300 + text.len()]));
    put(&mut main, 0x34, &longs(&[text.len()]));
    main.extend(&*text);
    assert_eq!(read(&[("WordDocument", main)]).body, format!("{words}\n"));
}

#[test]
fn a_powerpoint_95_deck_is_refused_rather_than_called_empty() {
    let streams = ["PersistentStorage Directory", "PowerPoint Document"];
    let tree = stored(&streams.map(|name| (name, vec![0; 64])));
    let error = tree.serve().fails("unsupported", "read_file", json!({ "path": "f" }));
    assert!(error.contains("PowerPoint 95"), "{error}");
}
