//! Making the most of the limits that the process was started under.

/// Raises the limit on descriptors, and keeps the allocator from using up a limit on memory.
///
/// Call it before starting any thread.
pub fn fit_process_limits() {
    #[cfg(unix)]
    raise_descriptor_limit();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    share_one_arena_if_capped();
}

/// The usual 256 or 1,024 is too few for an HTTP server's connections.
#[cfg(unix)]
fn raise_descriptor_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    // macOS refuses more than this, and it is plenty.
    const ENOUGH: u64 = 10_240;
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(ENOUGH, |maximum| maximum.min(ENOUGH));
    if limit.current.is_some_and(|current| current < wanted) {
        _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
    }
}

/// glibc reserves 64 MiB of address space per thread, used or not. Under `ulimit -v`, a few threads
/// would leave nothing to allocate.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "`mallopt` has no safe binding")]
fn share_one_arena_if_capped() {
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        // SAFETY: the call takes two integers and only sets an option, before other threads exist.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
