//! What unlisted pairs weigh: `unlisted` times the *product* of their ends. This is the one place that knows it.
//!
//! The product of two vertices is `mass(u) * mass(v)`, less the same product within each fuzzy group. Joining
//! vertices adds up their masses, group by group. The product is bilinear, so a contracted instance is an instance
//! again, and a vertex can be weighed against a whole cluster at once.
//!
//! With [layers](super::Layers), the groups are their sides, and the product is only that between opposite sides.

use std::borrow::Cow;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::{Label, MemberLists, Vertex, Weight};
use crate::work::parallel;

/// The mass of a vertex in integer units. Those of an instance sum to less than 2³¹.
pub type Mass = u32;

/// The part of a vertex's mass that lies in one fuzzy group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    /// The number of the group.
    pub group: u32,
    /// The mass in it.
    pub mass: Mass,
}

/// The masses of the vertices of an instance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Masses {
    totals: Vec<Mass>,
    /// Whether every product is 1, which spares large instances a cache miss for each pair.
    is_plain: bool,
    /// The shares of `v`, by ascending group, are `starts[v]..starts[v + 1]`. Both are empty if there are no groups.
    starts: Vec<u32>,
    shares: Vec<Share>,
    /// All groups are below this.
    group_limit: usize,
    is_layered: bool,
}

/// Masses as a short vector for each vertex, such that those of a cluster are their sum.
pub(crate) struct MassVectors<'a> {
    /// The vectors, one after another.
    pub entries: Cow<'a, [Mass]>,
    /// A product sums, over the entries of one vector, that entry times this one of the other, times this sign.
    pub couplings: Vec<(usize, Weight)>,
}

impl Masses {
    /// A mass of 1 for each vertex.
    pub fn plain(vertices: usize) -> Self {
        Self { totals: vec![1; vertices], is_plain: true, ..Self::default() }
    }

    /// Vertices with these masses, and `shares_of` each if `has_groups`.
    pub fn new<S: IntoIterator<Item = Share>>(
        totals: Vec<Mass>,
        has_groups: bool,
        shares_of: impl Fn(usize) -> S,
    ) -> Self {
        let (mut starts, mut shares) = (Vec::new(), Vec::new());
        if has_groups {
            starts.push(0);
            for v in 0..totals.len() {
                shares.extend(shares_of(v));
                starts.push(shares.len() as u32);
            }
        }
        if shares.is_empty() {
            starts.clear();
        }
        let is_plain = shares.is_empty() && totals.iter().all(|&mass| mass == 1);
        let group_limit = shares.iter().map(|share| share.group as usize + 1).max().unwrap_or(0);
        Self { totals, is_plain, starts, shares, group_limit, is_layered: false }
    }

    /// Vertices with these masses on the sides of layers.
    pub fn layered<S: Iterator<Item = Share>>(vertices: usize, shares_of: impl Fn(usize) -> S) -> Self {
        let totals = (0..vertices).map(|v| shares_of(v).map(|share| share.mass).sum()).collect();
        Self { is_layered: true, ..Self::new(totals, true, shares_of) }
    }

    /// The group in which a mass meets that in `group`.
    #[inline]
    fn opposite(&self, group: u32) -> u32 {
        group ^ u32::from(self.is_layered)
    }

    /// A product, from that of the whole masses and that of the shares that meet.
    #[inline]
    fn net(&self, whole: Weight, met: Weight) -> Weight {
        if self.is_layered { met } else { whole - met }
    }

    /// The entries in each of [`Self::vectors`].
    pub fn vector_width(&self) -> usize {
        if self.is_layered { self.group_limit.next_multiple_of(2).max(2) } else { self.group_limit + 1 }
    }

    /// The mass of each vertex in each group and, unless those are the sides of layers, in all.
    pub fn vectors(&self) -> MassVectors<'_> {
        if !self.has_groups() {
            return self.total_vectors();
        }
        let width = self.vector_width();
        let mut entries = vec![0; self.len() * width];
        for (v, vector) in (0..).zip(entries.chunks_mut(width)) {
            vector[width - 1] = if self.is_layered { 0 } else { self.of(v) };
            self.shares(v).iter().for_each(|share| vector[share.group as usize] = share.mass);
        }
        let sign = |entry: usize| if self.is_layered || entry == width - 1 { 1 } else { -1 };
        let coupling = |entry: usize| (self.opposite(entry as u32) as usize, sign(entry));
        MassVectors { entries: entries.into(), couplings: (0..width).map(coupling).collect() }
    }

    /// The same as if there were no groups.
    pub fn total_vectors(&self) -> MassVectors<'_> {
        MassVectors { entries: self.totals[..].into(), couplings: vec![(0, 1)] }
    }

    /// About the sum of the products of all pairs, or more where fuzzy groups are large.
    pub fn rough_products(&self) -> f64 {
        let total: u64 = self.totals.iter().map(|&mass| u64::from(mass)).sum();
        (total as f64).powi(2) / 2.0 / if self.is_layered { self.vector_width() as f64 } else { 1.0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.totals.len()
    }

    #[inline]
    pub fn of(&self, v: Vertex) -> Mass {
        self.totals[v as usize]
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    #[inline]
    pub fn has_groups(&self) -> bool {
        !self.shares.is_empty()
    }

    #[inline]
    pub fn shares(&self, v: Vertex) -> &[Share] {
        match self.has_groups() {
            true => &self.shares[self.starts[v as usize] as usize..self.starts[v as usize + 1] as usize],
            false => &[],
        }
    }

    /// The product of two vertices.
    #[inline]
    pub fn product(&self, u: Vertex, v: Vertex) -> Weight {
        if self.is_plain {
            return 1;
        }
        let whole = product(self.of(u), self.of(v));
        if self.has_groups() { self.net(whole, self.product_of_shares(u, v)) } else { whole }
    }

    fn product_of_shares(&self, u: Vertex, v: Vertex) -> Weight {
        let (a, b) = (self.shares(u), self.shares(v));
        if let ([a], [b]) = (a, b) {
            return if self.opposite(a.group) == b.group { product(a.mass, b.mass) } else { 0 };
        }
        let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        self.meet(few, many)
    }

    /// The products of the shares that meet.
    fn meet(&self, few: &[Share], many: &[Share]) -> Weight {
        let mass_in = |group| many.binary_search_by_key(&group, |share| share.group).map_or(0, |i| many[i].mass);
        few.iter().map(|share| product(share.mass, mass_in(self.opposite(share.group)))).sum()
    }

    /// Whether the products of `u` with all vertices are those of `v` times `mass(u) / mass(v)`.
    pub fn are_proportional(&self, u: Vertex, v: Vertex) -> bool {
        let scaled = |v, factor| self.shares(v).iter().map(move |share| (share.group, product(share.mass, factor)));
        scaled(u, self.of(v)).eq(scaled(v, self.of(u)))
    }

    /// The masses of some of the vertices.
    pub fn induced(&self, members: &[Vertex]) -> Self {
        if self.is_plain {
            return Self::plain(members.len());
        }
        let totals = parallel::collect(members.len(), |i| self.of(members[i]));
        let induced = Self::new(totals, self.has_groups(), |i| self.shares(members[i]).iter().copied());
        Self { is_layered: self.is_layered, ..induced }
    }

    /// The masses when each list of members is joined.
    pub fn contract(&self, joined: &MemberLists) -> Self {
        let total = |members: &[Vertex]| match self.is_plain {
            true => members.len() as Mass,
            false => members.iter().map(|&v| self.of(v)).sum(),
        };
        let totals = parallel::collect(joined.count(), |i| total(joined.members(i)));
        let contracted = Self::new(totals, self.has_groups(), |i| self.joined_shares(joined.members(i)));
        Self { is_layered: self.is_layered, ..contracted }
    }

    /// The sum of the products of the pairs that a clustering joins. Its labels are below the vertex count.
    pub fn product_inside(&self, labels: &[Label]) -> u64 {
        let mut clusters = ClusterMasses::empty(self, labels.len());
        let arrivals = (0..).zip(labels).map(|(v, &label)| {
            let product = clusters.product(v, label);
            clusters.add(v, label);
            product as u64
        });
        arrivals.sum()
    }

    /// The sum of the products of all pairs of these vertices, each taken in both directions.
    pub fn products_among(&self, members: &[Vertex]) -> Weight {
        let own_products: Weight = members.iter().map(|&v| self.product(v, v)).sum();
        let total: Mass = members.iter().map(|&v| self.of(v)).sum();
        let shares = self.joined_shares(members);
        self.net(product(total, total), self.meet(&shares, &shares)) - own_products
    }

    fn joined_shares(&self, members: &[Vertex]) -> Vec<Share> {
        let mut shares: Vec<Share> = members.iter().flat_map(|&v| self.shares(v)).copied().collect();
        shares.sort_unstable_by_key(|share| share.group);
        shares.dedup_by(|next, kept| {
            kept.mass += if next.group == kept.group { next.mass } else { 0 };
            next.group == kept.group
        });
        shares
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.totals[..]) + size_of_val(&self.starts[..]) + size_of_val(&self.shares[..])
    }
}

/// The product of two masses that share no group.
#[inline]
pub(crate) fn product(a: Mass, b: Mass) -> Weight {
    Weight::from(a) * Weight::from(b)
}

#[derive(Clone, Copy, Default)]
struct Cluster {
    mass: Mass,
    members: u32,
}

/// The masses of clusters whose members come and go.
#[derive(Clone)]
pub(crate) struct ClusterMasses<'a> {
    masses: &'a Masses,
    clusters: Vec<Cluster>,
    /// By label and group; only masses above 0. Threads would wait for each other to draw random seeds.
    shares: HashMap<(u32, u32), Mass, FixedState>,
    /// Kept only if some vertex has many shares.
    holders: Option<Holders>,
}

/// The members of each cluster that have shares. A hub with many is weighed against a small cluster by way of these,
/// since looking up its own for each cluster around it would take quadratic time.
#[derive(Clone)]
struct Holders {
    members: Vec<Vec<Vertex>>,
    /// Where each vertex stands among them, and how many shares they have in each cluster.
    places: Vec<u32>,
    share_counts: Vec<usize>,
}

impl Holders {
    /// Up to this many shares are always looked up.
    const FEW_SHARES: usize = 16;

    fn wanted_for(masses: &Masses, clusters: usize) -> Option<Self> {
        let is_wanted = masses.starts.windows(2).any(|ends| (ends[1] - ends[0]) as usize > Self::FEW_SHARES);
        is_wanted.then(|| Self {
            members: vec![Vec::new(); clusters],
            places: vec![0; masses.len()],
            share_counts: vec![0; clusters],
        })
    }

    fn add(&mut self, v: Vertex, shares: usize, label: usize) {
        self.places[v as usize] = self.members[label].len() as u32;
        self.members[label].push(v);
        self.share_counts[label] += shares;
    }

    fn remove(&mut self, v: Vertex, shares: usize, label: usize) {
        let (members, place) = (&mut self.members[label], self.places[v as usize]);
        members.swap_remove(place as usize);
        members.get(place as usize).inspect(|&&moved| self.places[moved as usize] = place);
        self.share_counts[label] -= shares;
    }
}

impl<'a> ClusterMasses<'a> {
    /// This many clusters with no members.
    pub fn empty(masses: &'a Masses, count: usize) -> Self {
        Self {
            masses,
            clusters: vec![Cluster::default(); count],
            shares: HashMap::default(),
            holders: Holders::wanted_for(masses, count),
        }
    }

    /// The clusters of these labels, which are below `count`.
    pub fn new(masses: &'a Masses, labels: impl IntoIterator<Item = u32>, count: usize) -> Self {
        let mut clusters = Self::empty(masses, count);
        (0..).zip(labels).for_each(|(v, label)| clusters.add(v, label));
        clusters
    }

    /// One cluster of all vertices.
    pub fn of_everyone(masses: &'a Masses) -> Self {
        if masses.has_groups() {
            return Self::new(masses, std::iter::repeat_n(0, masses.len()), 1);
        }
        let cluster =
            Cluster { mass: (0..masses.len() as Vertex).map(|v| masses.of(v)).sum(), members: masses.len() as u32 };
        Self { masses, clusters: vec![cluster], shares: HashMap::default(), holders: None }
    }

    #[inline]
    pub fn mass(&self, label: Label) -> Mass {
        self.clusters[label as usize].mass
    }

    #[inline]
    pub fn members(&self, label: Label) -> u32 {
        self.clusters[label as usize].members
    }

    #[inline]
    pub fn add(&mut self, v: Vertex, label: Label) {
        let cluster = &mut self.clusters[label as usize];
        (cluster.mass, cluster.members) = (cluster.mass + self.masses.of(v), cluster.members + 1);
        if let (Some(holders), shares @ 1..) = (&mut self.holders, self.masses.shares(v).len()) {
            holders.add(v, shares, label as usize);
        }
        for share in self.masses.shares(v) {
            *self.shares.entry((label, share.group)).or_default() += share.mass;
        }
    }

    #[inline]
    pub fn remove(&mut self, v: Vertex, label: Label) {
        let cluster = &mut self.clusters[label as usize];
        (cluster.mass, cluster.members) = (cluster.mass - self.masses.of(v), cluster.members - 1);
        if let (Some(holders), shares @ 1..) = (&mut self.holders, self.masses.shares(v).len()) {
            holders.remove(v, shares, label as usize);
        }
        for share in self.masses.shares(v) {
            let left = self.shares.get_mut(&(label, share.group)).expect("the vertex is a member");
            *left -= share.mass;
            if *left == 0 {
                self.shares.remove(&(label, share.group));
            }
        }
    }

    /// The sum of the products of `v` with the members of a cluster that it is not in.
    #[inline]
    pub fn product(&self, v: Vertex, label: Label) -> Weight {
        let whole = product(self.masses.of(v), self.clusters[label as usize].mass);
        if self.masses.has_groups() { self.masses.net(whole, self.product_of_shares(v, label)) } else { whole }
    }

    /// The sum of the products of `v` with the other members of its own cluster.
    #[inline]
    pub fn product_at_home(&self, v: Vertex, label: Label) -> Weight {
        self.product(v, label) - self.masses.product(v, v)
    }

    fn product_of_shares(&self, v: Vertex, label: Label) -> Weight {
        if let Some(holders) = &self.holders
            && holders.share_counts[label as usize] < self.masses.shares(v).len()
        {
            return holders.members[label as usize].iter().map(|&u| self.masses.product_of_shares(u, v)).sum();
        }
        let mass_in = |group| self.shares.get(&(label, self.masses.opposite(group))).copied().unwrap_or(0);
        self.masses.shares(v).iter().map(|share| product(share.mass, mass_in(share.group))).sum()
    }
}
