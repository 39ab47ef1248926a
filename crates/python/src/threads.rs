//! Threads that outlast a `fork`.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// This process's pool. A forked worker inherits a pool without its threads, and would wait on
/// rayon's global one for ever.
pub(crate) fn pool(_: Python<'_>) -> PyResult<&'static ThreadPool> {
    // Locked only under the GIL, so never at the moment of a fork.
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if let Some((_, pool)) = slot.filter(|(owner, _)| *owner == process) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().build();
    let pool = pool.map_err(|error| PyOSError::new_err(error.to_string()))?;
    Ok(slot.insert((process, Box::leak(Box::new(pool)))).1)
}

/// Does `work` on the pool, with the GIL released.
pub(crate) fn released<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(work))
}
