//! Times our lookups and kiddo's for `lookups.py`, which lets two builds of this take turns.
//!
//! Usage: `lookups DIRECTORY ROUNDS [CSV]...`. Each line of input starts a round of a workload, which
//! prints a line of JSON. The whitened points and queries of workload number `n` are left in the
//! directory for other peers, as raw `f64`s in `n.queries` and `n.action0`, ….

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::Context;
use demoshape_benches::peers::{BruteForce, Setting};
use demoshape_benches::timing::{fastest_kiddo, look_up, quickest};
use demoshape_benches::workload::Workload;
use serde_json::{Value, json};

const USAGE: &str = "usage: lookups DIRECTORY ROUNDS [CSV]...";
const OURS: Setting = Setting { name: "", build: |workload| Box::new(workload.similarity()) };

fn main() -> anyhow::Result<()> {
    let mut arguments = env::args();
    let directory = PathBuf::from(arguments.nth(1).context(USAGE)?);
    let rounds: usize = arguments.next().context(USAGE)?.parse()?;
    let recorded =
        arguments.map(|path| Workload::recorded(path.as_ref())).collect::<Result<Vec<_>, _>>()?;
    let mut workloads = Workload::synthetic().chain(recorded.into_iter().flatten()).enumerate();
    let mut turns = io::stdin().lines();
    while turns.next().is_some()
        && let Some((number, workload)) = workloads.next()
    {
        let oracle = BruteForce::new(&workload);
        export(&workload, &oracle, &directory.join(number.to_string()))?;
        let ours = contender(OURS, &workload, &oracle);
        let kiddo = fastest_kiddo(&workload).map(|setting| contender(setting, &workload, &oracle));
        for round in 0..rounds {
            if round > 0 && turns.next().is_none() {
                break;
            }
            let row = json!({
                "name": workload.name,
                "dim": workload.pairs.dim,
                "input_bytes": size_of_val(workload.pairs.states.as_slice()),
                "ours": ours(),
                "kiddo": kiddo.as_ref().map(|round| round()),
            });
            println!("{row}");
        }
    }
    Ok(())
}

/// Builds and checks a potential, and returns what times it for a round.
fn contender(setting: Setting, workload: &Workload, oracle: &BruteForce) -> impl Fn() -> Value {
    let Setting { name, build } = setting;
    let mut built = None;
    let bytes = allocation_counter::measure(|| built = Some(build(workload))).bytes_current;
    let potential = built.expect("it was just built");
    let sample: Vec<f64> =
        workload.queries.chunks(workload.pairs.dim).step_by(20).flatten().copied().collect();
    let [found, expected] = [&*potential, oracle]
        .map(|potential| potential.lookup_batch(&sample).expect("queries are valid"));
    let error = found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp);
    move || {
        let lookups = quickest(0.02, || look_up(&*potential, &workload.queries));
        json!({
            "setting": name,
            "lookup": lookups / workload.query_count() as f64,
            "build": quickest(0.01, || build(workload)),
            "bytes": bytes,
            "error": error,
        })
    }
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
