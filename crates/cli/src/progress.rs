//! Long work: its progress bar, its threads, and Ctrl-C.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use demoshape::Monitor;
use demoshape::experiments::{self, Error};
use indicatif::{ProgressBar, ProgressStyle};

use crate::signals;

const TICK: Duration = Duration::from_millis(50);
/// After this, a second Ctrl-C kills at once. `timeout` sends two together, and means only one.
const GRACE: Duration = Duration::from_secs(1);

/// What long work reports to. The bar shows only on a terminal.
pub(crate) struct Watch {
    pub(crate) monitor: Monitor,
    bar: ProgressBar,
    /// What was done before the stage on show.
    earlier: AtomicU64,
}

impl Watch {
    /// Starts the bar again, for a stage with this `total` budget.
    pub(crate) fn stage(&self, name: &str, total: u64) {
        self.earlier.store(self.monitor.done(), Relaxed);
        self.bar.set_message(name.to_owned());
        self.bar.set_length(total);
        self.bar.reset();
    }

    fn follow(&self, ended: mpsc::Receiver<()>) {
        let mut asked_at = None;
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            self.bar.set_position(self.monitor.done().saturating_sub(self.earlier.load(Relaxed)));
            if signals::received() {
                self.monitor.stop();
                if asked_at.get_or_insert_with(Instant::now).elapsed() > GRACE {
                    signals::release();
                }
            }
        }
        self.bar.finish_and_clear();
    }
}

/// Does `work`, and asks it to stop on Ctrl-C. If it does stop, the error ends in `help`.
pub(crate) fn watched<T>(
    help: &str,
    work: impl FnOnce(&Watch) -> experiments::Result<T>,
) -> Result<T> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    let watch = Watch { monitor: Monitor::default(), bar, earlier: AtomicU64::new(0) };
    signals::catch()?;
    let result = thread::scope(|scope| {
        let (_working, ended) = mpsc::channel();
        scope.spawn(|| watch.follow(ended));
        work(&watch)
    });
    signals::release();
    result.map_err(|error| match error {
        Error::Stopped => {
            anyhow::Error::new(error).context(format!("{}\nhelp: {help}", Error::Stopped))
        }
        error => error.into(),
    })
}

/// How many runs go on at once.
#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Threads {
    /// The number of threads, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub(crate) fn run<T: Send>(self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let threads = self.threads.map_or(0, usize::from);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work)
    }
}
