use demoshape_core::{Environment, Rng, Runner};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::super::{Figure, Player, Sprite};
use super::*;
use crate::{Demonstrator, conformance};

#[test]
fn the_scripted_players_score_as_they_do_in_the_original() {
    const EPISODES: u64 = 2000;
    let originals = [(-441.0, 60.0), (15.0, 150.0), (620.0, 200.0)];
    for (mut player, (original, tolerance)) in Player::ALL.into_iter().zip(originals) {
        let mut runner = Runner::new(Platformer::new(), 0);
        let (mut score, mut wins, mut ticks) = (0.0, 0, 0);
        while runner.episodes() < EPISODES {
            let step = runner.step(&mut player);
            score += step.reward / EPISODES as f64;
            wins += u64::from(step.reward > 512.0);
            ticks += 1;
        }
        println!("{}: {score:.0}, {wins} wins, {} ticks", player.name(), ticks / EPISODES);
        assert!((score - original).abs() < tolerance, "{}: {score}", player.name());
    }
}

#[test]
fn players_are_found_by_name() {
    assert_eq!(Player::ALL.map(|player| player.name().parse::<Player>().unwrap()), Player::ALL);
    let error = "leaper".parse::<Player>().unwrap_err().to_string();
    assert!(error.contains("\"leaper\"") && error.ends_with("random, rightward, jumper"));
}

#[test]
fn every_flawed_demonstrator_scores_less_than_the_good_one() {
    let [good, noisy, unfinished, misleading] = Demonstrator::ALL.map(|kind| {
        let mut script = Platformer::new().demonstrator(kind);
        let mut runner = Runner::new(Platformer::new(), 0).limited_to(script.steps);
        (0..2000).map(|_| runner.episode(&mut *script.agent)).sum::<f64>() / 2000.0
    });
    println!(
        "good {good:.0}, noisy {noisy:.0}, unfinished {unfinished:.0}, misleading {misleading:.0}"
    );
    assert!(good > noisy.max(unfinished) && noisy.min(unfinished) > misleading);
}

#[test]
fn the_game_conforms() {
    conformance::check(&mut Platformer::new()).unwrap();
}

/// Actions that are each held for a while and lean to the right, so that play gets somewhere.
fn spells() -> impl Strategy<Value = Vec<(usize, usize)>> {
    let action = prop_oneof![0..12_usize, prop::sample::select(vec![2, 5, 8, 11])];
    prop::collection::vec((action, 1..10_usize), 300)
}

/// Plays one episode, and gives each state and reward. `check` sees the game after each tick.
fn play(
    game: &mut Platformer,
    seed: u64,
    spells: &[(usize, usize)],
    check: impl Fn(&Platformer, &[f64]),
) -> Vec<([f64; 27], f64)> {
    let (rng, mut state) = (&mut Rng::new(seed), [0.0; 27]);
    game.reset(rng, &mut state);
    let mut episode = vec![(state, 0.0)];
    for action in spells.iter().flat_map(|&(action, ticks)| std::iter::repeat_n(action, ticks)) {
        let step = game.step(&state.clone(), action, rng, &mut state);
        check(game, &state);
        episode.push((state, step.reward));
        if step.status.ends_episode() {
            break;
        }
    }
    episode
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_player_or_walker_is_ever_inside_a_solid_tile(seed: u64, spells in spells()) {
        play(&mut Platformer::new(), seed, &spells, |game, _| {
            let walks = |figure| matches!(figure, Figure::Hero { .. } | Figure::Walker);
            for sprite @ Sprite { x, y, height, .. } in game.sprites().filter(|s| walks(s.figure)) {
                assert!(y < 14.0 * 16.0, "{sprite:?} is under the ground");
                for x in [x - 4.0, x + 4.0] {
                    for y in [y - height, y - height / 2.0, y] {
                        let tile = game.tile((x / 16.0).floor() as i32, (y / 16.0).floor() as i32);
                        let open = [Tile::Sky, Tile::Coin, Tile::Hill, Tile::Platform];
                        assert!(open.contains(&tile), "{sprite:?} is in {tile:?}");
                    }
                }
            }
        });
    }

    #[test]
    fn features_stay_in_range(seed: u64, spells in spells()) {
        play(&mut Platformer::new(), seed, &spells, |game, state| {
            assert!(conformance::admits(game.spec(), state, 0), "{state:?}");
        });
    }

    #[test]
    fn one_seed_gives_one_episode_whatever_came_before(seeds: [u64; 2], spells in spells()) {
        let mut game = Platformer::new();
        let [first, _, again] = [0, 1, 0].map(|at| play(&mut game, seeds[at], &spells, |_, _| {}));
        prop_assert_eq!(first, again);
    }
}
