//! Signals that would end the program in the middle of writing.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::staging;

/// From now on Ctrl-C lets a commit finish and removes unfinished files before it ends the process.
///
/// Signals belong to the whole process, so only the command line calls this.
pub(crate) fn tidy_on_interrupt() {
    let wanted =
        [SIGINT, SIGTERM, SIGHUP, SIGXFSZ].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = Signals::new(wanted) else { return };
    std::thread::spawn(move || {
        // Once SIGXFSZ is caught, a write past `ulimit -f` fails like one to a full disk.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            // No commit starts after this, so a run that is cut short is never taken for whole.
            let _held = staging::abandon_all();
            crate::host::end_children();
            let _ = emulate_default_handler(signal);
        }
    });
}

/// `nohup` and a script's `&` start a program with signals ignored, and those stay so.
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
