// The records that the page holds, and how they are shown. Users' text only ever goes into text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const LONGEST_CLOSED_VALUE = 160;
const ROWS_AT_ONCE = 50;

// A cluster's held records have consecutive places, from `first`.
const clusterOf = [];
const clusters = data.clusters.map(([name, size, held]) => {
  const cluster = { name, size, held, first: clusterOf.length };
  for (let member = 0; member < held; member++) clusterOf.push(cluster);
  return cluster;
});
const membersOf = (cluster) => Array.from({ length: cluster.held }, (_, member) => cluster.first + member);
const recordsById = new Map();
data.ids.forEach((id, record) => recordsById.set(id, record));

const amount = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === ""));
  return made;
}

const button = (onclick, ...children) => element("button", { onclick }, ...children);
const note = (...children) => element("p", { className: "note" }, ...children);

// A long text is cut between two words, and opens on a click.
function value(text) {
  if (text.length <= LONGEST_CLOSED_VALUE) return text;
  const start = text.slice(0, LONGEST_CLOSED_VALUE).replace(/(\S)\s+\S*$|[\ud800-\udbff]$/, "$1");
  const summary = element("summary", {}, element("span", {}, `${start} …`));
  return element("details", { className: "long" }, summary, element("div", {}, text));
}

function recordLink(record, text = data.ids[record]) {
  const link = element("button", { className: "link", title: text }, text);
  link.dataset.record = data.ids[record];
  return link;
}

function valueCells(record) {
  const row = data.rows[record];
  if (row === null) return element("td", { colSpan: data.columns.length, className: "absent" }, "not in the table of records");
  return (row ?? []).map((text) => element("td", {}, value(text)));
}

// A table that shows its first rows, and more on request. `cells` makes those of one item.
function table(heads, items, cells, atOnce = ROWS_AT_ONCE) {
  const body = element("tbody");
  const more = button(() => extend(ROWS_AT_ONCE));
  function extend(count) {
    const shown = body.children.length;
    body.append(...items.slice(shown, shown + count).map((item) => element("tr", {}, ...cells(item))));
    const left = items.length - body.children.length;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    more.hidden = left === 0;
  }
  extend(atOnce);
  const head = element("thead", {}, element("tr", {}, heads.map((text) => element("th", {}, text))));
  return element("div", {}, element("div", { className: "scroll" }, element("table", {}, head, body)), more);
}

// Each record of a cluster that links lead to from `start`, the nearest first, with its step back: [record, score].
function reach(start) {
  const neighbours = new Map(membersOf(clusterOf[start]).map((member) => [member, []]));
  for (const [member, steps] of neighbours) {
    const link = data.links?.[member];
    if (!link) continue;
    steps.push(link);
    neighbours.get(link[0]).push([member, link[1]]);
  }
  const reached = new Map([[start, null]]);
  for (const record of reached.keys()) {
    for (const [next, score] of neighbours.get(record)) if (!reached.has(next)) reached.set(next, [record, score]);
  }
  return reached;
}

// The chain from the start of `reached` to a record. The middle of a long one opens on a click.
function chain(reached, end, most = 4) {
  const steps = [];
  for (let record = end; reached.get(record); record = reached.get(record)[0]) steps.push(record);
  steps.reverse();
  const step = (record) => [" ", element("span", { className: "score" }, reached.get(record)[1]), " ", recordLink(record)];
  const shown = element("span", { className: "chain" }, recordLink(reached.keys().next().value));
  if (steps.length <= most) {
    steps.forEach((record) => shown.append(...step(record)));
  } else {
    const open = button(() => shown.replaceWith(chain(reached, end, Infinity)), `${steps.length - 2} more`);
    shown.append(...step(steps[0]), " ", open, ...step(end));
  }
  return shown;
}

