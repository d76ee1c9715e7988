// The reviewer's marks: kept in the browser between sittings, and compared with the last file that is known to exist.

const VERDICT_NAMES = new Map([["1", "Same"], ["0", "Different"], ["", "Not sure"]]);
// Chromium has one storage for all local files, and another job may have the same ids.
const SHELF = `corrclust marks 1 ${location.pathname} `;
const STORAGE_KEY = SHELF + data.title;

const noMarks = () => ({
  verdicts: {}, // By pair.
  file: null, // { name, verdicts } of the file that holds them.
  pending: null, // The same for a download. A page is not told whether one succeeded.
  written: [], // The names of all files that the page wrote.
});
let marks = noMarks();
let canStore = true;
let outcome = null; // What came of loading a file.
const given = new Map(data.labels?.map(([left, right, verdict]) => [pairOf([left, right]), String(verdict)]));

function stored(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    canStore = false;
    return null;
  }
}

// Starts from what is stored, since another tab may have changed that.
function change(work) {
  if (canStore) marks = stored(STORAGE_KEY) ?? (canStore ? noMarks() : marks);
  work();
  try {
    if (Object.keys(marks.verdicts).length > 0) localStorage.setItem(STORAGE_KEY, JSON.stringify(marks));
    else localStorage.removeItem(STORAGE_KEY);
  } catch {
    canStore = false;
  }
  showMarks();
}

function mark(pair, verdict) {
  outcome = null;
  change(() => (marks.verdicts[pair] = verdict));
}

// How many verdicts a file lacks, or has otherwise.
function differences(file) {
  return Object.entries(marks.verdicts).filter(([pair, verdict]) => verdict !== (file?.verdicts[pair] ?? "")).length;
}

// A download that may have failed leaves its marks unsaved. One that may have succeeded outdates the file before it.
const isSaved = () => !marks.pending && differences(marks.file) === 0;

function save() {
  if (Object.keys(marks.verdicts).length === 0) return;
  outcome = null;
  change(() => {
    marks.pending = { name: download(marks.verdicts), verdicts: { ...marks.verdicts } };
    marks.written.push(marks.pending.name);
  });
}

function confirmDownload() {
  change(() => Object.assign(marks, { file: marks.pending ?? marks.file, pending: null }));
}

// A run that was given the marks of a download shows that it arrived.
function confirmByRun() {
  const rows = Object.entries(marks.pending?.verdicts ?? {});
  const isTaken = ([pair, verdict]) => verdict === (given.get(pair) ?? "");
  if (rows.some(([, verdict]) => verdict) && rows.every(isTaken)) confirmDownload();
}

// Adds the verdicts on pairs that have no mark yet, and says what it did.
function adopt(verdicts) {
  const rows = Object.entries(verdicts);
  const added = rows.filter(([pair]) => !(pair in marks.verdicts));
  added.forEach(([pair, verdict]) => (marks.verdicts[pair] = verdict));
  const kept = rows.filter(([pair, verdict]) => verdict && marks.verdicts[pair] !== verdict).length;
  return `added ${amount(added.length, "mark")}${kept ? `; on ${amount(kept, "pair")} your mark here differs, and stays` : ""}.`;
}

async function load(file) {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    const loaded = { name: file.name, verdicts: parseLabels(text) };
    change(() => {
      outcome = { text: `${file.name}: ${adopt(loaded.verdicts)}` };
      if (differences(loaded) === 0) Object.assign(marks, { file: loaded, pending: null });
      else if (differences(loaded) < differences(marks.file)) marks.file = loaded;
    });
  } catch (error) {
    const cause = error instanceof TypeError ? "it is not CSV in UTF-8" : error.message;
    outcome = { text: `${file.name} was not loaded: ${cause}.`, isFault: true };
    showMarks();
  }
}

function forget() {
  if (confirm("Remove all marks from this browser? Saved files stay.")) change(() => (marks = noMarks()));
}

function statusText() {
  const count = Object.values(marks.verdicts).filter(Boolean).length;
  const [held, unsaved] = [amount(count, "mark"), differences(marks.file)];
  if (marks.pending && differences(marks.pending) === 0) {
    return `${held}, not yet known to be saved. Is ${marks.pending.name} in your downloads? If not, save again.`;
  }
  if (!isSaved()) return `${held}; ${amount(unsaved || differences(marks.pending), "change")} not saved.`;
  return marks.file ? `${held}, saved in ${marks.file.name}.` : "No marks yet.";
}

function notices() {
  const warning = (...children) => element("p", { className: "warning" }, ...children);
  const list = [];
  if (outcome) list.push((outcome.isFault ? warning : note)(outcome.text));
  if (!canStore) list.push(warning("This browser does not keep the marks. Save them before you leave."));
  const file = [marks.pending, marks.file].find((file) => file && differences(file) === 0);
  if (file) {
    const lead = data.command.length ? "Move it to the folder where the job ran, and run: " : "Give it to the next run: ";
    list.push(note(lead, element("code", { id: "command" }, commandFor(file.name))));
  }
  const withdrawn = Object.keys(marks.verdicts).filter((pair) => marks.verdicts[pair] === "" && given.has(pair)).length;
  if (withdrawn) {
    const labels = amount(withdrawn, "label");
    list.push(warning(`You withdrew ${labels} that this run was given. Give the next run no earlier file that has it.`));
  }
  for (const key of canStore ? Object.keys(localStorage) : []) {
    if (key === STORAGE_KEY || !key.startsWith(SHELF)) continue;
    const { verdicts } = stored(key);
    const others = Object.keys(verdicts).filter((pair) => !(pair in marks.verdicts)).length;
    if (!others) continue;
    const take = () => change(() => (outcome = { text: `${key.slice(SHELF.length)}: ${adopt(verdicts)}` }));
    const drop = () => confirm("Remove them from this browser?") && change(() => localStorage.removeItem(key));
    const text = `An earlier page at this path, on ${key.slice(SHELF.length)}, has ${amount(others, "mark")}. `;
    list.push(warning(text, button(take, "These are the same records: add them"), " ", button(drop, "Forget them")));
  }
  return list;
}

// Buttons, unlike radio inputs, take no arrow keys, and a browser restores nothing to them.
function verdictButtons(pair, { keys = [], choose = (verdict) => mark(pair, verdict) } = {}) {
  const buttons = [...VERDICT_NAMES].map(([verdict, name], index) => {
    const key = keys[index] && [" ", element("kbd", {}, keys[index])];
    const made = element("button", { value: verdict, onclick: () => choose(verdict) }, name, key);
    made.dataset.pair = pair;
    return showVerdict(made);
  });
  return element("span", { className: "verdicts" }, buttons);
}

function showVerdict(made) {
  const { pair } = made.dataset;
  made.setAttribute("aria-pressed", made.value === (marks.verdicts[pair] ?? given.get(pair)));
  return made;
}

function showMarks() {
  byId("saving").classList.toggle("unsaved", !isSaved());
  byId("status").textContent = statusText();
  byId("save").disabled = Object.keys(marks.verdicts).length === 0;
  byId("confirm").hidden = !marks.pending || differences(marks.pending) > 0;
  byId("notices").replaceChildren(...notices());
  document.querySelectorAll("button[data-pair]").forEach(showVerdict);
  showProgress();
}

function startMarks() {
  byId("save").onclick = save;
  byId("confirm").onclick = confirmDownload;
  byId("load").onclick = () => byId("file").click();
  byId("file").onchange = async ({ target }) => {
    if (target.files[0]) await load(target.files[0]);
    target.value = "";
  };
  const refresh = () => {
    if (canStore) marks = stored(STORAGE_KEY) ?? noMarks();
    showMarks();
  };
  addEventListener("storage", refresh);
  addEventListener("pageshow", refresh);
  addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());
  refresh();
  confirmByRun();
}

