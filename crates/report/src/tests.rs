use std::fs;

use demoshape_agents::Prior;
use demoshape_demonstrations::{Demonstrations, Save};

use super::*;
use demoshape_experiments::{Config, MethodName, Monitor, Recipe, Task};

pub(crate) fn experiment(task: &str, settings: &str) -> Experiment {
    Experiment::new(Config::from_toml(settings).unwrap().or(Config::of_task(task))).unwrap()
}

pub(crate) fn compared(experiment: &Experiment) -> Comparison {
    experiment.compare(&Monitor::default()).unwrap()
}

/// Each text of an SVG file, which must be well formed.
pub(crate) fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap().trim().to_owned()).collect()
}

#[test]
fn the_files_hold_the_numbers_and_settings_that_give_them_again() {
    let experiment = experiment("gridworld", "seeds = 3\nsteps = 500\ntask.size = 5");
    let (comparison, folder) = (compared(&experiment), tempfile::tempdir().unwrap());
    write(&experiment, &comparison, folder.path(), false).unwrap();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();

    let again = Experiment::new(Config::from_toml(&read("experiment.toml")).unwrap()).unwrap();
    assert_eq!(compared(&again).summary, serde_json::from_str(&read("summary.json")).unwrap());

    let csv = read("curves.csv");
    let rows: Vec<(String, u64, demoshape_experiments::Point)> =
        (csv::Reader::from_reader(csv.as_bytes()).records())
            .map(|row| row.unwrap().deserialize(None).unwrap())
            .collect();
    let points = |run: &'_ Run| -> Vec<_> {
        run.curve.iter().map(|&point| (run.method.clone(), run.seed, point)).collect()
    };
    assert_eq!(rows, comparison.runs.iter().flat_map(points).collect::<Vec<_>>());

    for figure in ["summary", "curves", "training", "potentials", "visits"] {
        assert!(read("report.html").contains(&read(&format!("{figure}.svg"))), "{figure}");
    }
    assert!(texts(&read("curves.svg")).contains(&"optimum, target: -7.000".into()));
}

#[test]
fn a_file_in_the_way_stops_every_write() {
    let experiment = experiment("cliffwalk", "seeds = 1\nsteps = 100");
    let (comparison, folder) = (compared(&experiment), tempfile::tempdir().unwrap());
    let mine = folder.path().join("curves.svg");
    fs::write(&mine, "mine").unwrap();

    let error = write(&experiment, &comparison, folder.path(), false).unwrap_err();
    assert!(error.to_string().contains("curves.svg already exists"), "{error}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    write(&experiment, &comparison, folder.path(), true).unwrap();
    assert_ne!(fs::read_to_string(mine).unwrap(), "mine");
}

#[test]
fn a_replaced_report_takes_its_figures_with_it_but_not_a_users_edits_or_copies() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(format!("{name}.svg"));
    let report = |task| {
        let experiment = experiment(task, "seeds = 1\nsteps = 200");
        write(&experiment, &compared(&experiment), folder.path(), true).unwrap();
    };
    report("mountaincar");
    fs::copy(path("visits"), path("copy")).unwrap();
    fs::write(path("potentials"), "edited").unwrap();
    report("cartpole");
    let kept = ["visits", "copy", "potentials", "curves"].map(|name| path(name).exists());
    assert_eq!(kept, [false, true, true, true]);
}

#[test]
fn names_and_paths_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let settings = "seeds = 1\nsteps = 200\ntask.size = 4\nmethods = 'plain'";
    let path = folder.path().join("a&amp;b.csv");
    experiment("gridworld", settings).demonstrations().save(&path, false).unwrap();
    let mut experiment = experiment("gridworld", &format!("{settings}\ndemo.paths = {path:?}"));
    let names = ["</text><script>x</script>", "=1+1,\"a\"", "../bell\u{7}"];
    for name in names {
        experiment.add(name, Recipe::new(Prior::None)).unwrap();
    }
    write(&experiment, &compared(&experiment), folder.path(), false).unwrap();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();

    assert!(!read("report.html").contains("<script"));
    assert!(read("report.html").contains("a&amp;amp;b.csv"));
    for figure in ["summary.svg", "curves.svg", "visits.svg"] {
        for name in [names[0], names[1], "../bell\u{fffd}"] {
            assert!(texts(&read(figure)).contains(&name.into()), "{name} in {figure}");
        }
    }
    assert!(read("curves.csv").contains("\n\"'=1+1,\"\"a\"\"\",0,"));
}

#[test]
fn with_more_methods_than_colours_each_has_its_own_panel() {
    let methods: Vec<_> = MethodName::ALL.iter().map(|it| it.name()).collect();
    let experiment =
        experiment("cliffwalk", &format!("methods = {methods:?}\nseeds = 1\nsteps = 200"));
    let figure = curves(&experiment, &compared(&experiment), Policy::Greedy).figure("", "");
    let count = |text: &str| texts(&figure.svg).iter().filter(|it| *it == text).count();
    assert_eq!(count("training steps"), methods.len() - 1);
    assert!(methods.iter().all(|method| count(method) == 1));
}

#[test]
fn a_run_of_one_step_has_a_report() {
    for task in ["gridworld", "mountaincar", "paper-cartpole"] {
        let experiment = experiment(task, "seeds = 1\nsteps = 1");
        let html = html(&experiment, &compared(&experiment)).unwrap();
        assert!(html.contains("1 seed, with a budget of 1 step."));
    }
}

#[test]
fn a_large_grid_and_a_long_demonstration_make_a_small_page() {
    let settings = "task.name = 'gridworld'\ntask.size = 300\nseeds = 1\nsteps = 1000";
    let mut config = Config::from_toml(settings).unwrap();
    config.set("methods", "similarity-state,plain").unwrap();
    let (task, config) = Task::from_config(config).unwrap();
    let states: Vec<_> = (0..100_000).flat_map(|it| [it % 293, it % 97].map(f64::from)).collect();
    let demonstrations = Demonstrations::from_arrays(2, &states, None, None, None).unwrap();
    let experiment = Experiment::with(task, demonstrations, config).unwrap();
    let bytes = html(&experiment, &compared(&experiment)).unwrap().len();
    assert!(bytes < 500_000, "{bytes}");
}
