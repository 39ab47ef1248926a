//! Times our lookups and kiddo's, and prints a line of JSON for each workload, for `lookups.py`.
//!
//! Usage: `lookups DIRECTORY [CSV]...`. The whitened points and queries of workload number `n` are
//! left in the directory for other peers, as raw `f64`s in `n.queries` and `n.action0`, ….

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::Context;
use demoshape_benches::peers::BruteForce;
use demoshape_benches::timing::{fastest_kiddo, look_up, quickest};
use demoshape_benches::workload::Workload;
use demoshape_potentials::Potential;
use serde_json::{Value, json};

fn main() -> anyhow::Result<()> {
    let mut arguments = env::args_os().skip(1).map(PathBuf::from);
    let directory = arguments.next().context("usage: lookups DIRECTORY [CSV]...")?;
    let recorded =
        arguments.map(|path| Workload::recorded(&path)).collect::<Result<Vec<_>, _>>()?;
    for (number, workload) in
        Workload::synthetic().chain(recorded.into_iter().flatten()).enumerate()
    {
        let oracle = BruteForce::new(&workload);
        export(&workload, &oracle, &directory.join(number.to_string()))?;
        let kiddo = fastest_kiddo(&workload)
            .map(|setting| measure(setting.name, &workload, &oracle, setting.build));
        let row = json!({
            "name": workload.name,
            "dim": workload.pairs.dim,
            "input_bytes": size_of_val(workload.pairs.states.as_slice()),
            "ours": measure("", &workload, &oracle, |workload| Box::new(workload.similarity())),
            "kiddo": kiddo,
        });
        println!("{row}");
    }
    Ok(())
}

fn measure(
    setting: &str,
    workload: &Workload,
    oracle: &BruteForce,
    build: fn(&Workload) -> Box<dyn Potential>,
) -> Value {
    let mut built = None;
    let bytes = allocation_counter::measure(|| built = Some(build(workload))).bytes_current;
    let potential = built.expect("it was just built");
    let sample: Vec<f64> =
        workload.queries.chunks(workload.pairs.dim).step_by(20).flatten().copied().collect();
    let [found, expected] = [&*potential, oracle]
        .map(|potential| potential.lookup_batch(&sample).expect("queries are valid"));
    json!({
        "setting": setting,
        "lookup": quickest(0.1, || look_up(&*potential, &workload.queries)) / workload.query_count() as f64,
        "build": quickest(0.05, || build(workload)),
        "bytes": bytes,
        "error": found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp),
    })
}

fn export(workload: &Workload, oracle: &BruteForce, stem: &Path) -> io::Result<()> {
    for (action, points) in
        oracle.groups.iter().enumerate().filter(|(_, points)| !points.is_empty())
    {
        fs::write(stem.with_extension(format!("action{action}")), bytemuck::cast_slice(points))?;
    }
    fs::write(
        stem.with_extension("queries"),
        bytemuck::cast_slice(&oracle.whiten(&workload.queries)),
    )
}
