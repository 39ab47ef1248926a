//! Finished runs kept on disk, so that long work can stop and start again.

use std::path::{Path, PathBuf};
use std::{fs, io};

use demoshape_demonstrations::container::{self, Kind};
use demoshape_demonstrations::{Error as FileError, check_writable};
use twox_hash::XxHash3_128;

use crate::{Comparison, Config, Error, Experiment, Monitor, Point, Result, Run};

const RUN: Kind = Kind::new("run", 2);

/// The run in a `.run` file of any version. Version 1 did not count the steps of evaluation.
pub fn read(path: impl AsRef<Path>) -> Result<Run> {
    type Version1 = (String, u64, Vec<Point>, Option<u64>, f64, f64, Option<String>);
    let upgrade =
        |(method, seed, curve, steps_to_target, mean_return, final_return, note): Version1| Run {
            training_steps: curve.last().map_or(0, |last| last.steps),
            evaluation_steps: 0,
            method,
            seed,
            curve,
            steps_to_target,
            mean_return,
            final_return,
            note,
        };
    Ok(container::read_or_upgrade(path, RUN, upgrade)?)
}

/// A hash of the running program, and of the shared library that holds this code if there is one.
fn code() -> io::Result<Vec<u128>> {
    let library = process_path::get_dylib_path().filter(|path| path.is_absolute());
    let mut files: Vec<_> = library
        .into_iter()
        .chain([std::env::current_exe()?])
        .map(fs::canonicalize)
        .collect::<io::Result<_>>()?;
    files.dedup();
    files.iter().map(|file| Ok(XxHash3_128::oneshot(&fs::read(file)?))).collect()
}

/// The `runs` folder inside a folder of results. It can hold the runs of any number of experiments.
///
/// A run is known by its method, its seed, the settings, the content of the demonstrations and the
/// program that made it, so changed code runs it again. A task or a recipe of your own is also known
/// by its name: rename it when it changes in some other way.
#[derive(Clone, Debug)]
pub struct Store {
    runs: PathBuf,
    code: Vec<u128>,
}

impl Store {
    /// Makes the folders if they are missing, and checks that they can be written.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let runs = folder.as_ref().join("runs");
        fs::create_dir_all(&runs).map_err(|cause| FileError::Io {
            verb: "write",
            path: runs.clone(),
            cause,
        })?;
        check_writable(runs.join("*.run"), true)?;
        let code = code().map_err(|cause| {
            Error::Config(format!("runs cannot be kept, as this program cannot be read: {cause}"))
        })?;
        Ok(Self { runs, code })
    }

    /// How many of the experiment's runs have a file here.
    pub fn kept(&self, experiment: &Experiment) -> Result<usize> {
        let path_of = self.paths(experiment)?;
        Ok(experiment
            .jobs()
            .iter()
            .filter(|(method, seed)| path_of(method, *seed).exists())
            .count())
    }

    /// [`Experiment::compare`], which skips the runs that are here and keeps each one that ends.
    pub fn compare(&self, experiment: &Experiment, monitor: &Monitor) -> Result<Comparison> {
        let path_of = self.paths(experiment)?;
        experiment.compare_with(|method, seed| {
            let path = path_of(method, seed);
            // A file that is missing or damaged costs no more than its run.
            if let Ok(run) = read(&path)
                && (run.method.as_str(), run.seed) == (method, seed)
            {
                monitor.advance(experiment.budget().amount());
                return Ok(run);
            }
            let run = experiment.run(method, seed, monitor)?;
            container::write(&path, true, RUN, &run)?;
            Ok(run)
        })
    }

    /// The file of each method and seed.
    fn paths(&self, experiment: &Experiment) -> Result<impl Fn(&str, u64) -> PathBuf + Sync> {
        // Which other runs there are, and where the demonstrations came from, changes no run.
        let settings = Config {
            methods: None,
            seeds: None,
            seed: None,
            demo: Default::default(),
            ..experiment.config().clone()
        };
        let causes = (
            &self.code,
            settings.to_toml()?,
            experiment.learners().name(),
            crate::training::Shape::of(experiment.task().spec()),
            demoshape_demonstrations::Version1(experiment.demonstrations().clone()),
        );
        let shared = XxHash3_128::oneshot(&container::encode(RUN, &causes)?);
        Ok(move |method: &str, seed: u64| {
            let fingerprint = XxHash3_128::oneshot(format!("{shared} {method} {seed}").as_bytes());
            self.runs.join(format!("{fingerprint:032x}.run"))
        })
    }
}
