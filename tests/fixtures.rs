//! Files that tests and benchmarks generate.

use std::io::Write;

/// A PDF with one page for each text, whose lines are set in Helvetica.
pub fn pdf(pages: &[impl AsRef<str>]) -> Vec<u8> {
    let lines =
        |page: &str| page.lines().map(|line| format!("({line}) Tj T* ")).collect::<String>();
    let streams: Vec<_> = pages
        .iter()
        .map(|page| format!("BT /F1 11 Tf 13 TL 72 760 Td {}ET", lines(page.as_ref())).into_bytes())
        .collect();
    pdf_of_streams(&streams, "")
}

/// A PDF with one page for each content stream. `keys` go into each stream's dictionary.
pub fn pdf_of_streams(streams: &[Vec<u8>], keys: &str) -> Vec<u8> {
    pdf_with_font(streams, keys, "/Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding")
}

/// Like [`pdf_of_streams`], with these keys in its one font. The streams are objects 5, 7, 9 and so on.
pub fn pdf_with_font(streams: &[Vec<u8>], keys: &str, font: &str) -> Vec<u8> {
    let kids: String = (0..streams.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        b"<< /Type /Catalog /Pages 2 0 R >>".to_vec(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", streams.len()).into(),
        format!("<< /Type /Font {font} >>").into(),
    ];
    for stream in streams {
        let page = "/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>";
        objects.push(format!("<< {page} /Contents {} 0 R >>", objects.len() + 2).into());
        objects.push(
            [
                format!("<< {keys} /Length {} >>\nstream\n", stream.len()).as_bytes(),
                stream,
                b"\nendstream",
            ]
            .concat(),
        );
    }
    let (mut file, mut table) = (b"%PDF-1.4\n".to_vec(), String::new());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let size = objects.len() + 1;
    let ending = format!(
        "xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n",
        file.len()
    );
    [file, ending.into()].concat()
}

/// `bytes`, compressed by gzip.
pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("memory can be written to")
}
