//! Messages and mailboxes.

use std::io::{Cursor, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use end_to_end::pdf;

use crate::harness::*;

fn message(subject: &str, body: &str, attachments: &[(&str, &str, &[u8])]) -> String {
    let mut text = format!(
        "From: =?utf-8?q?B=C3=BCro?= <office@example.org>\nTo: team@example.org\nDate: Tue, 5 Mar 2024 09:30:00 +0100\nSubject: {subject}\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n{body}\n"
    );
    for (name, kind, bytes) in attachments {
        let encoded = BASE64_STANDARD.encode(bytes);
        text += &format!(
            "--B\nContent-Type: {kind}\nContent-Disposition: attachment; filename=\"{name}\"\nContent-Transfer-Encoding: base64\n\n{encoded}\n"
        );
    }
    text + "--B--\n"
}

const HEADERS: &str =
    "From: Büro <office@example.org>\nTo: team@example.org\nDate: 2024-03-05T09:30:00+01:00\n";

#[test]
fn a_message_is_its_decoded_headers_and_body_however_its_lines_end() {
    let body = "Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nGr=FC=DFe, and a soft=\nly broken line";
    let text = message("=?gb2312?b?t6LGsQ==?=", body, &[]);
    let tree = Tree::new(&[("a.eml", &text), ("cur/17!2,S", &text.replace('\n', "\r\n"))]);
    let mut client = tree.serve();
    for path in ["a.eml", "cur/17!2,S"] {
        assert_eq!(
            client.read(path).body,
            format!("{HEADERS}Subject: 发票\n\nGrüße, and a softly broken line\n")
        );
    }
    assert_eq!(client.call("read_file", json!({ "path": "a.eml", "view": "source" })).body, text);
}

#[test]
fn a_body_is_read_once_unless_its_two_forms_say_different_things() {
    let html = "<p>The invoice is overdue by thirty days.<table><tr><td>a<td><td>9</table>";
    let shown = "The invoice is overdue by thirty days.\na\t\t9\n";
    let both = format!("{shown}\n[only in the plain-text version]\nAll is paid\n");
    let same = "The invoice is overdue by thirty days. a 9";
    for (plain, text) in [("", shown), ("All is paid", &both), (same, shown)] {
        let body = format!(
            "Content-Type: multipart/alternative; boundary=C\n\n--C\n\n{plain}\n--C\nContent-Type: text/html\n\n{html}\n--C--"
        );
        let tree = Tree::new(&[("a.eml", &message("x", &body, &[]))]);
        let read = tree.serve().read("a.eml").body;
        assert_eq!(read.split_once("\n\n").unwrap().1, text);
    }
}

#[test]
fn a_message_tells_who_said_what_to_whom() {
    let text = "From: jo@a.example\nSender: list@a.example\nTo: Board: x@a.example;, y@a.example\nSubject: s\nContent-Type: text/html\n\nNo.<blockquote>Agreed?<blockquote>500</blockquote></blockquote>";
    assert_eq!(
        Tree::new(&[("a.eml", text)]).serve().read("a.eml").body,
        "From: jo@a.example\nSender: list@a.example\nTo: Board: x@a.example;, y@a.example\nSubject: s\n\nNo.\n> Agreed?\n> > 500\n"
    );
}

#[test]
fn attachments_are_members_that_every_search_takes_in() {
    let files: [(_, _, &[u8]); 3] = [
        ("invoice.pdf", "application/pdf", &pdf(&["amount overdue"])),
        ("list.csv", "text/csv", b"K\xf6ln"),
        ("list.csv", "text/csv", b"second"),
    ];
    let tree = Tree::new(&[("a.eml", &message("x", "\nbody", &files))]);
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    assert!(
        client.read("a.eml").note.contains(
            r#"3 attachments ("a.eml/invoice.pdf", "a.eml/list.csv", "a.eml/2/list.csv")"#
        )
    );
    for glob in ["*", "*.pdf", "*.eml"] {
        let found = client.call("search_in_files", json!({ "query": "overdue", "glob": glob }));
        assert_eq!(found.body, "a.eml/invoice.pdf\n2:[page 1] amount overdue\n");
    }
    assert!(
        client
            .call("find_relevant", json!({ "query": "overdue amounts" }))
            .body
            .starts_with("a.eml/invoice.pdf\n")
    );
    client.call("copy_file", json!({ "source": "a.eml/list.csv", "destination": "list.csv" }));
    assert_eq!(std::fs::read(tree.path("list.csv")).unwrap(), b"K\xf6ln");
}

#[test]
fn an_attached_message_that_is_cut_short_hides_no_later_attachment() {
    let cut = "\nx\n--B\nContent-Type: message/rfc822\n\nSubject: inner\nContent-Type: multipart/mixed; boundary=C\n";
    let tree = Tree::new(&[("a.eml", &message("x", cut, &[("b.txt", "text/plain", b"later")]))]);
    let mut client = tree.serve();
    assert!(client.read("a.eml").note.contains("2 attachments"));
    assert_eq!(client.read("a.eml/attachment-1.eml").body, "Subject: inner\n");
    assert_eq!(client.read("a.eml/b.txt").body, "later");
}

#[test]
fn a_picture_amid_the_body_is_an_attachment() {
    let body = "\nbefore\n--B\nContent-Type: image/gif\n\nGIF89a\n--B\n\nafter";
    let read = Tree::new(&[("a.eml", &message("x", body, &[]))]).serve().read("a.eml");
    assert!(read.body.ends_with("\n\nbefore\nafter\n"), "{}", read.body);
    assert!(read.note.contains("a.eml/attachment-1.gif"), "{}", read.note);
}

#[test]
fn no_text_of_an_oddly_built_message_is_lost() {
    let bodies = [
        "Content-Type: multipart/alternative; boundary=C\n\n--C\n\nHi\n--C\nContent-Type: multipart/mixed; boundary=D\n\n--D\nContent-Type: text/html\n\nHi\n--D\n\nGrüße\n--D--\n--C--",
        "Content-Type: text/plain; charset=us-ascii\n\nGrüße",
        "Grüße",
        "Content-Type: text/plain\nDear all: Grüße\n\nand more",
        "Content-Type: multipart/mixed; boundary=C\n\nGrüße\n--C--",
    ];
    for body in bodies {
        let tree = Tree::new(&[("a.eml", &message("x", body, &[]))]);
        let found = tree.serve().call("search_in_files", json!({ "query": "Grüße" }));
        assert_eq!(found.body.matches("Grüße").count(), 1, "{body}");
    }
}

#[test]
fn a_message_past_a_limit_says_that_it_is_not_read_whole() {
    let parts = |count| "\npart\n--B\n".repeat(count) + "\nlast";
    let nested = |depth| {
        let open =
            |level| format!("Content-Type: multipart/mixed; boundary=n{level}\n\n--n{level}\n");
        (0..depth).map(open).collect::<String>() + "\nlast"
    };
    for (body, is_whole) in
        [(parts(9_000), true), (parts(11_000), false), (nested(60), true), (nested(70), false)]
    {
        let tree = Tree::new(&[("a.eml", &message("x", &body, &[]))]);
        let text = joined(&tree.serve().pages("read_file", json!({ "path": "a.eml" })));
        assert_eq!(text.contains("[not read whole"), !is_whole);
        assert_eq!(text.ends_with("last\n"), is_whole);
    }
}

#[test]
fn a_denied_attachment_closes_its_messages_source_under_any_name() {
    let text = message("x", "\nbody", &[(".env", "text/plain", b"TOKEN=hush")]);
    let mailbox = format!(
        "From a Tue Mar  5 09:30:00 2024\nSubject: first\n\nx\n\nFrom b Tue Mar  5 09:30:00 2024\n{text}"
    );
    let encoded = BASE64_STANDARD.encode("TOKEN=hush");
    let tree = Tree::new(&[
        ("a.eml", &text),
        ("a.txt", &text.replace("attachment;", "inline;")),
        ("b.txt", &mailbox),
    ]);
    let mut client = tree.serve_with(&["R", "--allow-write"]);
    for path in ["a.eml", "a.txt", "b.txt"] {
        let reply = client.read(path);
        assert!(
            !format!("{reply:?}").contains(".env")
                && !reply.body.contains(&encoded)
                && !reply.body.contains("hush"),
            "{reply:?}"
        );
        client.fails("denied", "read_file", json!({ "path": path, "view": "source" }));
        let edits = json!([{ "old_text": "--B--", "new_text": "" }]);
        client.fails(
            "denied",
            "edit_file",
            json!({ "path": path, "edits": edits, "dry_run": true }),
        );
    }
    client.fails("denied", "read_file", json!({ "path": "a.eml/.env" }));
    assert_eq!(
        client.call("search_in_files", json!({ "query": "hush", "show_hidden": true })).body,
        ""
    );
    let probe = json!({ "query": &encoded[..4], "replacement": "", "path": ".", "dry_run": true });
    assert!(client.call("replace_in_files", probe).note.contains("no matches"));
}

#[test]
fn patches_and_drafts_stay_text() {
    let patch = format!(
        "From {} Mon Sep 17 00:00:00 2001\nFrom: A <a@example.org>\nSubject: Fix\n\n---\n",
        "0".repeat(40)
    );
    let saved = "Received: by example.org\nFrom: a@example.org\nSubject: x\n\ndiff\n";
    let draft = "From: me\nTo: you\nSubject: plan\n\ntext\n";
    let files = [("0001", &*patch), ("a.patch", saved), ("draft", draft)];
    let tree = Tree::new(&files);
    let mut client = tree.serve();
    for (path, text) in files {
        let reply = client.read(path);
        assert_eq!((&*reply.note, &*reply.body), ("", text));
    }
}

#[test]
fn a_mailbox_has_a_part_and_a_member_for_each_message() {
    let mut mailbox = String::new();
    for number in 1..=400 {
        let body = format!("\n>From number {number}\nFrom here on, {}", "text ".repeat(30));
        let attachment: &[(_, _, &[u8])] =
            if number == 300 { &[("n.txt", "text/plain", b"needle")] } else { &[] };
        mailbox += &format!(
            "From a@example.org Tue Mar  5 09:30:00 2024\n{}\n",
            message(&format!("s{number}"), &body, attachment)
        );
    }
    let tree = Tree::new(&[("Inbox", &mailbox)]);
    let mut client = tree.serve();
    let pages = client.pages("read_file", json!({ "path": "Inbox" }));
    assert!(
        pages.len() > 1 && pages[0].note.contains("a mailbox of 400 messages"),
        "{}",
        pages[0].note
    );
    assert_eq!(joined(&pages).matches("--- message ").count(), 400);
    let one = client.call("read_file", json!({ "path": "Inbox", "pages": "300" })).body;
    assert!(
        one.starts_with(&format!(
            "--- message 300 ---\n{HEADERS}Subject: s300\n\nFrom number 300\nFrom here"
        )),
        "{one}"
    );
    let mut found = |query| client.call("search_in_files", json!({ "query": query })).body;
    assert_eq!(found("number 399"), "Inbox/399.eml\n6:From number 399\n");
    assert_eq!(found("needle"), "Inbox/300.eml/n.txt\n1:needle\n");
}

#[test]
fn an_outlook_message_reads_like_any_other() {
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let entry = |header, tag: u32, value: u64| {
        [&vec![0; header][..], &tag.to_le_bytes(), &[0; 4], &value.to_le_bytes()].concat()
    };
    let streams = [
        ("", "__properties_version1.0", entry(32, 0x0039_0040, 133_541_010_000_000_000)),
        ("", "__substg1.0_0037001F", wide("Grüße")),
        ("", "__substg1.0_0C1A001F", wide("Office")),
        ("", "__substg1.0_5D01001F", wide("office@example.org")),
        ("", "__substg1.0_10130102", b"<p>10<sup>6</sup> units".to_vec()),
        ("__recip_version1.0_#00000000", "__properties_version1.0", entry(8, 0x0c15_0003, 2)),
        ("__recip_version1.0_#00000000", "__substg1.0_3003001E", b"team@example.org\0".to_vec()),
        ("__attach_version1.0_#00000000", "__substg1.0_3707001F", wide("notes.txt")),
        ("__attach_version1.0_#00000000", "__substg1.0_37010102", b"attached".to_vec()),
    ];
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (storage, name, bytes) in streams {
        file.create_storage_all(format!("/{storage}")).unwrap();
        file.create_stream(format!("/{storage}/{name}")).unwrap().write_all(&bytes).unwrap();
    }
    let tree = Tree::new(&[]);
    tree.write("a.msg", file.into_inner().into_inner());
    let mut client = tree.serve();
    assert_eq!(
        client.read("a.msg").body,
        "From: Office <office@example.org>\nCc: team@example.org\nDate: 2024-03-05T08:30:00Z\nSubject: Grüße\n\n10^6 units\n"
    );
    assert_eq!(client.read("a.msg/notes.txt").body, "attached");
}
