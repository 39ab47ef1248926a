//! One tick of the game: what happens when things meet, and what it is worth.

use std::ops::Range;

use demoshape_core::Step;

use super::body::Body;
use super::enemy::{Enemy, Species};
use super::hero::Hero;
use super::item::{Fireball, PowerUp};
use super::level::{Level, cell, edge, rows};
use super::{Controls, Mode, Platformer, Prize, Tile};

const WIN: f64 = 1024.0;
const LOSS: f64 = -512.0;
const HURT: f64 = -42.0;
const STOMP: f64 = 10.0;
const COIN: f64 = 16.0;
const MUSHROOM: f64 = 58.0;
const FLOWER: f64 = 64.0;

#[derive(Clone, Debug)]
pub(super) struct World {
    pub(super) level: Level,
    pub(super) hero: Hero,
    pub(super) enemies: Vec<Enemy>,
    pub(super) power_ups: Vec<PowerUp>,
    pub(super) fireballs: Vec<Fireball>,
    pub(super) ticks: usize,
    /// The columns that were within a tile of the view at the last tick.
    near: Range<i32>,
}

impl Default for World {
    fn default() -> Self {
        Self {
            level: Level::default(),
            hero: Hero::new(Mode::Small),
            enemies: Vec::new(),
            power_ups: Vec::new(),
            fireballs: Vec::new(),
            ticks: 0,
            near: 0..0,
        }
    }
}

impl World {
    /// Begins an episode in the level that it holds.
    pub(super) fn start(&mut self, mode: Mode) {
        self.hero = Hero::new(mode);
        self.enemies.clear();
        self.power_ups.clear();
        self.fireballs.clear();
        self.ticks = 0;
        self.near = 0..0;
        self.wake_enemies();
    }

    /// The left edge of the view.
    pub(super) fn camera(&self) -> f64 {
        let last = edge(Platformer::COLUMNS) - Platformer::VIEW;
        (self.hero.body.x - Platformer::VIEW / 2.0).clamp(0.0, last)
    }

    #[inline]
    pub(super) fn tick(&mut self, controls: Controls) -> Step {
        self.ticks += 1;
        let mut reward = self.move_hero(controls);
        self.wake_enemies();
        reward += self.move_enemies() + self.move_power_ups();
        self.move_fireballs();

        let won = self.hero.alive && self.hero.body.x >= edge(Platformer::COLUMNS - 1);
        let lost = !self.hero.alive || self.ticks >= Platformer::TIME_LIMIT;
        match (won, lost) {
            (true, _) => Step::new(reward + WIN, true),
            (false, true) => Step::new(reward + LOSS, true),
            (false, false) => Step::new(reward, false),
        }
    }

    fn move_hero(&mut self, controls: Controls) -> f64 {
        let throws = self.hero.mode == Mode::Fire && self.hero.run_released && controls.run;
        if throws && self.fireballs.len() < 2 {
            self.fireballs.push(Fireball::thrown_by(&self.hero));
        }
        let ceiling = self.hero.tick(controls, &self.level);
        let mut coins = ceiling.map_or(0, |row| self.bump(row));
        // A fast fall is longer than a tile, so coins count along the whole of it.
        let (now, before) = (&self.hero.body, &self.hero.before);
        for column in now.columns() {
            coins += self.level.take_coins(column, now.rows() | before.rows());
        }
        COIN * f64::from(coins)
    }

    /// Hits the block in `row` that is most over the hero's head, and counts the coins won.
    fn bump(&mut self, row: i32) -> u32 {
        let [left, right] = self.hero.body.columns();
        let column = [cell(self.hero.body.x), left]
            .into_iter()
            .find(|&column| self.level.column(column).solid & rows(row, row) != 0)
            .unwrap_or(right);
        let (remains, coins) = match self.level.tile(column, row) {
            Tile::Brick(None) if self.hero.mode == Mode::Small => (Tile::Brick(None), 0),
            Tile::Brick(None) => (Tile::Sky, 0),
            Tile::Bonus(Prize::Coins(count @ 2..)) => (Tile::Bonus(Prize::Coins(count - 1)), 1),
            Tile::Bonus(Prize::Coins(_)) | Tile::Brick(Some(Prize::Coins(_))) => (Tile::Spent, 1),
            Tile::Bonus(Prize::PowerUp) | Tile::Brick(Some(Prize::PowerUp)) => {
                self.power_ups.push(PowerUp::new(column, row, self.hero.mode));
                (Tile::Spent, 0)
            }
            _ => return 0,
        };
        self.level.set(column, row, remains);
        self.enemies.retain(|Enemy { body, species, .. }| {
            let on_top = body.columns().contains(&column) && cell(body.y) == row - 1;
            !(on_top && *species == Species::Walker)
        });
        coins + self.level.take_coins(column, rows(row - 1, row - 1))
    }

    /// Lets out the enemies whose homes have just come within a tile of the view.
    fn wake_enemies(&mut self) {
        let first = cell(self.camera()) - 1;
        let near = first..first + cell(Platformer::VIEW) + 3;
        let before = std::mem::replace(&mut self.near, near.clone());
        let fresh = if near.end > before.end { before.end..near.end } else { first..before.start };
        for column in fresh {
            for row in self.level.release_enemies(column) {
                self.enemies.push(Enemy::new(&self.level, column, row, self.hero.body.x));
            }
        }
    }

    /// A test of whether a body is near enough to the view to go on existing.
    fn in_play(&self) -> impl Fn(&Body) -> bool + use<> {
        let middle = self.camera() + Platformer::VIEW / 2.0;
        move |body| (body.x - middle).abs() <= Platformer::VIEW / 2.0 + 64.0
    }

    fn move_enemies(&mut self) -> f64 {
        let in_play = self.in_play();
        let Self { level, hero, enemies, .. } = self;
        let mut reward = 0.0;
        enemies.retain_mut(|enemy| {
            enemy.tick(level, hero.body.x);
            if !in_play(&enemy.body) {
                level.house_enemy(enemy.home.0, enemy.home.1);
                return false;
            }
            if !hero.body.touches(&enemy.body, 12.0) {
                return true;
            }
            let stomped = enemy.species == Species::Walker && hero.comes_down_on(&enemy.body);
            if stomped {
                hero.bounce();
                reward += STOMP;
            } else if hero.hit() {
                reward += HURT;
            }
            !stomped
        });
        reward
    }

    fn move_power_ups(&mut self) -> f64 {
        let in_play = self.in_play();
        let Self { level, hero, power_ups, .. } = self;
        let mut reward = 0.0;
        power_ups.retain_mut(|item| {
            item.tick(level);
            let taken = hero.body.touches(&item.body, 16.0);
            if taken {
                reward += if item.grants == Mode::Large { MUSHROOM } else { FLOWER };
                reward += if hero.mode >= item.grants { COIN } else { 0.0 };
                hero.mode = hero.mode.max(item.grants);
            }
            !taken && in_play(&item.body)
        });
        reward
    }

    fn move_fireballs(&mut self) {
        let in_play = self.in_play();
        let Self { level, enemies, fireballs, .. } = self;
        fireballs.retain_mut(|fireball| {
            if !fireball.tick(level) || !in_play(&fireball.body) {
                return false;
            }
            let struck = enemies.iter().position(|enemy| fireball.body.touches(&enemy.body, 16.0));
            struck.map(|index| enemies.remove(index)).is_none()
        });
    }
}
