use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Lets another thread watch a run, and stop it.
#[derive(Debug, Default)]
pub struct Monitor {
    done: AtomicU64,
    stopped: AtomicBool,
}

impl Monitor {
    /// The budget spent so far by all runs together: steps, or episodes.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// Counts `amount` of the budget as spent.
    pub fn advance(&self, amount: u64) {
        self.done.fetch_add(amount, Relaxed);
    }

    /// Makes every run end soon, with [`Error::Stopped`](crate::Error::Stopped).
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Whether [`Self::stop`] was called.
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }
}
