// The doubtful decisions, one at a time, so that a key always marks the pair in view.

const VERDICT_KEYS = ["S", "D", "U"];
const MOST_COMPANIONS = 4;
const decisions = (data.decisions ?? []).map((decision) => ({ ...decision, pair: pairOf(decision.records) }));
let current = 0;

// The two records side by side, with the values that differ set off.
function comparison(records) {
  const row = (name, cells, className = "") => element("tr", { className }, element("th", {}, name), cells);
  const rows = records.map((record) => data.rows[record]);
  const cell = (values, column) =>
    values ? element("td", {}, value(values[column])) : element("td", { className: "absent" }, "not in the table of records");
  const differs = (column) => rows.every(Boolean) && rows[0][column] !== rows[1][column];
  return element(
    "table",
    { className: "comparison" },
    row("Record", records.map((record) => element("td", {}, recordLink(record)))),
    data.columns.map((name, column) => row(name, rows.map((values) => cell(values, column)), differs(column) ? "differs" : "")),
  );
}

function companions(anchor, { records, rivals }, title) {
  const cluster = clusterOf[anchor];
  const near = new Set([...rivals.filter((rival) => clusterOf[rival] === cluster), ...reach(anchor).keys(), ...membersOf(cluster)]);
  const others = [...near].filter((record) => !records.includes(record));
  const count = cluster.size - records.filter((record) => clusterOf[record] === cluster).length;
  if (count === 0) return [];
  const cells = (record) => [element("td", {}, recordLink(record), rivals.includes(record) && " (the rival)"), valueCells(record)];
  const head = element("h3", {}, title, ` in the entity ${cluster.name}: ${amount(count, "other record")}`);
  return [head, table(["Record", ...data.columns], others, cells, MOST_COMPANIONS)];
}

function showDecision(index) {
  current = Math.max(0, Math.min(index, decisions.length - 1));
  const decision = decisions[current];
  const [left, right] = decision.records;
  const together = clusterOf[left] === clusterOf[right];
  const reasons = decision.reasons.map((reason) => element("li", {}, reason));
  const reached = together && reach(left);
  if (together && reached.has(right) && reached.get(right)[0] !== left) {
    reasons.splice(1, 0, element("li", {}, "The strongest chain between them: ", chain(reached, right)));
  }
  const step = (by, name, key) =>
    element("button", { onclick: () => turnTo(current + by), disabled: !decisions[current + by] }, name, " ", element("kbd", {}, key));
  byId("decision").replaceChildren(
    element(
      "div",
      { className: "line" },
      element("h2", {}, `${current + 1} of ${decisions.length}. Are these two the same?`),
      verdictButtons(decision.pair, { keys: VERDICT_KEYS, choose: decide }),
      element("span", {}, step(-1, "Back", "←"), " ", step(1, "Next", "→")),
    ),
    comparison(decision.records),
    element("h3", {}, `They are now ${together ? "together" : "apart"}.`),
    element("ul", {}, reasons),
    ...(together
      ? companions(left, decision, "With them")
      : [...companions(left, decision, "With the left one"), ...companions(right, decision, "With the right one")]),
  );
  showProgress();
}

// Whether the top of the pair is on the screen, and not under the bar of the marks.
function isPairInView() {
  const { top } = byId("decision").querySelector(".comparison").getBoundingClientRect();
  return top >= byId("saving").getBoundingClientRect().bottom && top < innerHeight - 80;
}

function turnTo(index) {
  showDecision(index);
  if (!isPairInView()) scrollBy(0, byId("decision").getBoundingClientRect().top - byId("saving").offsetHeight);
}

function decide(verdict) {
  mark(decisions[current].pair, verdict);
  const isLast = current === decisions.length - 1;
  byId("last").textContent = `Decision ${current + 1}: ${VERDICT_NAMES.get(verdict)}.${isLast ? " That was the last." : ""}`;
  turnTo(current + 1);
}

function showProgress() {
  const steps = decisions.map(({ pair }, index) => {
    const verdict = marks.verdicts[pair];
    const title = `Decision ${index + 1}: ${VERDICT_NAMES.get(verdict) ?? "not marked"}`;
    const sign = { 1: "=", 0: "≠", "": "?" }[verdict] ?? "";
    const step = element("button", { title, tabIndex: -1, onclick: () => turnTo(index) }, sign);
    step.setAttribute("aria-current", index === current);
    if (verdict) step.value = verdict;
    return step;
  });
  byId("steps")?.replaceChildren(...steps);
  const asked = new Set(decisions.map(({ pair }) => pair));
  const pairs = Object.keys(marks.verdicts);
  const others = pairs.filter((pair) => !asked.has(pair)).length;
  byId("marks").hidden = pairs.length === 0;
  byId("marks").firstChild.textContent = `All marks${others ? `, with ${others} on pairs that are not asked here` : ""}`;
}

function showAllMarks() {
  const cells = (pair) => [
    JSON.parse(pair).map((cell) => {
      const record = recordOfCell(cell);
      return element("td", {}, record === undefined ? value(cell) : recordLink(record));
    }),
    element("td", {}, verdictButtons(pair)),
  ];
  const all = table(["Record", "Record", "Mark"], Object.keys(marks.verdicts), cells);
  byId("marks").lastChild.replaceChildren(all, element("p", {}, button(forget, "Forget all marks")));
}

function reviewKey(key) {
  const verdict = [...VERDICT_NAMES.keys()][VERDICT_KEYS.indexOf(key)];
  const by = { ARROWLEFT: -1, ARROWRIGHT: 1 }[key];
  if (verdict !== undefined && isPairInView()) decide(verdict);
  else if (verdict !== undefined || by) turnTo(current + (by ?? 0));
  else return false;
  return true;
}

function startReview() {
  byId("marks").ontoggle = showAllMarks;
  if (decisions.length > 0) showDecision(decisions.findIndex(({ pair }) => !(pair in marks.verdicts)));
}

