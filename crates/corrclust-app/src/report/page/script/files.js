// Files of labels. A pair is the JSON of its two cells in such a file, so that it means the same on any page.

const VERDICTS = new Map([
  ...["1", "1.0", "yes", "y", "true", "same"].map((word) => [word, "1"]),
  ...["0", "0.0", "-1", "no", "n", "false", "different"].map((word) => [word, "0"]),
  ["", ""],
]);

// An apostrophe guards an id that a spreadsheet would run or alter.
const guarded = new Set(data.guarded);
const cellOf = (record) => (guarded.has(record) ? "'" : "") + data.ids[record];
const pairOfCells = (cells) => JSON.stringify(cells.sort());
const pairOf = (records) => pairOfCells(records.map(cellOf));

function recordOfCell(cell) {
  const unguarded = cell.startsWith("'") ? recordsById.get(cell.slice(1)) : undefined;
  return guarded.has(unguarded) ? unguarded : recordsById.get(cell);
}

// A spreadsheet may have taken the guard off.
function guardedAgain(cell) {
  const record = recordOfCell(cell);
  if (record !== undefined) return cellOf(record);
  return /^ *[=+\-@\t\r\n]/.test(cell) && !/^-\d+(\.\d+)?$/.test(cell) ? `'${cell}` : cell;
}

function labelsText(verdicts) {
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  const rows = Object.entries(verdicts).map(([pair, verdict]) => `${JSON.parse(pair).map(quoted).join(",")},${verdict}\n`);
  return `\ufeffid_l,id_r,match\n${rows.join("")}`;
}

function* csvRows(text) {
  const delimiter = text.match(/[,;\t]/)?.[0] ?? ",";
  const cell = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|((?!")[^${delimiter}\\r\\n]*))(${delimiter}|\\r\\n|\\r|\\n|$)`, "y");
  let row = [];
  while (cell.lastIndex < text.length || row.length > 0) {
    const found = cell.exec(text);
    if (!found) throw new Error("a quotation mark is not closed");
    row.push(found[1]?.replaceAll('""', '"') ?? found[2].trim());
    if (found[3] === delimiter) continue;
    yield row;
    row = [];
  }
}

// The verdict on each pair of a file that this page or `review` wrote. Any fault refuses the whole file.
function parseLabels(text) {
  const [head = [], ...rows] = csvRows(text);
  const columns = ["id_l", "id_r", "match"].map((name) => head.findIndex((cell) => cell.toLowerCase() === name));
  if (columns.includes(-1)) throw new Error("it needs the columns id_l, id_r and match");
  const verdicts = {};
  rows.forEach((row, index) => {
    if (row.every((cell) => cell === "")) return;
    const [left, right, word] = columns.map((column) => row[column] ?? "");
    const [pair, verdict] = [pairOfCells([left, right].map(guardedAgain)), VERDICTS.get(word.toLowerCase())];
    if (!left || !right) throw new Error(`row ${index + 2} lacks an id`);
    if (verdict === undefined) throw new Error(`row ${index + 2} has “${word}” in place of 1, 0 or nothing`);
    if (verdict && verdicts[pair] && verdicts[pair] !== verdict) throw new Error(`row ${index + 2} contradicts an earlier one`);
    // In the page's own files, nothing means "not sure". In a file of `review`, it means "not yet asked".
    if (verdict || head.length === columns.length) verdicts[pair] ||= verdict;
  });
  return verdicts;
}

// Each file has a name of its own. A browser would rename a second "labels.csv", and the command would take the first.
function download(verdicts) {
  const local = new Date(Date.now() - 60_000 * new Date().getTimezoneOffset()).toISOString();
  const stem = `labels-${local.slice(0, 10)}-${local.slice(11, 19).replaceAll(":", "")}`;
  const twins = marks.written.filter((name) => name.startsWith(stem)).length;
  const name = `${stem}${twins ? `-${twins + 1}` : ""}.csv`;
  const href = URL.createObjectURL(new Blob([labelsText(verdicts)], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  return name;
}

// The job's command with a file of labels, in place of those that the page wrote before.
function commandFor(name) {
  if (data.command.length === 0) return `corrclust.solve(..., labels=[..., ${JSON.stringify(name)}])`;
  const isReplaced = (path) => [name, ...marks.written].includes(path.split(/[/\\]/).pop());
  const isOld = (word, at, words) =>
    (word === "--labels" && isReplaced(words[at + 1])) || (words[at - 1] === "--labels" && isReplaced(word));
  const quoted = (word) => (/^[\w@%+=:,./…-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const file = name.startsWith("-") ? `./${name}` : name;
  return [...data.command.filter((...place) => !isOld(...place)), "--labels", file].map(quoted).join(" ");
}

