use demoshape_core::Runner;

use super::super::Player;
use super::*;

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
