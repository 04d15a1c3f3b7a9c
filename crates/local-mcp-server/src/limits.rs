//! The config file's limits, handed to the crates that enforce them.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use mcp_dispatch::protocol::MessageLimits;
use server_setup::{Limits, Settings};

pub(crate) fn tools(settings: &Settings) -> fs_tools::Limits {
    let given = &settings.limits;
    let default = fs_tools::Limits::default();
    fs_tools::Limits {
        reply_bytes: settings.max_reply_bytes.unwrap_or(default.reply_bytes),
        max_reply_bytes: settings.max_reply_bytes.unwrap_or(default.max_reply_bytes),
        resource_bytes: or(given.resource_bytes, default.resource_bytes),
        search_time: seconds_or(given.search_seconds, default.search_time),
        line_bytes: or(given.line_bytes, default.line_bytes),
    }
}

pub(crate) fn index(given: &Limits) -> fs_tools::IndexOptions {
    let default = fs_tools::IndexOptions::default();
    fs_tools::IndexOptions { memory_bytes: or(given.index_bytes, default.memory_bytes), ..default }
}

pub(crate) fn ranking_bytes(given: &Limits) -> usize {
    or(given.ranking_bytes, fs_tools::Ranker::DEFAULT_MEMORY_BYTES)
}

pub(crate) fn converter(given: &Limits) -> fs_text::Limits {
    let default = fs_text::Limits::default();
    fs_text::Limits {
        document_bytes: or(given.document_bytes, default.document_bytes),
        unpacked_bytes: given
            .unpacked_bytes
            .map_or(default.unpacked_bytes, |bytes| bytes.get() as u64),
        time: seconds_or(given.document_seconds, default.time),
        memory_bytes: or(given.document_memory_bytes, default.memory_bytes),
        at_once: or(given.documents_at_once, default.at_once),
        image_bytes: or(given.image_bytes, default.image_bytes),
        cache_bytes: or(given.document_cache_bytes, default.cache_bytes),
    }
}

pub(crate) fn stored_text_bytes(given: &Limits) -> u64 {
    given.stored_text_bytes.map_or(fs_content::TextStore::DEFAULT_BYTES, |bytes| bytes.get() as u64)
}

pub(crate) fn editor(given: &Limits) -> fs_edit::Limits {
    let default = fs_edit::Limits::default();
    fs_edit::Limits {
        edit_bytes: given.edit_bytes.map_or(default.edit_bytes, |bytes| bytes.get() as u64),
        history_time: given
            .undo_days
            .map_or(default.history_time, |days| Duration::from_secs(24 * 3600) * days.get()),
        history_bytes: given.undo_bytes.map_or(default.history_bytes, |bytes| bytes.get() as u64),
    }
}

pub(crate) fn stdio(given: &Limits) -> transport_stdio::Limits {
    let default = transport_stdio::Limits::default();
    transport_stdio::Limits {
        message: message(given),
        running_calls: or(given.running_calls, default.running_calls),
        request_bytes: or(given.requests_in_flight_bytes, default.request_bytes),
        reply_bytes: or(given.queued_reply_bytes, default.reply_bytes),
    }
}

pub(crate) fn http(given: &Limits) -> transport_sse::Limits {
    let default = transport_sse::Limits::default();
    transport_sse::Limits {
        message: message(given),
        running_calls: or(given.running_calls, default.running_calls),
        request_bytes: or(given.requests_in_flight_bytes, default.request_bytes),
        reply_bytes: or(given.queued_reply_bytes, default.reply_bytes),
        header_bytes: or(given.header_bytes, default.header_bytes),
        connections: or(given.connections, default.connections),
        stall_time: seconds_or(given.stall_seconds, default.stall_time),
        ..default
    }
}

fn message(given: &Limits) -> MessageLimits {
    let default = MessageLimits::default();
    MessageLimits {
        bytes: or(given.message_bytes, default.bytes),
        nesting: or(given.message_nesting, default.nesting),
        values: or(given.message_values, default.values),
        ..default
    }
}

fn or(given: Option<NonZeroUsize>, default: usize) -> usize {
    given.map_or(default, NonZeroUsize::get)
}

fn seconds_or(given: Option<NonZeroU32>, default: Duration) -> Duration {
    given.map_or(default, |seconds| Duration::from_secs(seconds.get().into()))
}
