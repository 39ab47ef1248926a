use crate::{Agent, Environment, Rng, Status, Transition};

/// The one interaction loop. The caller pulls a step at a time, and episodes follow each other.
///
/// Each episode has a seed of its own, from which the environment and the agent get separate
/// streams. So an episode replays from its seed, and a run resumes from its count of episodes.
pub struct Runner<E> {
    environment: E,
    horizon: usize,
    seed: u64,
    episodes: u64,
    /// The steps of the episode under way, if there is one.
    time: Option<usize>,
    state: Box<[f64]>,
    previous: Box<[f64]>,
    environment_rng: Rng,
    agent_rng: Rng,
}

impl<E: Environment> Runner<E> {
    /// A run that `seed` fixes.
    pub fn new(environment: E, seed: u64) -> Self {
        let state: Box<[f64]> = vec![0.0; environment.spec().state_dim()].into();
        Self {
            horizon: environment.spec().horizon(),
            environment,
            seed,
            episodes: 0,
            time: None,
            previous: state.clone(),
            state,
            environment_rng: Rng::new(seed),
            agent_rng: Rng::new(seed),
        }
    }

    /// The same run, as it stands after `episodes` whole episodes.
    pub fn after(self, episodes: u64) -> Self {
        Self { episodes, time: None, ..self }
    }

    /// Truncates episodes after `steps`, if that is sooner than the task's horizon.
    pub fn limited_to(self, steps: usize) -> Self {
        Self { horizon: self.horizon.min(steps), ..self }
    }

    /// The task.
    pub fn environment(&self) -> &E {
        &self.environment
    }

    /// How many episodes have ended.
    pub fn episodes(&self) -> u64 {
        self.episodes
    }

    /// The seed of the episode that the next step belongs to. The environment draws from
    /// `Rng::new` of it, in `reset` and then in each `step`.
    pub fn episode_seed(&self) -> u64 {
        // 53 bits pass unharmed through JSON and through tools that read every number as a float.
        Rng::derive(self.seed, self.episodes) >> 11
    }

    /// The state that the next step begins in. This starts an episode if none is under way.
    pub fn state(&mut self) -> &[f64] {
        if self.time.is_none() {
            self.start();
        }
        &self.state
    }

    /// Gives up the episode under way, if there is one. It counts as ended.
    pub fn abandon(&mut self) {
        self.episodes += u64::from(self.time.take().is_some());
    }

    /// Lets `agent` act once and observe the result.
    #[inline(always)]
    pub fn step<A: Agent + ?Sized>(&mut self, agent: &mut A) -> Transition<'_> {
        let time = self.time.unwrap_or_else(|| self.start());
        std::mem::swap(&mut self.state, &mut self.previous);
        let (state, next) = (&*self.previous, &mut *self.state);

        let action = agent.act(state, time, &mut self.agent_rng);
        let step = self.environment.step(state, action, &mut self.environment_rng, next);
        let status = match step.status {
            Status::Running if time + 1 >= self.horizon => Status::Truncated,
            status => status,
        };
        let transition = Transition { state, action, reward: step.reward, next, status, time };
        agent.observe(&transition, &mut self.agent_rng);

        if status.ends_episode() {
            self.episodes += 1;
            self.time = None;
        } else {
            self.time = Some(time + 1);
        }
        transition
    }

    /// Steps to the end of an episode, and returns the sum of those rewards.
    pub fn episode<A: Agent + ?Sized>(&mut self, agent: &mut A) -> f64 {
        let mut total = 0.0;
        loop {
            let transition = self.step(agent);
            total += transition.reward;
            if transition.status.ends_episode() {
                return total;
            }
        }
    }

    #[cold]
    fn start(&mut self) -> usize {
        let seed = self.episode_seed();
        self.environment_rng = Rng::new(seed);
        self.agent_rng = Rng::new(!seed);
        self.environment.reset(&mut self.environment_rng, &mut self.state);
        *self.time.insert(0)
    }
}
