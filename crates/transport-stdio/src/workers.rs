//! The threads that read and run.
//!
//! Handing a request to another thread costs more than most requests do. So the thread that reads a
//! message also runs it, and then goes back to reading. Meanwhile the caller's thread supervises: if
//! the input has been left alone for a whole [`TICK`], it has another thread take it up. One thread that
//! has run out of work waits in reserve for that, or every slow call would cost a new one.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use mcp_dispatch::{Dispatcher, Job, Outbox, Session};
use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::Limits;
use crate::input::Input;
use crate::output::Output;

/// A slow call delays the next message by at most two of these.
const TICK: Duration = Duration::from_millis(1);

/// How often an idle server looks for questions that the client has left unanswered.
const EXPIRY_INTERVAL: Duration = Duration::from_secs(30);

/// Threads beyond those that run calls, so that pings and cancellations are still read.
const SPARE_THREADS: usize = 2;

/// What holding a request costs beyond its text.
const JOB_OVERHEAD_BYTES: usize = 1024;

struct Workers {
    dispatcher: Dispatcher,
    session: Session,
    output: Arc<Output>,
    limits: Limits,
    state: Mutex<State>,
    supervisor: Condvar,
    reserve: Condvar,
}

#[derive(Default)]
struct State {
    /// Present while nobody is reading.
    input: Option<Input>,
    /// How the input ended, once it has.
    ended: Option<io::Result<()>>,
    messages_read: u64,
    threads: usize,
    running: usize,
    queue: VecDeque<(Job, usize)>,
    held_bytes: usize,
    supervisor_sleeps: bool,
    has_reserve: bool,
}

pub(crate) fn serve(
    dispatcher: &Dispatcher,
    input: Box<dyn Read + Send>,
    output: Box<dyn Write + Send>,
    limits: Limits,
) -> io::Result<()> {
    let workers = Arc::new(Workers {
        dispatcher: dispatcher.clone(),
        session: Session::new("stdio"),
        output: Arc::new(Output::new(output, limits.reply_bytes)),
        limits: Limits { running_calls: limits.running_calls.max(1), ..limits },
        state: Mutex::new(State {
            input: Some(Input::new(input, limits.message)),
            ..State::default()
        }),
        supervisor: Condvar::new(),
        reserve: Condvar::new(),
    });
    dispatcher.attach(&workers.session, workers.output.clone());
    let read = workers.supervise();
    workers.session.abort();
    workers.output.finish().and(read)
}

impl Workers {
    fn supervise(self: &Arc<Self>) -> io::Result<()> {
        let mut state = self.state.lock();
        let mut seen = 0;
        while !(state.threads == 0 && state.ended.is_some() || self.output.is_closed()) {
            let stalled = std::mem::replace(&mut seen, state.messages_read) == state.messages_read;
            if stalled && self.may_read(&state) {
                self.call_a_reader(&mut state)?;
            }
            // An idle server must not wake a thousand times a second.
            state.supervisor_sleeps = stalled && state.input.is_none();
            if !state.supervisor_sleeps {
                self.supervisor.wait_for(&mut state, TICK);
            } else if self.supervisor.wait_for(&mut state, EXPIRY_INTERVAL).timed_out() {
                MutexGuard::unlocked(&mut state, || self.session.expire_waiting());
            }
        }
        self.reserve.notify_one();
        state.ended.take().unwrap_or(Ok(()))
    }

    fn call_a_reader(self: &Arc<Self>, state: &mut State) -> io::Result<()> {
        if state.has_reserve {
            self.reserve.notify_one();
        } else if state.threads < self.limits.running_calls + SPARE_THREADS {
            let workers = self.clone();
            match std::thread::Builder::new().name("stdio".into()).spawn(move || workers.work()) {
                Ok(_) => state.threads += 1,
                Err(error) if state.threads == 0 => return Err(error),
                Err(_) => {} // The threads there are will get to it.
            }
        }
        Ok(())
    }

    fn may_read(&self, state: &State) -> bool {
        state.input.is_some() && state.held_bytes <= self.limits.request_bytes
    }

    /// Runs or reads until there is need for neither.
    fn work(&self) {
        let mut state = self.state.lock();
        while !self.output.is_closed() {
            if state.running < self.limits.running_calls
                && let Some((job, bytes)) = state.queue.pop_front()
            {
                state.running += 1;
                MutexGuard::unlocked(&mut state, || job.run());
                state.running -= 1;
                state.held_bytes -= bytes;
            } else if self.may_read(&state) {
                self.read_one(&mut state);
            } else if state.has_reserve || state.ended.is_some() {
                break;
            } else {
                state.has_reserve = true;
                self.reserve.wait(&mut state);
                state.has_reserve = false;
            }
        }
        state.threads -= 1;
        self.supervisor.notify_one();
    }

    fn read_one(&self, state: &mut MutexGuard<'_, State>) {
        let Some(mut input) = state.input.take() else { return };
        let accepted = MutexGuard::unlocked(state, || {
            let accept = |(incoming, bytes)| {
                (self.dispatcher.accept(&self.session, incoming, None, self.output.clone()), bytes)
            };
            input.next().map(|message| message.map(accept))
        });
        let Ok(Some((job, bytes))) = accepted else {
            state.ended = Some(accepted.map(drop));
            self.reserve.notify_one();
            return MutexGuard::unlocked(state, || self.session.close());
        };
        state.input = Some(input);
        state.messages_read += 1;
        if std::mem::take(&mut state.supervisor_sleeps) {
            self.supervisor.notify_one();
        }
        if job.is_immediate() {
            MutexGuard::unlocked(state, || job.run());
        } else {
            state.held_bytes += bytes + JOB_OVERHEAD_BYTES;
            state.queue.push_back((job, bytes + JOB_OVERHEAD_BYTES));
        }
    }
}
