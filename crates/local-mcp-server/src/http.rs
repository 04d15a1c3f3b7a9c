//! Serving over HTTP until a signal says to stop.

use std::io;

use mcp_dispatch::Dispatcher;
use server_setup::{Settings, StateFolder};
use transport_sse::{Auth, Config, Endpoint, Listener};

use crate::Result;
use crate::cli::Http;

pub(crate) fn serve(dispatcher: Dispatcher, options: &Http, settings: &Settings) -> Result<()> {
    let state = settings.state.as_ref();
    let host = options.host.trim_matches(['[', ']']);
    let mut config = Config::new(auth(options, state)?);
    config.limits = crate::limits::http(&settings.limits);
    config.allowed_origins.clone_from(&options.allowed_origin);
    config.allowed_hosts.clone_from(&options.allowed_host);
    // Clients that reach the address we were told to bind will name it.
    if !host.parse().is_ok_and(|address: std::net::IpAddr| address.is_unspecified()) {
        config.allowed_hosts.push(if host.contains(':') {
            format!("[{host}]")
        } else {
            host.to_owned()
        });
    }

    let (signal, signalled) = std::sync::mpsc::channel();
    ctrlc::set_handler(move || {
        // The first signal finishes the calls in flight; a second doesn't wait for them.
        if signal.send(()).is_err() {
            std::process::exit(130);
        }
    })?;
    let listener = listen((host, options.port), Endpoint::new(dispatcher, config)?)
        .map_err(|cause| format!("can't listen on {}:{}: {cause}", options.host, options.port))?;
    eprintln!("listening on http://{}", listener.address());
    if let (false, None, Some(state)) = (options.no_auth, given_token(), state) {
        eprintln!("clients need the bearer token in {}", state.token_path().display());
    }
    signalled.recv()?;
    drop(signalled);
    drop(listener);
    Ok(())
}

fn given_token() -> Option<String> {
    std::env::var("MCP_TOKEN")
        .ok()
        .map(|token| token.trim().to_owned())
        .filter(|token| !token.is_empty())
}

fn auth(options: &Http, state: Option<&StateFolder>) -> Result<Auth> {
    Ok(match given_token() {
        _ if options.no_auth => Auth::None,
        Some(token) => Auth::Bearer(token),
        None => Auth::Bearer(
            state
                .ok_or("there is no home folder to keep a token in; give --state-dir or MCP_TOKEN")?
                .token()?,
        ),
    })
}

#[cfg(feature = "hyper")]
fn listen(address: (&str, u16), endpoint: Endpoint) -> io::Result<Listener> {
    Listener::hyper(address, endpoint)
}

#[cfg(all(feature = "tiny-http", not(feature = "hyper")))]
fn listen(address: (&str, u16), endpoint: Endpoint) -> io::Result<Listener> {
    Listener::tiny_http(address, endpoint)
}

#[cfg(not(any(feature = "hyper", feature = "tiny-http")))]
fn listen(_: (&str, u16), _: Endpoint) -> io::Result<Listener> {
    Err(io::Error::other("this build has neither the hyper nor the tiny-http feature"))
}
