//! The one way in which techniques share work, and the one measure of their progress.
//!
//! Each contender for a turn has a usual share of the ticks. That doubles after a turn in which it gained at least
//! half as fast as the others lately did, and shrinks back after any other. So the turns go to what is paying, and
//! nothing is ever dropped. This is adaptive large neighbourhood search (Ropke and Pisinger, 2006) with a fair queue in
//! place of a roulette wheel. It shares a component between search and bound, the search between regions and the whole,
//! and either among its methods.

/// What a schedule knows of one contender.
#[derive(Clone, Copy, Default)]
pub struct Account {
    /// Its ticks so far, and those until it last gained.
    pub spent: u64,
    pub spent_until_gain: u64,
    /// Its ticks, each divided by the share that it had at the time.
    charged: f64,
    /// The logarithm of how much more than its usual share it gets.
    favour: f64,
}

/// What a contender did with one turn.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub ticks: u64,
    /// How much the cost fell or the bound rose.
    pub gain: f64,
}

/// The accounts of `N` contenders, which are known by their numbers.
#[derive(Clone)]
pub struct Schedule<const N: usize> {
    pub accounts: [Account; N],
    /// The recent gain for a tick.
    usual_rate: f64,
}

impl<const N: usize> Default for Schedule<N> {
    fn default() -> Self {
        Self { accounts: [Account::default(); N], usual_rate: 0.0 }
    }
}

impl<const N: usize> Schedule<N> {
    /// The shares that the contenders have now, given their usual ones.
    pub fn shares(&self, usual: [f64; N]) -> [f64; N] {
        std::array::from_fn(|who| usual[who] * self.accounts[who].favour.exp2())
    }

    /// Who is most due a turn of about so many ticks. One whose usual share is 0 gets none.
    pub fn next(&self, usual: [f64; N], ticks: f64) -> Option<usize> {
        let shares = self.shares(usual);
        let due = |&who: &usize| self.accounts[who].charged + ticks / shares[who];
        (0..N).filter(|&who| usual[who] > 0.0).min_by(|a, b| due(a).total_cmp(&due(b)))
    }

    /// Notes one contender's turn. It never gets more than `2^most_favour` times its usual share.
    pub fn book(&mut self, who: usize, usual: [f64; N], outcome: Outcome, most_favour: f64) {
        self.judge(who, outcome, most_favour);
        self.accounts[who].charged += outcome.ticks as f64 / self.shares(usual)[who];
        self.usual_rate = (self.usual_rate + outcome.rate()) / 2.0;
    }

    /// Notes a turn that the contenders took side by side, and so holds them against each other.
    pub fn book_all(&mut self, outcomes: [Outcome; N], most_favour: f64) {
        self.usual_rate = outcomes.iter().map(|outcome| outcome.rate()).sum::<f64>() / N as f64;
        (0..N).filter(|&who| outcomes[who].ticks > 0).for_each(|who| self.judge(who, outcomes[who], most_favour));
    }

    fn judge(&mut self, who: usize, outcome: Outcome, most_favour: f64) {
        let (account, is_paying) = (&mut self.accounts[who], outcome.rate() > self.usual_rate / 2.0);
        account.favour = (account.favour + if is_paying { 1.0 } else { -0.5 }).clamp(0.0, most_favour);
        account.spent += outcome.ticks;
        if outcome.gain > 0.0 {
            account.spent_until_gain = account.spent;
        }
    }

    /// The schedule for a part with this share of the size.
    pub fn scaled(&self, share: f64) -> Self {
        let scaled = |account: Account| Account {
            spent: (account.spent as f64 * share) as u64,
            charged: account.charged * share,
            ..account
        };
        Self { accounts: self.accounts.map(scaled), ..*self }
    }

    /// The schedule for a whole, from those of its parts.
    pub fn merged<'a>(parts: impl ExactSizeIterator<Item = &'a Self>) -> Self {
        let (mut whole, count) = (Self::default(), parts.len() as f64);
        for part in parts {
            whole.usual_rate += part.usual_rate / count;
            for (sum, account) in whole.accounts.iter_mut().zip(part.accounts) {
                sum.spent += account.spent;
                sum.charged += account.charged;
                sum.favour += account.favour / count;
            }
        }
        whole
    }
}

impl Outcome {
    fn rate(self) -> f64 {
        self.gain / self.ticks.max(1) as f64
    }
}

/// The value that some work had reached after so many ticks. Higher is better.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub ticks: u64,
    pub value: f64,
}

/// The best value after each turn of some work, by which it is judged to have stalled.
#[derive(Clone, Default)]
pub struct Pace(Vec<Mark>);

impl Pace {
    pub fn starting_at(mark: Mark) -> Self {
        Self(vec![mark])
    }

    pub fn push(&mut self, Mark { ticks, value }: Mark) {
        self.0.push(Mark { ticks, value: self.latest().map_or(value, |latest| latest.value.max(value)) });
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn latest(&self) -> Option<Mark> {
        self.0.last().copied()
    }

    /// What so many of the latest turns took and gained, if there have been that many.
    pub fn over(&self, turns: usize) -> Option<Outcome> {
        let (now, earlier) = (self.latest()?, self.0[self.len().checked_sub(turns + 1)?]);
        Some(Outcome { ticks: now.ticks - earlier.ticks, gain: now.value - earlier.value })
    }

    /// The gain for a tick in the latest third of the turns, and at least two.
    pub fn rate(&self) -> Option<f64> {
        self.over((self.len() / 3).max(2)).map(Outcome::rate)
    }

    /// What was gained since the ticks were half of what they are.
    pub fn latest_doubling(&self) -> Option<f64> {
        let now = self.latest()?;
        let turns = self.0.iter().rev().position(|mark| 2 * mark.ticks <= now.ticks).filter(|&turns| turns > 0)?;
        self.over(turns).map(|outcome| outcome.gain)
    }
}
