//! Files as people save them, and pipes as they close them.

use std::io::Write;

use crate::run::{SCHEMA, command, file, path, run};

fn from_windows(text: &str) -> String {
    format!("\u{feff}\r\n{}\r\n\r\n", text.replace('\n', "\r\n"))
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_byte_order_mark_crlf_and_blank_lines_change_nothing() {
    let (request, body) =
        (include_str!("../recordings/stop-brace.request.json"), include_str!("../recordings/stop-brace.sse"));
    let report = |save: fn(&str) -> String| {
        let (schema, request) = (file(save("{\n}")), file(save(request)));
        run(&["report", "--schema", path(&schema), "--request", path(&request)], save(body)).out
    };
    assert!(report(str::to_owned).contains("stop-sequence"));
    assert_eq!(report(from_windows), report(str::to_owned));
    assert_eq!(run(&["parse"], from_windows("{\n\"a\": 1}")).result(), (0, "{\"a\":1}\n"));
}

#[test]
fn the_header_block_of_curl_is_skipped() {
    let headers = "HTTP/2 200 \r\ncontent-type: application/x-ndjson\r\n\r\n";
    let body = "{\"response\": \"[1\", \"done\": false}\n{\"response\": \"]\", \"done\": true}\n";
    assert_eq!(run(&["parse"], [headers, body].concat()).result(), (0, "[1]\n"));
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let (wide, broken, wrong) = (file(utf16(SCHEMA)), file("{\n\"type\": }"), file(r#"{"type": 7}"#));
    for (name, fault) in
        [("no-such-file", "os error"), (path(&wide), "UTF-16"), (path(&broken), "line 2"), (path(&wrong), "type")]
    {
        let ran = run(&["parse", "--schema", name], "{}");
        assert!(ran.result() == (2, "") && ran.err.contains(name) && ran.err.contains(fault), "{ran:?}");
    }
    assert_eq!(run(&["report", "no-such-file"], "").result(), (2, ""));
    let ran = run(&["parse"], utf16("{\"a\": 1}"));
    assert!(ran.code == 4 && ran.err.contains("UTF-16"), "{ran:?}");
}

#[test]
fn a_closed_pipe_is_quiet() {
    // More than a pipe holds, since a process that another test is starting may keep this one open for a moment.
    let long = format!("[\"{}\"]", "x".repeat(1 << 20));
    for verb in ["parse", "complete", "report", "watch"] {
        let mut child = command(&[verb]).spawn().unwrap();
        drop(child.stdout.take());
        _ = child.stdin.take().unwrap().write_all(long.as_bytes());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(141), &b""[..]));
    }
}

#[test]
fn a_file_that_is_not_what_its_option_says_checks_no_less() {
    let (schema, tool) = (file(SCHEMA), file(format!(r#"{{"name": "grade", "input_schema": {SCHEMA}}}"#)));
    assert_eq!(run(&["parse", "--schema", path(&tool)], r#"{"score": "high"}"#).result(), (1, ""));
    for verb in ["parse", "watch", "audit", "check-request"] {
        let ran = run(&[verb, "--request", path(&schema)], "{}");
        assert!(ran.result() == (2, "") && ran.err.contains(path(&schema)) && ran.err.contains("request"), "{ran:?}");
    }
}

#[test]
fn two_bodies_in_a_file_are_not_one_reply() {
    let body = r#"{"choices": [{"message": {"role": "assistant", "content": "[1]"}, "finish_reason": "stop"}]}"#;
    let ran = run(&["parse"], [body, body].join("\n"));
    assert!(ran.code != 0 && ran.out.is_empty() && ran.err.contains("second"), "{ran:?}");
}
