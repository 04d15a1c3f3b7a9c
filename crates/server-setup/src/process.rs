//! The operating system's limits on this process.

use std::time::Duration;

/// Confines a parser's process: to `memory_bytes`, and to about `time` even if its server has died. On
/// Unix it ends with its server, and has only the descriptors it has, so it can open no file or socket.
pub fn confine_process(memory_bytes: usize, time: Duration) {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, setrlimit};
        let limits = [
            (Resource::Data, memory_bytes as u64),
            (Resource::Cpu, 2 * time.as_secs() + 2),
            (Resource::Core, 0),
            (Resource::Nofile, 3),
        ];
        for (resource, limit) in limits {
            // It fails only where a stricter limit holds already, or the system has no such limit.
            _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
        }
    }
    #[cfg(unix)]
    end_with_parent();
    // Other systems don't enforce a limit on memory, so there the process watches itself.
    #[cfg(not(target_os = "linux"))]
    std::thread::spawn(move || {
        let started = std::time::Instant::now();
        while started.elapsed() < 2 * time
            && memory_stats::memory_stats().is_none_or(|used| used.physical_mem <= memory_bytes)
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        std::process::exit(1);
    });
}

/// Linux's own signal for this comes when the thread that started a process ends, which is too soon.
#[cfg(unix)]
fn end_with_parent() {
    use std::os::unix::process::parent_id;
    let server = parent_id();
    _ = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
        while parent_id() == server {
            std::thread::sleep(Duration::from_millis(250));
        }
        std::process::exit(1);
    });
}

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
