//! Asking Linux whether any process has a file open for writing.
#![expect(unsafe_code, reason = "leases have no safe binding")]

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd};

/// The `libc` crate lacks it. It is 10 on every architecture but PA-RISC, which Rust doesn't target.
const F_SETSIG: libc::c_int = 10;

/// A read lease is refused just when there is a writer. Only the file's owner may ask for one.
pub(super) fn has_writer(file: &File) -> bool {
    // Network file systems refuse a lease for reasons of their own.
    if !super::is_local(file.as_fd()) {
        return false;
    }
    // A writer that comes while the lease is held raises SIGIO, which would end this process.
    // SIGURG is ignored unless a program asks for it.
    if control(file, F_SETSIG, libc::SIGURG).is_err() {
        return false;
    }
    match control(file, libc::F_SETLEASE, libc::F_RDLCK) {
        Ok(()) => {
            _ = control(file, libc::F_SETLEASE, libc::F_UNLCK);
            false
        }
        Err(cause) => cause.kind() == io::ErrorKind::WouldBlock,
    }
}

fn control(file: &File, command: libc::c_int, argument: libc::c_int) -> io::Result<()> {
    // SAFETY: the descriptor is open while `file` is borrowed, and these commands take an integer.
    match unsafe { libc::fcntl(file.as_raw_fd(), command, argument) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}
