//! A PDF's pages as pictures, and the pictures in other documents.

use base64::prelude::{BASE64_STANDARD, Engine};
use end_to_end::{pdf, pdf_of_streams, pdf_with_font};
use image::{GenericImageView, RgbImage};

use crate::harness::*;

/// A page that is one picture of this grey.
fn scan(grey: u8) -> Vec<u8> {
    [&b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID "[..], &[grey], b" EI Q"].concat()
}

/// Each reply and its pictures, by cursor to the end.
fn replies(bytes: Vec<u8>, mut arguments: Value) -> Vec<(Reply, Vec<RgbImage>)> {
    let tree = Tree::new(&[]);
    tree.write("f", bytes);
    let mut client = tree.serve();
    arguments["path"] = "f".into();
    let mut replies = Vec::new();
    loop {
        let response =
            client.request("tools/call", json!({ "name": "read_file", "arguments": arguments }));
        assert!(response.to_string().len() < 1_000_000);
        let (text, images) =
            response["result"]["content"].as_array().unwrap().split_first().unwrap();
        let decoded = |image: &Value| {
            image::load_from_memory(
                &BASE64_STANDARD.decode(image["data"].as_str().unwrap()).unwrap(),
            )
            .unwrap()
            .to_rgb8()
        };
        let reply = Reply::parse(text["text"].as_str().unwrap());
        arguments["cursor"] = reply.noted("cursor").into();
        replies.push((reply, images.iter().map(decoded).collect()));
        if arguments["cursor"].is_null() {
            return replies;
        }
    }
}

fn greys(replies: &[(Reply, Vec<RgbImage>)]) -> Vec<Vec<u8>> {
    let grey = |picture: &RgbImage| picture.get_pixel(600, 700)[0];
    replies.iter().map(|(_, pictures)| pictures.iter().map(grey).collect()).collect()
}

#[test]
fn the_pages_asked_for_come_a_few_to_a_reply() {
    let scans = Vec::from_iter((1..=7).map(|page| scan(10 * page)));
    let all = replies(pdf_of_streams(&scans, ""), json!({ "view": "image", "pages": "1,3-6" }));
    assert_eq!(greys(&all), [vec![10, 30, 40], vec![50, 60]]);
    assert!(all[0].0.note.contains("page 1,3-4 of 7 as 3 pictures"), "{:?}", all[0].0);
}

#[test]
fn chinese_without_its_font_is_drawn_with_the_systems_or_said_to_be_missing() {
    let font = "/Subtype /Type0 /BaseFont /SimHei /Encoding /GBK-EUC-H /DescendantFonts [<< \
        /Subtype /CIDFontType2 /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>]";
    let page = b"BT /F1 90 Tf 72 600 Td <D6D0CEC4> Tj ET".to_vec();
    let [(reply, pictures)] =
        &replies(pdf_with_font(&[page], "", font), json!({ "view": "image" }))[..]
    else {
        panic!("one page takes one reply");
    };
    let is_drawn = pictures[0].pixels().any(|pixel| pixel[0] < 128);
    assert_ne!(is_drawn, reply.note.contains("lacks its font"), "{reply:?}");
    let is_installed = std::path::Path::new("/usr/share/fonts/truetype/wqy").exists();
    assert!(is_drawn || !is_installed || cfg!(windows));
}

#[test]
fn a_page_is_drawn_upright_and_in_colour() {
    let all = replies(
        pdf_of_streams(&[b"1 0 0 rg 0 692 100 100 re f".to_vec()], ""),
        json!({ "view": "image" }),
    );
    let page = &all[0].1[0];
    assert_eq!(GenericImageView::dimensions(page), (1211, 1568));
    assert_eq!((page.get_pixel(9, 9).0, page.get_pixel(9, 1500).0), ([255, 0, 0], [255; 3]));
}

#[test]
fn each_scanned_page_comes_as_a_picture_unasked_with_the_text_around_it() {
    let text = b"BT /F1 11 Tf 72 700 Td (Cover letter) Tj ET".to_vec();
    let file = pdf_of_streams(&[text.clone(), scan(10), scan(20), scan(30), text, scan(40)], "");
    let all = replies(file.clone(), json!({}));
    assert_eq!(greys(&all), [vec![10, 20, 30], vec![40]]);
    assert!(all[0].0.body.ends_with("--- page 5 ---\nCover letter\n"), "{:?}", all[0].0);
    assert_eq!(greys(&replies(file, json!({ "view": "text" }))), [Vec::<u8>::new()]);
}

#[test]
fn a_chart_says_that_it_can_be_seen_and_a_ruled_table_does_not() {
    let title = "BT /F1 11 Tf 72 750 Td (Sales) Tj ET ";
    let bars: String =
        (0..6).map(|bar| format!("{} 200 40 {} re f ", 80 + 70 * bar, 150 + 50 * bar)).collect();
    let grid: String = (0..20).map(|row| format!("72 {} 450 20 re S ", 200 + 20 * row)).collect();
    let note = |content: &str| {
        replies(pdf_of_streams(&[format!("{title}{content}").into()], ""), json!({}))
            .remove(0)
            .0
            .note
    };
    assert!(note(&bars).contains("page 1: mostly a figure; set view=image"));
    assert!(!note(&grid).contains("figure"));
}

#[test]
fn only_a_pdf_or_an_image_has_pictures_to_give() {
    let tree = Tree::new(&[("a.txt", "text")]);
    tree.write("a.pdf", pdf(&["text"]));
    let mut client = tree.serve();
    client.fails("unsupported", "read_file", json!({ "path": "a.txt", "view": "image" }));
    client.fails(
        "invalid_argument",
        "read_file",
        json!({ "path": "a.pdf", "view": "image", "pages": "2" }),
    );
}

#[test]
fn a_picture_in_an_office_file_is_a_member() {
    let body = "<document><body><p><r><pict><imagedata/></pict></r></p></body></document>";
    let parts = [
        ("word/document.xml", "", body.to_owned()),
        ("word/media/image1.png", "image", "picture".to_owned()),
    ];
    let tree = Tree::new(&[]);
    tree.write("a.docx", crate::documents::package("", &parts));
    let mut client = tree.serve();
    assert!(client.read("a.docx").note.contains("list_directory on this file names the pictures"));
    assert_eq!(client.read("a.docx/word/media/image1.png").body, "picture");
}
