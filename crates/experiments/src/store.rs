//! Finished runs kept on disk, so that long work can stop and start again.

use std::fs;
use std::path::{Path, PathBuf};

use demoshape_demonstrations::container::{self, Kind};
use demoshape_demonstrations::{Error as FileError, check_writable};
use twox_hash::XxHash3_128;

use crate::{Comparison, Config, Experiment, Monitor, Result, Run};

const RUN: Kind = Kind::new("run", 1);

/// The `runs` folder inside a folder of results. It can hold the runs of any number of experiments.
///
/// A run is known by its method, its seed, the settings, the content of the demonstrations and this
/// crate's version. A task or a recipe of your own is known by its name, so rename it when it changes.
#[derive(Clone, Debug)]
pub struct Store {
    runs: PathBuf,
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
        Ok(Self { runs })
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
            if let Ok(run) = container::read::<Run>(&path, RUN)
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
            env!("CARGO_PKG_VERSION"),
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

#[cfg(test)]
mod tests {
    use super::*;

    fn experiment(changes: &[(&str, &str)]) -> Experiment {
        let mut config = Config::of_task("cliffwalk");
        for (key, value) in
            [("methods", "similarity"), ("seeds", "2"), ("steps", "300")].iter().chain(changes)
        {
            config.set(key, value).unwrap();
        }
        Experiment::new(config).unwrap()
    }

    #[test]
    fn a_kept_run_is_read_and_not_run_again() {
        let folder = tempfile::tempdir().unwrap();
        let (store, experiment) = (Store::open(&folder).unwrap(), experiment(&[]));
        let first = store.compare(&experiment, &Monitor::default()).unwrap();
        assert_eq!(first, experiment.compare(&Monitor::default()).unwrap());
        // No run can end under a monitor that has been stopped.
        let stopped = Monitor::default();
        stopped.stop();
        assert_eq!(store.compare(&experiment, &stopped).unwrap(), first);
        assert_eq!(stopped.done(), 600);
    }

    #[test]
    fn a_damaged_or_misplaced_run_is_run_again() {
        let folder = tempfile::tempdir().unwrap();
        let (store, experiment) = (Store::open(&folder).unwrap(), experiment(&[]));
        let first = store.compare(&experiment, &Monitor::default()).unwrap();
        let [one, other] = [0, 1].map(|seed| store.paths(&experiment).unwrap()("similarity", seed));
        fs::copy(&one, other).unwrap();
        fs::write(one, "damaged").unwrap();
        assert_eq!(store.compare(&experiment, &Monitor::default()).unwrap(), first);
    }

    #[test]
    fn runs_are_shared_just_when_nothing_that_fixes_them_differs() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&folder).unwrap();
        store.compare(&experiment(&[]), &Monitor::default()).unwrap();
        for (change, kept) in [
            (("seeds", "5"), 2),
            (("methods", "plain,similarity"), 2),
            (("methods", "plain"), 0),
            (("steps", "301"), 0),
            (("target", "1"), 0),
            (("task.size", "7"), 0),
            (("demo.by", "misleading"), 0),
            (("learner.gamma", "0.5"), 0),
            (("potential.scale", "3"), 0),
        ] {
            assert_eq!(store.kept(&experiment(&[change])).unwrap(), kept, "{change:?}");
        }
    }
}
