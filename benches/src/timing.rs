//! Timing by the thread's processor time, which other programs disturb less than the clock.

use std::hint::black_box;

use cpu_time::ThreadTime;
use demoshape_potentials::Potential;

use crate::peers::{Setting, kiddo_settings};
use crate::workload::Workload;

/// The seconds of the quickest run of `job`, among those that last `budget` seconds in all.
pub fn quickest<T>(budget: f64, mut job: impl FnMut() -> T) -> f64 {
    let (mut total, mut least) = (0.0, f64::INFINITY);
    while total < budget {
        let start = ThreadTime::now();
        let _kept_until_timed = black_box(job());
        let seconds = start.elapsed().as_secs_f64();
        (total, least) = (total + seconds, least.min(seconds));
    }
    least
}

/// Looks up the row-major `queries` one by one, as a learner does.
pub fn look_up(potential: &dyn Potential, queries: &[f64]) {
    let mut values = vec![0.0; potential.actions()];
    for query in queries.chunks(potential.state_dim()) {
        potential.write(query, &mut values);
        black_box(&values);
    }
}

/// The setting with which kiddo does a workload's lookups fastest.
pub fn fastest_kiddo(workload: &Workload) -> Option<Setting> {
    let timed = kiddo_settings(workload.pairs.dim).into_iter().map(|setting| {
        let potential = (setting.build)(workload);
        (quickest(0.05, || look_up(&*potential, &workload.queries)), setting)
    });
    timed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, setting)| setting)
}
