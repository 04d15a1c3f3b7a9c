//! Running a parser where it can do no harm.
//!
//! A child process is given a file's bytes and nothing else: no path and no environment. A hang, a
//! crash or a compression bomb ends that process, not the server. It serves many small files, since
//! starting one takes longer than parsing most of them.

use std::io::{self, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorKind, Limits};

/// A child that is older takes no more work, so that it can end itself if its server has died.
const SERVICE_TIME: Duration = Duration::from_secs(60);

/// A child that has parsed more than this at once keeps too much memory to be kept.
const MAX_REUSED_BYTES: usize = 4 << 20;

pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Where documents and images are parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Isolation {
    /// On the calling thread. A panic is caught, but time and memory are not limited.
    InProcess,
    /// In child processes, which must call [`crate::serve_parser`].
    ChildProcess {
        /// The program, usually this one.
        program: PathBuf,
        /// What makes it a parser.
        arguments: Vec<String>,
    },
}

/// The processes that do one kind of job. None is started until it is needed.
#[derive(Debug)]
pub struct Children {
    program: PathBuf,
    arguments: Vec<String>,
    limits: Limits,
    idle: Mutex<Vec<Process>>,
}

/// It ends when this is dropped.
#[derive(Debug)]
struct Process {
    child: Child,
    input: ChildStdin,
    answers: Receiver<Vec<u8>>,
    started: Instant,
}

impl Children {
    /// There are none unless `isolation` asks for them. Each must call [`Self::serve`].
    pub fn new(isolation: Isolation, limits: Limits) -> Option<Self> {
        let Isolation::ChildProcess { program, arguments } = isolation else { return None };
        Some(Self { program, arguments, limits, idle: Mutex::default() })
    }

    /// The whole work of a child: answers each job on `input`, with its bytes, until that ends.
    ///
    /// `confine` is called before the first, with the limits on memory and on the time for all of
    /// them, to apply what this system offers.
    pub fn serve<Job: DeserializeOwned, Answer: Serialize>(
        mut input: impl Read,
        mut output: impl Write,
        confine: impl FnOnce(usize, Duration),
        answer: impl Fn(Job, Vec<u8>) -> Answer,
    ) -> io::Result<()> {
        let mut confine = Some(confine);
        while let Ok(header) = receive(&mut input, u64::MAX) {
            let (job, memory_bytes, time): (Job, usize, Duration) =
                postcard::from_bytes(&header).map_err(io::Error::other)?;
            if let Some(confine) = confine.take() {
                confine(memory_bytes, SERVICE_TIME + time);
            }
            let answer = answer(job, receive(&mut input, u64::MAX)?);
            send(&mut output, &postcard::to_vec(&answer).map_err(io::Error::other)?)?;
            output.flush()?;
        }
        Ok(())
    }

    /// Has a child do `job` with `bytes`, within the limits.
    pub fn ask<Answer: DeserializeOwned>(
        &self,
        job: &impl Serialize,
        bytes: &[u8],
        interrupt: &dyn Fn() -> bool,
    ) -> Result<Answer, Error> {
        let Limits { time, memory_bytes, at_once, .. } = self.limits;
        let crashed = || {
            let why = format_args!(
                "needs more than the parser's {} MiB of memory, or made it crash",
                memory_bytes >> 20
            );
            Error::new(ErrorKind::TooLarge, why)
        };
        let mut process = self.take_process()?;
        let deadline = Instant::now() + time;
        let header = postcard::to_vec(&(job, memory_bytes, time)).expect("a job is plain data");
        send(&mut process.input, &header)
            .and_then(|()| send(&mut process.input, bytes))
            .map_err(|_| crashed())?;
        let answer = loop {
            match process.answers.recv_timeout(POLL_INTERVAL) {
                Ok(answer) => break answer,
                Err(RecvTimeoutError::Disconnected) => return Err(crashed()),
                Err(RecvTimeoutError::Timeout) if interrupt() => return Err(interrupted()),
                Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => {}
                Err(RecvTimeoutError::Timeout) => return Err(too_slow(time)),
            }
        };
        let parsed = postcard::from_bytes(&answer).map_err(|_| crashed())?;
        let mut idle = self.idle.lock();
        if idle.len() < at_once && bytes.len() + answer.len() < MAX_REUSED_BYTES {
            idle.push(process);
        } else {
            // Freeing its memory takes a while, which the caller needn't wait for.
            _ = std::thread::Builder::new().name("reaper".into()).spawn(move || drop(process));
        }
        Ok(parsed)
    }

    fn take_process(&self) -> Result<Process, Error> {
        while let Some(mut process) = { self.idle.lock().pop() } {
            if process.started.elapsed() < SERVICE_TIME
                && matches!(process.child.try_wait(), Ok(None))
            {
                return Ok(process);
            }
        }
        self.start().map_err(|cause| {
            let why = format_args!("can't be parsed, because the parser won't start: {cause}");
            Error::new(ErrorKind::Io, why)
        })
    }

    fn start(&self) -> io::Result<Process> {
        // Windows can't start a process without the first; the second is Wine's.
        let needed = ["SystemRoot", "WINEPREFIX"]
            .into_iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).env_clear().envs(needed);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let (sender, answers) = channel();
        let process = Process { child, input, answers, started: Instant::now() };
        let max_bytes = self.limits.document_bytes as u64;
        // On a thread of its own, so that waiting can time out.
        std::thread::Builder::new().name("parser".into()).spawn(move || {
            let mut output = BufReader::new(output);
            while let Ok(answer) = receive(&mut output, max_bytes) {
                _ = sender.send(answer);
            }
        })?;
        Ok(process)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.child.kill().is_ok() {
            _ = self.child.wait();
        }
    }
}

/// A message is its length and then its bytes.
fn send(output: &mut impl Write, message: &[u8]) -> io::Result<()> {
    output.write_all(&(message.len() as u64).to_le_bytes())?;
    output.write_all(message)
}

fn receive(input: &mut impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > max_bytes {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut message = vec![0; length as usize];
    input.read_exact(&mut message)?;
    Ok(message)
}

pub(crate) fn interrupted() -> Error {
    Error::new(ErrorKind::Interrupted, "was not parsed, because the call ended")
}

pub(crate) fn too_slow(time: Duration) -> Error {
    Error::new(
        ErrorKind::TooLarge,
        format_args!("takes over {time:?} to parse; if it has pages, try a few"),
    )
}
