//! Any lines at all get only well-formed, one-line answers.
#![no_main]

use libfuzzer_sys::fuzz_target;

const METHODS: [&str; 9] = [
    "initialize",
    "server/discover",
    "tools/list",
    "tools/call",
    "resources/read",
    "resources/list",
    "prompts/get",
    "completion/complete",
    "subscriptions/listen",
];

fuzz_target!(|lines: &[u8]| {
    let session = mcp_dispatch::Session::new("fuzz");
    for line in lines.split(|byte| *byte == b'\n') {
        // Half the time the line is the params of a real method, so that fuzzing gets past the envelope.
        let message = match line {
            [choice @ 128..=255, params @ ..] => [
                br#"{"jsonrpc":"2.0","id":1,"method":""#,
                METHODS[usize::from(*choice) % 9].as_bytes(),
                br#"","params":"#,
                params,
                b"}",
            ]
            .concat(),
            _ => line.to_vec(),
        };
        for reply in fuzz::WORLD.dispatcher.handle(&session, &message) {
            assert!(!reply.contains('\n') && reply.parse::<serde_json::Value>().is_ok(), "{reply}");
        }
    }
    session.close();
});
