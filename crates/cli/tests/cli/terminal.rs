//! The command in a pseudo-terminal.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};

use demoshape::{Config, Demonstrations, Rng, Status, Task, load};
use pty_process::blocking::{Command, Pty, open};

use crate::user::{PROGRAM, User, wait_until};

const TAKEN_OVER: &str = "\x1b[?1049h";
const GIVEN_BACK: &str = "\x1b[?1049l";

struct Terminal {
    pty: Arc<Pty>,
    child: Child,
    shown: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    fn start(user: &User, line: &str) -> Self {
        let (pty, pts) = open().unwrap();
        pty.resize(pty_process::Size::new(40, 100)).unwrap();
        let command = Command::new(PROGRAM).args(line.split_whitespace()).env("TERM", "xterm");
        let child = command.current_dir(user.path("")).spawn(pts).unwrap();
        let terminal = Self { pty: Arc::new(pty), child, shown: Arc::default() };
        let (pty, shown) = (terminal.pty.clone(), terminal.shown.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = (&*pty).read(&mut buffer) {
                shown.lock().unwrap().extend(&buffer[..count]);
            }
        });
        terminal
    }

    #[track_caller]
    fn shows(&self, text: &str) -> &Self {
        wait_until(|| String::from_utf8_lossy(&self.shown.lock().unwrap()).contains(text));
        self
    }

    fn press(&self, keys: &str) -> &Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    fn exit_code(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().ok();
    }
}

fn actions(played: &Demonstrations) -> Vec<Vec<usize>> {
    played.episodes().map(|episode| episode.actions.unwrap().to_vec()).collect()
}

fn assert_replays_from_its_seeds(played: &Demonstrations, task: &str) {
    let mut environment = Task::from_config(Config::of_task(task)).unwrap().0.environment();
    for episode in played.episodes() {
        let (mut rng, mut state) = (Rng::new(episode.seed.unwrap()), vec![0.0; played.state_dim()]);
        environment.reset(&mut rng, &mut state);
        let (mut states, mut rewards) = (state.clone(), Vec::new());
        for &action in episode.actions.unwrap() {
            rewards.push(environment.step(&state.clone(), action, &mut rng, &mut state).reward);
            states.extend(&state);
        }
        assert_eq!((episode.states, episode.rewards), (&states[..], Some(&rewards[..])));
    }
}

#[test]
fn each_key_is_recorded_beside_the_state_that_it_was_pressed_in() {
    let user = User::new();
    let terminal =
        Terminal::start(&user, "record gridworld --set task.size=3 --by human --out a.csv");
    terminal
        .shows(TAKEN_OVER)
        .press("\x1b[A\x1b[Cwd")
        .shows(GIVEN_BACK)
        .shows("Saved a.csv: 4 steps");
    assert_eq!(terminal.exit_code(), Some(0));
    let played = load(user.path("a.csv")).unwrap();
    assert_eq!(actions(&played), [[0, 3, 0, 3]]);
    let episode = played.episodes().next().unwrap();
    assert_eq!(episode.states, [2., 0., 1., 0., 1., 1., 0., 1., 0., 2.]);
    assert_eq!(episode.end, Some(Status::Terminated));
}

#[test]
fn quitting_and_ctrl_c_keep_play_that_replays_exactly_from_its_seeds() {
    for (task, keys, quit, least_episodes) in
        [("platformer", "dddwdxddwdd", "q", 1), ("cartpole", "d", "\x03", 3)]
    {
        let user = User::new();
        let line = format!("record {task} --by human --speed 0 --episodes 99 --seed 5 --out a.csv");
        let terminal = Terminal::start(&user, &line);
        terminal.shows(TAKEN_OVER).press(&keys.repeat(40)).press(quit).shows(GIVEN_BACK);
        assert_eq!(terminal.exit_code(), Some(0));
        let played = load(user.path("a.csv")).unwrap();
        assert_eq!(played.steps(), 40 * keys.len());
        assert!(played.episodes().len() >= least_episodes);
        assert_replays_from_its_seeds(&played, task);
    }
}

#[test]
fn play_that_cannot_be_written_where_it_was_asked_for_is_saved_elsewhere() {
    let user = User::new();
    std::fs::create_dir(user.path("gone")).unwrap();
    let terminal = Terminal::start(&user, "record gridworld --by human --out gone/a.demo");
    terminal.shows(TAKEN_OVER);
    std::fs::remove_dir(user.path("gone")).unwrap();
    terminal.press("wwdq").shows("help: your play is safe in");
    assert_eq!(terminal.exit_code(), Some(1));
    assert_eq!(actions(&load(&user.list("")[0]).unwrap()), [[0, 0, 3]]);
}

#[test]
fn watching_an_agent_gives_the_return_that_eval_measures() {
    let user = User::new();
    user.run("train mountaincar-sparse --steps 3000 --save a.agent");
    let (result, _) = user.run("eval a.agent --episodes 2");
    let terminal = Terminal::start(&user, "eval a.agent --episodes 2 --watch --speed 1000");
    terminal.shows(TAKEN_OVER).shows(GIVEN_BACK).shows(result.trim());
    assert_eq!(terminal.exit_code(), Some(0));
}

#[test]
fn long_work_shows_its_progress_and_stops_at_ctrl_c() {
    let user = User::new();
    let terminal = Terminal::start(&user, "compare cliffwalk --steps 1e12 --threads 1");
    terminal.shows("0%").press("\x03").shows("error: stopped");
    assert_eq!(terminal.exit_code(), Some(130));
}
