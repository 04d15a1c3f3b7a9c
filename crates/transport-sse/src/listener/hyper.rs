//! The `hyper` listener. One thread does all the I/O; calls run on the endpoint's pool.

use std::convert::Infallible;
use std::io;
use std::net::ToSocketAddrs;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{Instant, Sleep, sleep, timeout};

use super::connections::{Busy, Connection, Connections};
use super::{FLUSH_TIME, Listener, bind};
use crate::Endpoint;

/// Descriptors that connections leave for the handlers' files.
const RESERVED_DESCRIPTORS: usize = 256;

const ACCEPT_RETRY: Duration = Duration::from_millis(10);

/// Closing with input unread resets the connection, and can destroy a refusal on its way. So for
/// this long and this much, input is read and dropped first.
const LINGER: (Duration, u64) = (Duration::from_secs(1), 64 << 20);

const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

impl Listener {
    /// Serves `endpoint` at `address` with `hyper`.
    pub fn hyper(address: impl ToSocketAddrs, endpoint: Endpoint) -> io::Result<Self> {
        Self::hyper_on(bind(address, &endpoint, None)?, endpoint)
    }

    /// Not generic, or all of the server would be compiled again in the caller's crate.
    fn hyper_on(socket: std::net::TcpListener, endpoint: Endpoint) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        let address = socket.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let socket = {
            let _within = runtime.enter();
            TcpListener::from_std(socket)?
        };
        let stop = watch::Sender::new(());
        let served = endpoint.clone();
        let mut stopped = stop.subscribe();
        let closing = watch::Sender::new(());
        let thread = std::thread::Builder::new().name("http".into()).spawn(move || {
            runtime.block_on(async {
                tokio::select! {
                    () = accept(socket, served, &closing) => {}
                    _ = stopped.changed() => {}
                }
                closing.send_replace(());
                _ = timeout(FLUSH_TIME, closing.closed()).await;
            });
        })?;
        let stop = move || {
            stop.send_replace(());
            _ = thread.join();
        };
        Ok(Self { address, endpoint, stop: Some(Box::new(stop)) })
    }
}

async fn accept(socket: TcpListener, endpoint: Endpoint, closing: &watch::Sender<()>) {
    let connections = Arc::new(Connections::default());
    let descriptors = descriptor_limit();
    let capacity = endpoint
        .config()
        .limits
        .connections
        .min(descriptors - RESERVED_DESCRIPTORS.min(descriptors / 2));
    loop {
        match socket.accept().await {
            Ok((stream, _)) if connections.count() >= capacity && !connections.evict_one() => {
                _ = stream.into_std().and_then(|mut stream| io::Write::write(&mut stream, BUSY));
            }
            Ok((stream, _)) => {
                tokio::spawn(serve(
                    stream,
                    endpoint.clone(),
                    connections.add(),
                    closing.subscribe(),
                ));
                // Lets an evicted connection close, and this one be heard, before the next comes in.
                tokio::task::yield_now().await;
            }
            Err(_error) => {
                #[cfg(feature = "tracing")]
                tracing::debug!(error = %_error, "accepting failed");
                connections.evict_one();
                sleep(ACCEPT_RETRY).await;
            }
        }
    }
}

fn descriptor_limit() -> usize {
    #[cfg(unix)]
    if let Ok(limit) = rlimit::Resource::NOFILE.get_soft() {
        return limit.try_into().unwrap_or(usize::MAX);
    }
    usize::MAX
}

async fn serve(
    mut stream: TcpStream,
    endpoint: Endpoint,
    connection: Arc<Connection>,
    mut closing: watch::Receiver<()>,
) {
    let limits = endpoint.config().limits;
    _ = stream.set_nodelay(true);
    let service = hyper::service::service_fn(|request: http::Request<Incoming>| {
        let endpoint = endpoint.clone();
        let busy = connection.busy();
        // Boxed, so that a connection without a request in progress is small.
        Box::pin(async move {
            let deadline = Instant::now() + limits.stall_time;
            let response = endpoint
                .handle(request.map(|body| BodyWithDeadline { body, deadline, timer: None }))
                .await;
            Ok::<_, Infallible>(response.map(|body| BusyBody { body, _busy: busy }))
        })
    });

    let converse = async {
        let mut io = tokio_io_timeout::TimeoutWriter::new(&mut stream);
        io.set_timeout(Some(limits.stall_time));
        {
            let mut http = pin!(
                http1::Builder::new()
                    .timer(TokioTimer::new())
                    .header_read_timeout(limits.stall_time)
                    .max_buf_size(limits.header_bytes.max(8192))
                    .serve_connection(TokioIo::new(Box::pin(io)), service)
            );
            tokio::select! {
                biased;
                _ = http.as_mut() => {}
                _ = closing.changed() => {
                    http.as_mut().graceful_shutdown();
                    return drop(http.await);
                }
            }
        }
        _ = stream.shutdown().await;
        _ = timeout(
            LINGER.0,
            tokio::io::copy(&mut (&mut stream).take(LINGER.1), &mut tokio::io::sink()),
        )
        .await;
    };
    tokio::select! {
        biased;
        () = converse => {}
        () = connection.evicted.notified() => {}
    }
}

/// A body that fails unless all of it has arrived by a deadline, so trickling doesn't help.
struct BodyWithDeadline {
    body: Incoming,
    deadline: Instant,
    /// Made only if the body doesn't come with its headers.
    timer: Option<Pin<Box<Sleep>>>,
}

impl Body for BodyWithDeadline {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        if let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) {
            return Poll::Ready(frame.map(|frame| frame.map_err(io::Error::other)));
        }
        let deadline = self.deadline;
        ready!(
            self.timer
                .get_or_insert_with(|| Box::pin(tokio::time::sleep_until(deadline)))
                .as_mut()
                .poll(context)
        );
        Poll::Ready(Some(Err(io::ErrorKind::TimedOut.into())))
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// A reply's body, which keeps its connection from being evicted until all of it is sent.
struct BusyBody {
    body: crate::Body,
    _busy: Busy,
}

impl Body for BusyBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Pin::new(&mut self.body).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
