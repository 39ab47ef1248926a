//! Random episodes in each layout come back as they were, or their fault is named.

use std::io::Write;

use demoshape_core::Rng;
use demoshape_demonstrations::{ContinuousActions, load};
use flate2::write::GzEncoder;
use proptest::prelude::*;

use super::*;

/// A smooth path, the actions and rewards along it, and how it ended.
#[derive(Clone, Debug)]
struct Walk {
    states: Vec<[f64; 2]>,
    actions: Vec<usize>,
    pushes: Vec<f64>,
    rewards: Vec<f64>,
    terminated: bool,
}

fn walks(seed: u64) -> Vec<Walk> {
    let mut rng = Rng::new(seed);
    let walk = |_| {
        let steps = 3 + rng.below(12);
        let mut small = || (1 + rng.below(63)) as f64 / 64.0;
        let mut state = [small(), -small()];
        let states = Vec::from_fn(steps + 1, |_| {
            state = [state[0] + 1.0 + small(), state[1] - 1.0 - small()];
            state
        });
        let (pushes, rewards) =
            (Vec::from_fn(steps, |_| small()), Vec::from_fn(steps, |_| small()));
        let actions = Vec::from_fn(steps, |_| rng.below(3));
        Walk { states, actions, pushes, rewards, terminated: rng.below(2) == 0 }
    };
    Vec::from_fn(3 + seed as usize % 4, walk)
}

/// How a logger lays out steps.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    /// Ours, with episode and step, and a row for the final state.
    Numbered,
    /// The same rows, taken from each episode in turn.
    Interleaved,
    /// D4RL's: flags, and no final states.
    Flagged,
    /// Each row has the next state too.
    Transitions,
    Rlds,
    /// Gymnasium's vector environments: the row after an end is the reset.
    Autoreset,
    /// Each row has the action that led to it.
    Late,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Csv,
    Gzip,
    Shards(usize),
    JsonLines,
    JsonSplit,
}

/// What is done to one state value.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Blank,
    Text,
    Infinite,
    List,
    /// The file ends there.
    CutOff,
}

type Row = Vec<(&'static str, String)>;

fn rows(walks: &[Walk], layout: Layout, continuous: bool) -> Vec<Row> {
    let mut rows = Vec::new();
    for (episode, walk) in walks.iter().enumerate() {
        let steps = walk.actions.len();
        let has_final = !matches!(layout, Layout::Flagged | Layout::Transitions);
        for at in 0..steps + usize::from(has_final) {
            let step = if layout == Layout::Late { at.checked_sub(1) } else { Some(at) };
            let step = step.filter(|&step| step < steps);
            let filler = if matches!(layout, Layout::Rlds | Layout::Autoreset) { "0" } else { "" };
            let cell = |of: &dyn Fn(usize) -> String| step.map_or(filler.into(), of);
            let flag = |is: bool| cell(&|step| (step + 1 == steps && is).to_string());
            let action = |step: usize| {
                if continuous { walk.pushes[step] } else { walk.actions[step] as f64 }
            };
            let mut row = vec![
                ("obs_x", walk.states[at][0].to_string()),
                ("obs_y", walk.states[at][1].to_string()),
                ("action", cell(&|step| action(step).to_string())),
                ("reward", cell(&|step| walk.rewards[step].to_string())),
            ];
            if layout == Layout::Rlds {
                let flags = [at == 0, at == steps, at == steps && walk.terminated];
                row.extend(
                    ["is_first", "is_last", "is_terminal"]
                        .into_iter()
                        .zip(flags.map(|it| it.to_string())),
                );
            } else {
                row.extend([
                    ("terminated", flag(walk.terminated)),
                    ("truncated", flag(!walk.terminated)),
                ]);
            }
            match layout {
                Layout::Numbered | Layout::Interleaved => {
                    row.extend([("episode", episode.to_string()), ("step", at.to_string())]);
                }
                Layout::Transitions => {
                    row.extend(
                        ["next_obs_x", "next_obs_y"]
                            .into_iter()
                            .zip(walk.states[at + 1].map(|it| it.to_string())),
                    );
                }
                _ => {}
            }
            rows.push((if layout == Layout::Interleaved { at } else { 0 }, row));
        }
    }
    rows.sort_by_key(|(turn, _)| *turn);
    rows.into_iter().map(|(_, row)| row).collect()
}

/// The names and texts of the files.
fn files(rows: &[Row], format: Format) -> Vec<(String, String)> {
    let join = |row: &Row, cell: &dyn Fn(&str, &str) -> String| {
        Vec::from_iter(row.iter().map(|(name, value)| cell(name, value))).join(",")
    };
    let csv = |rows: &[Row]| {
        let lines = rows.iter().map(|row| join(row, &|_, value| value.into()) + "\n");
        join(&rows[0], &|name, _| name.into()) + "\n" + &String::from_iter(lines)
    };
    let json = |value: &str| if value.is_empty() { "NaN".into() } else { value.to_string() };
    let text = match format {
        Format::Csv | Format::Gzip => csv(rows),
        Format::Shards(size) => {
            let shards = rows.chunks(size).enumerate();
            return shards.map(|(index, rows)| (format!("part{index}.csv"), csv(rows))).collect();
        }
        Format::JsonLines => {
            let record = |row| join(row, &|name, value| format!("{name:?}:{}", json(value)));
            rows.iter().map(|row| format!("{{{}}}\n", record(row))).collect()
        }
        Format::JsonSplit => {
            let data = Vec::from_iter(rows.iter().map(|row| join(row, &|_, value| json(value))));
            let names = join(&rows[0], &|name, _| format!("{name:?}"));
            format!(r#"{{"columns":[{names}],"data":[[{}]]}}"#, data.join("],["))
        }
    };
    vec![("log.txt".into(), text)]
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

fn expected(walks: &[Walk], layout: Layout, continuous: bool) -> Demonstrations {
    let episodes = walks.iter().map(|walk| Episode {
        states: walk.states[..walk.states.len() - usize::from(layout == Layout::Flagged)]
            .as_flattened(),
        actions: (!continuous).then_some(&walk.actions),
        continuous_actions: continuous
            .then_some(ContinuousActions { dim: 1, values: &walk.pushes }),
        rewards: Some(&walk.rewards),
        end: Some(Status::from_flags(walk.terminated, true)),
        seed: None,
    });
    Demonstrations::from_episodes(2, episodes).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(2),
        failure_persistence: None,
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn episodes_come_back_or_their_fault_is_named(
        seed in any::<u64>(),
        continuous in any::<bool>(),
        layout in prop::sample::select(&[
            Layout::Numbered, Layout::Interleaved, Layout::Flagged, Layout::Transitions,
            Layout::Rlds, Layout::Autoreset, Layout::Late,
        ][..]),
        format in prop_oneof![
            Just(Format::Csv), Just(Format::Gzip), (5..20usize).prop_map(Format::Shards),
            Just(Format::JsonLines), Just(Format::JsonSplit),
        ],
        fault in prop::option::of(prop::sample::select(
            &[Fault::Blank, Fault::Text, Fault::Infinite, Fault::List, Fault::CutOff][..],
        )),
        place in any::<prop::sample::Index>(),
    ) {
        let walks = walks(seed);
        let mut rows = rows(&walks, layout, continuous);
        if let Some(fault) = fault {
            let at = 1 + place.index(rows.len() - 1);
            rows[at][1].1 = match fault {
                Fault::Blank => "",
                Fault::Text => "\"oops\"",
                Fault::Infinite => "Infinity",
                Fault::List => "\"[1 2]\"",
                Fault::CutOff => "-1@",
            }.into();
        }
        let files = files(&rows, format);
        let files = files.iter().map(|(name, text)| {
            let text = text.split('@').next().unwrap();
            (&**name, if format == Format::Gzip { gzip(text) } else { text.into() })
        });
        let loaded = load(folder(&Vec::from_iter(files)).path());
        match fault {
            None => prop_assert_eq!(loaded.unwrap(), expected(&walks, layout, continuous)),
            Some(Fault::Blank) => assert_says(loaded, "column obs_y: the state value is blank"),
            Some(Fault::Text) => assert_says(loaded, "column obs_y: \"oops\" is not a number"),
            Some(Fault::Infinite) => assert_says(loaded, "column obs_y: the state value is infinite"),
            Some(Fault::List) => assert_says(loaded, "values, but earlier ones have"),
            Some(Fault::CutOff) => assert_says(loaded, "cut off"),
        }
    }
}
