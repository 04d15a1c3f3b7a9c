//! The server as its users meet it: a real process, on real folders.

mod command_line;
mod harness;
mod http;
mod listing;
mod protocol;
mod reading;
mod resources;
mod searching;
