//! A cursor grants nothing, even with a valid checksum.
#![no_main]

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use libfuzzer_sys::fuzz_target;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

fuzz_target!(|input: (u8, &[u8])| {
    // Each call, and what its cursors are bound to.
    let (tool, mut arguments, binding) = match input.0 % 5 {
        0 => (
            "read_file",
            json!({ "path": "a", "line_numbers": true }),
            postcard::to_vec(&("read_file", "a", None::<()>)),
        ),
        1 => (
            "read_file",
            json!({ "paths": ["c", "d/b"] }),
            postcard::to_vec(&("read_file", vec!["c", "d/b"], None::<()>)),
        ),
        2 => ("list_directory", json!({}), postcard::to_vec(&("list_directory", ""))),
        3 => (
            "search_files",
            json!({ "pattern": "**" }),
            postcard::to_vec(&("search_files", "**", "", 0_u8)),
        ),
        _ => (
            "search_in_files",
            json!({ "query": "n" }),
            postcard::to_vec(&("search_in_files", "n", "", false, 0_u8, false)),
        ),
    };
    let checksum = xxh3_64_with_seed(input.1, xxh3_64_with_seed(&binding.unwrap(), 2)) as u32;
    arguments["cursor"] =
        BASE64_URL_SAFE_NO_PAD.encode([input.1, &checksum.to_le_bytes()].concat()).into();
    fuzz::call(tool, arguments);
});
