use std::fmt::Write;

use demoshape_core::{Policy, Rng, Runner};
use demoshape_demonstrations::record;
use demoshape_environments::platformer::{Platformer, Player};
use demoshape_environments::{
    Acrobot, CartPole, Cliffwalk, Demonstrator, Gridworld, MountainCar, Script,
};

use super::*;

type Task = Box<dyn Environment>;

fn play(task: &mut dyn Environment, mut script: Script, episodes: usize) -> Demonstrations {
    record(&mut Runner::new(task, 3).limited_to(script.steps), &mut *script.agent, episodes)
        .unwrap()
}

/// Every task that has a model, with a recording of it.
fn recordings(kind: Demonstrator) -> Vec<(Task, Demonstrations)> {
    macro_rules! all {
        ($($task:expr),*) => { vec![$({
            let (mut task, script) = ($task, $task.demonstrator(kind));
            let recording = play(&mut task, script, 4);
            (Box::new(task) as Task, recording)
        }),*] };
    }
    let grid = || Gridworld::open(8).unwrap();
    all![
        MountainCar::new(),
        MountainCar::sparse(),
        CartPole::new(),
        CartPole::paper(),
        Acrobot::new(),
        grid(),
        grid().with_slip(0.2).unwrap(),
        Gridworld::paper(10).unwrap(),
        Cliffwalk::new(6).unwrap()
    ]
}

fn drives() -> Demonstrations {
    play(&mut MountainCar::new(), MountainCar::new().demonstrator(Demonstrator::Noisy), 4)
}

fn changed<'a>(
    all: &'a Demonstrations,
    change: impl Fn(Episode<'a>) -> Episode<'a>,
) -> Demonstrations {
    Demonstrations::from_episodes(all.state_dim(), all.episodes().map(change)).unwrap()
}

/// A row for each step, with no header and no marks: the state before or after it, and its action.
fn bare_rows(all: &Demonstrations, after: bool, write: impl Fn(f64) -> String) -> Vec<String> {
    let rows = all.episodes().flat_map(|episode| {
        episode.states.chunks(all.state_dim()).skip(after.into()).zip(episode.actions.unwrap())
    });
    let cells = |state: &[f64]| String::from_iter(state.iter().map(|&value| write(value) + ","));
    rows.map(|(state, action)| format!("{}{action}\n", cells(state))).collect()
}

fn exactly(value: f64) -> String {
    value.to_string()
}

#[test]
fn a_clean_recording_has_no_false_finding_and_is_left_as_it_is() {
    for kind in Demonstrator::ALL {
        for (mut task, recording) in recordings(kind) {
            let name = format!("{kind} {}", task.spec().name());
            let may_fail = kind != Demonstrator::Good;
            for all in [recording.states_only(), recording] {
                let mut inspection = all.clone().inspect(Some(&mut task)).unwrap();
                inspection
                    .findings
                    .retain(|found| !(may_fail && found.code == Code::NeverSucceeds));
                assert_eq!(inspection.findings, [], "{name}");
                assert!(inspection.demonstrations == all, "{name}");
                assert_eq!(all.inspect(None).unwrap().findings, [], "{name}");
            }
        }
    }
}

#[test]
fn unmarked_episodes_are_parted_however_the_values_were_rounded() {
    let roundings: [fn(f64) -> String; 4] =
        [exactly, |v| (v as f32).to_string(), |v| format!("{v:.5e}"), |v| format!("{v:.4}")];
    for (mut task, recording) in recordings(Demonstrator::Noisy) {
        for write in roundings {
            let columns =
                format!("1-{0} action={1}", recording.state_dim(), recording.state_dim() + 1);
            let text = bare_rows(&recording, false, write).concat();
            let mut inspection = open(text, &columns, Some(&mut task)).unwrap();
            let name = task.spec().name();
            inspection.findings.retain(|finding| finding.code != Code::NeverSucceeds);
            assert_eq!(codes(&inspection), [Code::UnmarkedEpisodes], "{name}");
            let actions = inspection.demonstrations.episodes().map(|episode| episode.actions);
            assert!(actions.eq(recording.episodes().map(|episode| episode.actions)), "{name}");
        }
    }
}

#[test]
fn actions_beside_the_state_after_them_are_moved_back() {
    for (mut task, recording) in recordings(Demonstrator::Noisy) {
        let width = recording.state_dim();
        let late = changed(&recording, |e| Episode { states: &e.states[width..], seed: None, ..e });
        let inspection = late.inspect(Some(&mut task)).unwrap();
        assert_eq!(codes(&inspection)[0], Code::ShiftedActions, "{}", task.spec().name());
        let expected = changed(&recording, |episode| Episode {
            states: &episode.states[width..],
            actions: episode.actions.map(|actions| &actions[1..]),
            rewards: episode.rewards.map(|rewards| &rewards[1..]),
            seed: None,
            ..episode
        });
        assert!(inspection.demonstrations == expected, "{}", task.spec().name());
    }
}

#[test]
fn a_keyboard_log_that_runs_past_the_goal_is_repaired() {
    let (mut task, mut text) = (MountainCar::new(), String::new());
    let (mut rng, mut lengths) = (Rng::new(1), Vec::new());
    let mut driver = task.demonstrator(Demonstrator::Good).agent;
    for _ in 0..3 {
        let (mut state, mut next, mut goal) = ([0.0; 2], [0.0; 2], None);
        task.reset(&mut rng, &mut state);
        for time in 0..140 {
            let action = driver.act(&state, time, &mut rng);
            let ended = task.step(&state, action, &mut rng, &mut next).status.ends_episode();
            goal = goal.or(ended.then_some(time));
            state = next;
            writeln!(text, "{},{},{action}.0", state[0], state[1]).unwrap();
        }
        lengths.push((goal.unwrap(), Some(Status::Terminated)));
    }
    let inspection = open(text, "", Some(&mut task)).unwrap();
    let found = [Code::ShiftedActions, Code::RowsAfterEnd, Code::UnmarkedEpisodes];
    assert_eq!(codes(&inspection), found);
    assert!(inspection.findings.iter().all(|finding| finding.repaired));
    let all = inspection.demonstrations;
    assert_eq!(Vec::from_iter(all.episodes().map(|e| (e.actions.unwrap().len(), e.end))), lengths);
    assert!(!all.has_rewards());
}

#[test]
fn a_time_limit_marked_terminal_is_repaired_only_with_a_task() {
    let recording = play(&mut CartPole::new(), CartPole::new().demonstrator(Demonstrator::Good), 2);
    let marked =
        changed(&recording, |e| Episode { end: Some(Status::Terminated), seed: None, ..e });
    let proven = marked.clone().inspect(Some(&mut CartPole::new())).unwrap();
    assert_eq!(codes(&proven), [Code::TimeLimitAsTerminal]);
    assert!(proven.demonstrations.episodes().all(|e| e.end == Some(Status::Truncated)));
    let suspected = marked.clone().inspect(None).unwrap();
    assert_eq!(codes(&suspected), [Code::TimeLimitAsTerminal]);
    assert!(suspected.demonstrations == marked && !suspected.findings[0].repaired);
}

#[test]
fn rewards_of_another_task_are_dropped() {
    let inspection = drives().inspect(Some(&mut MountainCar::sparse())).unwrap();
    assert_eq!(codes(&inspection), [Code::ForeignRewards]);
    assert!(inspection.demonstrations == changed(&drives(), |e| Episode { rewards: None, ..e }));
}

#[test]
fn other_physics_is_reported_and_left_alone() {
    let text = bare_rows(&drives(), false, |value| exactly(value * 1.01)).concat();
    let inspection = open(&text, "", Some(&mut MountainCar::new())).unwrap();
    assert_eq!(codes(&inspection), [Code::WrongDynamics]);
    assert!(inspection.demonstrations == read(format!("x,v,action\n{text}")));
}

#[test]
fn a_recording_that_never_reaches_the_goal_is_reported() {
    for (mut task, recording) in recordings(Demonstrator::Unfinished) {
        let has_goal = !task.spec().name().contains("cartpole");
        let inspection = recording.inspect(Some(&mut task)).unwrap();
        assert_eq!(codes(&inspection) == [Code::NeverSucceeds], has_goal, "{}", task.spec().name());
    }
}

#[test]
fn shuffled_rows_are_unordered_pairs_and_stay_so_when_saved() {
    let (mut rows, mut rng) = (bare_rows(&drives(), false, exactly), Rng::new(5));
    rows.sort_by_cached_key(|_| rng.bits());
    let text = format!("x,v,action\n{}", rows.concat());
    for task in [None, Some(&mut MountainCar::new() as &mut dyn Environment)] {
        let inspection = open(&text, "", task).unwrap();
        assert_eq!(codes(&inspection), [Code::UnorderedPairs]);
        let (pairs, files) = (inspection.demonstrations, TempDir::new().unwrap());
        assert_eq!((pairs.is_ordered(), pairs.steps()), (false, rows.len()));
        pairs.save(files.path().join("a.csv"), false).unwrap();
        assert!(demoshape_demonstrations::load(files.path().join("a.csv")).unwrap() == pairs);
    }
}

#[test]
fn an_episode_that_hops_among_ids_is_not_taken_for_a_shuffle() {
    let states: Vec<_> = (0..60).map(|step| f64::from(step % 2 * 4)).collect();
    let episode = Episode { states: &states, end: Some(Status::Terminated), ..Episode::default() };
    let inspection = Demonstrations::from_episodes(1, [episode]).unwrap().inspect(None).unwrap();
    assert_eq!(inspection.findings, []);
}

#[test]
fn replay_picks_the_columns_that_names_do_not() {
    let mut grid = Gridworld::from_map("S..#\n.#..\n...G").unwrap();
    let expected = read("row,column,action\n0,0,3\n0,1,3\n0,2,1\n1,2,3\n1,3,1\n");
    for text in [
        "3,0,0\n3,0,1\n1,0,2\n3,1,2\n1,1,3\n",
        "x,y,action\n0,0,3\n1,0,3\n2,0,1\n2,1,3\n3,1,1\n",
        "0 0 3 -1\n0 1 3 -1\n0 2 1 -1\n1 2 3 -1\n1 3 1 0\n",
    ] {
        let all = open(text, "", Some(&mut grid)).unwrap().demonstrations;
        assert_eq!(changed(&all, |episode| Episode { end: None, ..episode }), expected, "{text}");
    }
    let huge_action = "x,y,action\n0,0,1e308\n1,0,3\n";
    assert_says(open(huge_action, "", Some(&mut grid)), "line 2, column action");
}

#[test]
fn a_task_with_no_model_replays_from_seeds_or_says_that_it_cannot() {
    let mut task = Platformer::new();
    let recording = play(&mut task, Player::Jumper.script(), 2);
    let clean = recording.clone().inspect(Some(&mut task)).unwrap();
    assert!(clean.findings.is_empty() && clean.replay.contains("seed in platformer"));
    assert!(clean.demonstrations == recording);

    let idle = [0; Platformer::TIME_LIMIT];
    let idle =
        changed(&recording, |e| Episode { actions: Some(&idle[..e.actions.unwrap().len()]), ..e });
    assert_eq!(codes(&idle.inspect(Some(&mut task)).unwrap()), [Code::WrongDynamics]);

    let unseeded = changed(&recording, |episode| Episode { seed: None, ..episode });
    let unseeded = unseeded.inspect(Some(&mut task)).unwrap();
    assert!(unseeded.findings.is_empty() && unseeded.replay.starts_with("cannot be replayed"));
}

#[test]
fn a_recording_from_a_grid_of_another_size_is_named_and_left_alone() {
    for kind in [Demonstrator::Good, Demonstrator::Noisy] {
        let mut grid = Gridworld::open(8).unwrap();
        let script = grid.demonstrator(kind);
        let recording = play(&mut grid, script, 5);
        for size in [9, 12] {
            let mut other = Gridworld::open(size).unwrap();
            let inspection = recording.clone().inspect(Some(&mut other)).unwrap();
            assert_eq!(codes(&inspection)[0], Code::WrongDynamics);
            assert!(inspection.findings[0].message.contains("another task"));
            assert!(inspection.demonstrations == recording);
        }
    }
}

#[test]
fn rows_with_fewer_digits_than_the_rest_still_follow() {
    let short = bare_rows(&drives(), false, |value| format!("{value:.4e}"));
    let long = bare_rows(&drives(), false, exactly);
    let text = [&short[..200], &long[200..]].concat().concat();
    let inspection = open(text, "", Some(&mut MountainCar::new())).unwrap();
    assert_eq!(codes(&inspection), [Code::UnmarkedEpisodes]);
}

#[test]
fn flags_that_come_a_row_late_are_overruled() {
    let (all, mut task) = (drives(), MountainCar::new());
    let late = all.episodes().flat_map(|episode| (0..episode.steps(2)).map(|step| step == 0));
    let rows = bare_rows(&all, false, exactly).into_iter().zip(late).enumerate();
    let rows = rows.map(|(at, (row, late))| format!("{},{row}", late && at > 0));
    let text = format!("timeout,x,v,action\n{}", String::from_iter(rows));
    let inspection = open(text, "", Some(&mut task)).unwrap();
    assert_eq!(codes(&inspection), [Code::SplitEpisodes, Code::UnmarkedEpisodes]);
    let lengths = |all: &Demonstrations| Vec::from_iter(all.episodes().map(|it| it.steps(2)));
    assert_eq!(lengths(&inspection.demonstrations), lengths(&all));
}

#[test]
fn a_replay_numbers_words_whatever_they_say() {
    for late in [false, true] {
        let numbers = format!("x,v,action\n{}", bare_rows(&drives(), late, exactly).concat());
        let words =
            numbers.replace(",0\n", ",z\n").replace(",1\n", ",none\n").replace(",2\n", ",a\n");
        let [numbers, words] =
            [numbers, words].map(|text| open(text, "", Some(&mut MountainCar::new())).unwrap());
        assert!(words.findings[0].message.contains("a is 2, none is 1, z is 0"));
        assert!(words.demonstrations == numbers.demonstrations);
    }
}

#[test]
fn a_recording_that_cannot_fit_is_refused_after_its_first_episodes() {
    let mut steps = 0;
    let mut idle = Policy(|_: &[f64], _: &mut Rng| {
        steps += 1;
        1
    });
    let mut runner = Runner::new(MountainCar::new(), 0);
    assert_says(record(&mut runner, &mut idle, 1_000_000), "record fewer");
    assert!(steps < 50_000);
}
