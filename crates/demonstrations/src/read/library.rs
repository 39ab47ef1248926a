//! Calling other people's decoders on files that may be damaged.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::error::invalid;
use crate::{Error, Result};

pub(super) fn damaged(cause: impl Display) -> Error {
    // A decoder may quote the file, at any length.
    let cause: String =
        cause.to_string().replace(char::is_control, " ").chars().take(200).collect();
    invalid!("the file is cut off or damaged ({cause})")
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs a decoder that may panic on bad bytes, and makes a quiet error of that.
/// Panics anywhere else still reach the hook that was set before.
pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !GUARDED.get() {
                usual(panic);
            }
        }));
    });
    let before = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(decode));
    GUARDED.set(before);
    result.unwrap_or_else(|_| Err(damaged("its parts do not agree")))
}
