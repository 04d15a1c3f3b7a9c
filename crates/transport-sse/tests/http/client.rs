//! A client that sends exactly the bytes it is told to, right or wrong.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};

use serde_json::Value;

pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) headers: HashMap<String, String>,
    stream: BufReader<TcpStream>,
}

/// `Host` and `Content-Length` are added unless `headers` has them.
pub(crate) fn send(
    address: SocketAddr,
    line: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> Response {
    let length = body.len().to_string();
    let defaults = [("Host", "localhost"), ("Content-Length", &length)];
    let defaults =
        defaults.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
    let head: String = headers
        .iter()
        .chain(defaults)
        .map(|(name, value)| format!("{name}: {value}\r\n"))
        .collect();
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(30))).unwrap();
    stream.write_all(format!("{line} HTTP/1.1\r\n{head}\r\n{body}").as_bytes()).unwrap();

    let mut response =
        Response { status: 0, headers: HashMap::new(), stream: BufReader::new(stream) };
    let head: Vec<_> = response.lines().take_while(|line| !line.is_empty()).collect();
    response.status = head[0][9..12].parse().unwrap();
    response.headers = head[1..]
        .iter()
        .flat_map(|line| line.split_once(": "))
        .map(|(name, value)| (name.to_lowercase(), value.into()))
        .collect();
    response
}

impl Response {
    pub(crate) fn json(&mut self) -> Value {
        assert_eq!(self.headers["content-type"], "application/json");
        serde_json::from_reader(
            (&mut self.stream).take(self.headers["content-length"].parse().unwrap()),
        )
        .unwrap()
    }

    /// Lines as they are on the wire. Each event is one chunk, so chunk sizes never split one.
    pub(crate) fn lines(&mut self) -> impl Iterator<Item = String> {
        (&mut self.stream).lines().map(Result::unwrap)
    }

    /// The data of the next event, or `None` after the last chunk.
    pub(crate) fn next_data(&mut self) -> Option<String> {
        self.lines()
            .take_while(|line| line != "0")
            .find_map(|line| Some(line.strip_prefix("data: ")?.to_owned()))
    }

    pub(crate) fn next_message(&mut self) -> Value {
        serde_json::from_str(&self.next_data().unwrap()).unwrap()
    }
}
