//! Turning the signals that would end the program into a request to stop.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock};

use signal_hook::{consts, flag};

static RECEIVED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// A handler cannot be taken back, but it can be told to act as if it were not there.
static RELEASED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub(super) fn catch() -> io::Result<()> {
    RECEIVED.store(false, SeqCst);
    RELEASED.store(false, SeqCst);
    let hang_up = [
        #[cfg(unix)]
        consts::SIGHUP,
    ];
    for &signal in consts::TERM_SIGNALS.iter().chain(&hang_up) {
        flag::register_conditional_default(signal, RELEASED.clone())?;
        flag::register(signal, RECEIVED.clone())?;
    }
    Ok(())
}

pub(super) fn received() -> bool {
    RECEIVED.load(SeqCst)
}

/// Lets signals end the program again.
pub(super) fn release() {
    RELEASED.store(true, SeqCst);
}
