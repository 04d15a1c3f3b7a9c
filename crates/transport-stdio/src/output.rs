//! Writing whole lines from many threads.

use std::collections::VecDeque;
use std::io::{self, Write};

use mcp_dispatch::Outbox;
use parking_lot::{Condvar, Mutex, MutexGuard};

/// Whoever finds the writer free writes; the others leave their lines in a queue for it. So a reply
/// costs no hand-off, and a client that reads slowly blocks one thread until the queue is full.
pub(crate) struct Output {
    state: Mutex<State>,
    drained: Condvar,
    max_queued_bytes: usize,
}

struct State {
    /// Absent while a thread writes, and for good after a failure.
    writer: Option<Box<dyn Write + Send>>,
    queue: VecDeque<Vec<u8>>,
    queued_bytes: usize,
    failure: Option<io::Error>,
}

impl Output {
    pub(crate) fn new(writer: Box<dyn Write + Send>, max_queued_bytes: usize) -> Self {
        let state =
            State { writer: Some(writer), queue: VecDeque::new(), queued_bytes: 0, failure: None };
        Self { state: Mutex::new(state), drained: Condvar::new(), max_queued_bytes }
    }

    /// Waits until all is written, and lets go of the writer.
    pub(crate) fn finish(&self) -> io::Result<()> {
        let mut state = self.state.lock();
        self.drained
            .wait_while(&mut state, |state| state.writer.is_none() && state.failure.is_none());
        state.writer = None;
        state.failure.replace(io::ErrorKind::BrokenPipe.into()).map_or(Ok(()), Err)
    }
}

impl Outbox for Output {
    fn send(&self, mut line: Vec<u8>) {
        line.push(b'\n');
        let mut state = self.state.lock();
        self.drained.wait_while(&mut state, |state| {
            state.queued_bytes > self.max_queued_bytes && state.failure.is_none()
        });
        if state.failure.is_some() {
            return;
        }
        state.queued_bytes += line.len();
        state.queue.push_back(line);

        let Some(mut writer) = state.writer.take() else { return };
        while let Some(line) = state.queue.pop_front() {
            let written = MutexGuard::unlocked(&mut state, || {
                writer.write_all(&line).and_then(|()| writer.flush())
            });
            state.queued_bytes -= line.len();
            state.failure = written.err();
            self.drained.notify_all();
            if state.failure.is_some() {
                return state.queue.clear();
            }
        }
        state.writer = Some(writer);
    }

    fn is_closed(&self) -> bool {
        self.state.lock().failure.is_some()
    }
}
