//! The server as its users meet it: a real process, on real folders.

mod aliases;
#[cfg(feature = "full")]
mod archives;
mod audit;
mod command_line;
mod config;
#[cfg(feature = "full")]
mod documents;
mod encodings;
mod finding;
mod harness;
mod history;
mod http;
mod listing;
#[cfg(feature = "full")]
mod mail;
mod manual;
#[cfg(feature = "full")]
mod notebooks;
#[cfg(target_os = "linux")]
mod odd_names;
#[cfg(feature = "full")]
mod office;
#[cfg(feature = "full")]
mod old_office;
#[cfg(feature = "full")]
mod open_formats;
mod other_writers;
mod outlines;
#[cfg(feature = "full")]
mod pdf;
#[cfg(feature = "full")]
mod pictures;
mod protected;
mod protocol;
mod questions;
mod reading;
mod resources;
mod reviewing;
mod rules;
mod searching;
mod setup;
#[cfg(feature = "full")]
mod text_store;
mod toolkit;
mod users;
mod whole_changes;
mod writing;
