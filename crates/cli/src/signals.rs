//! Turning the signals that would end the program into a request to stop.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock};

use signal_hook::{consts, flag};

static RECEIVED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// A handler cannot be taken back, but it can be told to act as if it were not there.
static RELEASED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Catches Ctrl-C and requests to end. A hang-up is left as it is, so that `nohup` still works.
pub(crate) fn catch() -> io::Result<()> {
    catch_these(consts::TERM_SIGNALS)
}

/// Catches the loss of the terminal as well.
pub(crate) fn catch_with_hang_up() -> io::Result<()> {
    #[cfg(unix)]
    catch_these(&[consts::SIGHUP])?;
    catch()
}

fn catch_these(signals: &[c_int]) -> io::Result<()> {
    RECEIVED.store(false, SeqCst);
    RELEASED.store(false, SeqCst);
    for &signal in signals {
        flag::register_conditional_default(signal, RELEASED.clone())?;
        flag::register(signal, RECEIVED.clone())?;
    }
    Ok(())
}

pub(crate) fn received() -> bool {
    RECEIVED.load(SeqCst)
}

/// Lets signals end the program again.
pub(crate) fn release() {
    RELEASED.store(true, SeqCst);
}
