use demoshape_core::{Environment, Policy, Rng, Runner};
use demoshape_environments::{Cell, Cliffwalk, Gridworld, MapError, Mdp};

use crate::outcomes;

fn draw(grid: &Gridworld) -> String {
    let symbol = |row, column| match grid.cell(row, column) {
        Cell::Floor => '.',
        Cell::Wall => '#',
        Cell::Start => 'S',
        Cell::Goal => 'G',
    };
    let line = |row| (0..grid.columns()).map(|column| symbol(row, column)).collect::<String>();
    (0..grid.rows()).map(line).collect::<Vec<_>>().join("\n")
}

fn best_return(grid: &Gridworld) -> f64 {
    Mdp::of(grid).unwrap().best_return(grid.spec().horizon())
}

#[test]
fn an_open_grid_has_the_papers_optimum() {
    assert_eq!(draw(&Gridworld::open(2).unwrap()), ".G\nS.");
    assert_eq!(best_return(&Gridworld::open(100).unwrap()), -197.0);
    assert_eq!(best_return(&Gridworld::paper(10).unwrap()), -17.0);
}

#[test]
fn moves_go_up_down_left_and_right_unless_blocked() {
    let grid = Gridworld::from_map("...\n#SG\n...").unwrap();
    let after = |action| outcomes(&grid, &[1.0, 1.0], action).remove(0);
    assert_eq!([0, 1, 2, 3].map(|a| after(a).1), [[0.0, 1.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0]]);
    assert_eq!([2, 3].map(|a| (after(a).2, after(a).3)), [(-1.0, false), (0.0, true)]);
    for nowhere in [[1.0, 0.0], [3.0, 0.0], [0.5, 0.0], [-1.0, 0.0]] {
        assert!(outcomes(&grid, &nowhere, 0).is_empty());
    }
}

#[test]
fn slips_go_sideways_as_often_as_the_model_says() {
    let grid = Gridworld::from_map("..G\n.S.\n...").unwrap().with_slip(0.4).unwrap();
    let expected = [(0.6, [0.0, 1.0]), (0.2, [1.0, 0.0]), (0.2, [1.0, 2.0])];
    let mut runner = Runner::new(grid.clone(), 1).limited_to(1);
    let mut up = Policy(|_: &[f64], _: &mut Rng| 0);
    let seen: Vec<_> = (0..10_000).map(|_| runner.step(&mut up).next.to_vec()).collect();
    for (outcome, (chance, next)) in outcomes(&grid, &[1.0, 1.0], 0).into_iter().zip(expected) {
        assert_eq!((outcome.0, &outcome.1[..]), (chance, &next[..]));
        let count = seen.iter().filter(|&state| state == &next).count();
        assert!((count as f64 / 10_000.0 - chance).abs() < 0.02);
    }
}

#[test]
fn the_papers_grid_terminates_at_500_steps() {
    let grid = Gridworld::paper(10).unwrap();
    assert_eq!(
        [498.0, 499.0].map(|time| outcomes(&grid, &[5.0, 5.0, time], 0)[0].3),
        [false, true]
    );
}

#[test]
fn the_horizon_grows_with_the_route_and_the_slip() {
    let horizon =
        |size, slip| Gridworld::open(size).unwrap().with_slip(slip).unwrap().spec().horizon();
    assert_eq!([horizon(30, 0.0), horizon(101, 0.0), horizon(101, 0.5)], [500, 1_600, 3_200]);
}

#[test]
fn a_map_reads_the_same_however_it_was_saved() {
    let clean = "..G\nS#.";
    for map in
        ["\u{feff}..G\r\nS#.\r\n", "..G \t\nS#.  \n\n \n", "\n\n    ..G\n    S#.\n", "..g\ns#."]
    {
        assert_eq!(draw(&Gridworld::from_map(map).unwrap()), clean);
    }
}

#[test]
fn a_bad_map_names_its_fault_and_place() {
    for (map, error) in [
        ("\n..G\n SéX", MapError::Character('é', 3, 3)),
        ("S G", MapError::Character(' ', 1, 2)),
        ("..G\nS.", MapError::Ragged(2, 2, 3)),
        ("..G\n\nS..", MapError::Ragged(2, 0, 3)),
        ("SG\nG.", MapError::Repeated('G', 2, 1)),
        ("", MapError::Missing('S')),
        ("S.", MapError::Missing('G')),
        ("S#G", MapError::Unreachable),
        (&".".repeat(1_001), MapError::TooLarge(1)),
        (&".\n".repeat(1_001), MapError::TooLarge(1_001)),
    ] {
        assert_eq!(Gridworld::from_map(map).unwrap_err(), error);
    }
}

#[test]
fn sizes_and_slips_out_of_range_are_refused() {
    let message = Gridworld::open(1).unwrap_err().to_string();
    assert_eq!(message, "the size of a gridworld must be from 2 to 1000, but it is 1");
    assert!(Gridworld::maze(6, 0).is_err() && Gridworld::paper(usize::MAX).is_err());
    assert!(Cliffwalk::new(0).is_err());
    for slip in [-0.1, 1.0, f64::NAN] {
        assert!(Gridworld::open(3).unwrap().with_slip(slip).is_err());
    }
}

#[test]
fn a_maze_is_fixed_by_its_seed_and_all_its_floor_can_be_reached() {
    for (size, seed) in (7..24).zip(0..) {
        let map = draw(&Gridworld::maze(size, seed).unwrap());
        assert_eq!(map, draw(&Gridworld::maze(size, seed).unwrap()));
        assert_ne!(map, draw(&Gridworld::maze(size, seed + 100).unwrap()));
        // Floor can lie behind the goal, so a goal that blocks nothing takes its place.
        let walled = map.replace('G', ".").replace('\n', "#\n");
        let moved = Gridworld::from_map(&format!("{walled}#\nG{}", "#".repeat(size))).unwrap();
        let floor = map.chars().filter(|symbol| !"#\n".contains(*symbol)).count();
        assert_eq!(Mdp::of(&moved).unwrap().states(), floor + 1);
    }
}

#[test]
fn most_mazes_force_a_detour_and_have_a_longer_route_besides() {
    let (mut detours, mut longer_routes) = (0, 0);
    for seed in 0..10 {
        let maze = Gridworld::maze(21, seed).unwrap();
        let (map, best) = (draw(&maze), best_return(&maze));
        let mut blocked = map.match_indices('.').filter_map(|(at, _)| {
            Gridworld::from_map(&format!("{}#{}", &map[..at], &map[at + 1..])).ok()
        });
        detours += usize::from(best < -39.0);
        longer_routes += usize::from(blocked.any(|maze| best_return(&maze) <= best - 4.0));
    }
    assert!(detours >= 8 && longer_routes >= 8, "{detours} and {longer_routes}");
}
