//! One lookup of the similarity potential, for all actions: ours, kiddo's and brute force.

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::Duration;

use criterion::{Bencher, Criterion};
use demoshape_benches::peers::BruteForce;
use demoshape_benches::timing::fastest_kiddo;
use demoshape_benches::workload::Workload;
use demoshape_potentials::Potential;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .sample_size(10)
        .configure_from_args();
    for workload in Workload::synthetic() {
        // Criterion calls each closure many times, or never if a filter leaves it out.
        let ours = LazyCell::new(|| workload.similarity());
        let kiddo = LazyCell::new(|| {
            (fastest_kiddo(&workload).expect("kiddo has this dimension").build)(&workload)
        });
        let brute_force = LazyCell::new(|| BruteForce::new(&workload));
        criterion
            .benchmark_group(&workload.name)
            .bench_function("demoshape", |bencher| look_up(bencher, &*ours, &workload))
            .bench_function("kiddo", |bencher| look_up(bencher, &**kiddo, &workload))
            .bench_function("brute-force", |bencher| look_up(bencher, &*brute_force, &workload));
    }
    criterion.final_summary();
}

fn look_up(bencher: &mut Bencher, potential: &dyn Potential, workload: &Workload) {
    let mut queries = workload.queries.chunks(potential.state_dim()).cycle();
    let mut values = vec![0.0; potential.actions()];
    bencher.iter(|| {
        potential.write(queries.next().expect("a cycle has no end"), black_box(&mut values))
    });
}
