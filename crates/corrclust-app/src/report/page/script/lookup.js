// Search, and the members of one cluster.

const words = data.isNetwork
  ? { record: "Vertex", cluster: "Community", members: (count) => amount(count, "vertex", "vertices") }
  : { record: "Record", cluster: "Entity", members: (count) => amount(count, "record") };
const MOST_NAMED = 8;
let searchTexts = null;

// Case and accents do not matter.
const folded = (text) => text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "");

// The records that have every word in their id, their values or their cluster's name. Whole ids come first.
function find(query) {
  searchTexts ??= data.ids.map((id, record) => folded(`${id}\n${clusterOf[record].name}\n${data.rows[record]?.join("\n") ?? ""}`));
  const wanted = folded(query).split(/\s+/);
  const [exact, others] = [[], []];
  searchTexts.forEach((text, record) => {
    if (!wanted.every((word) => text.includes(word))) return;
    const id = data.ids[record];
    (id === query || id.endsWith(`/${query}`) ? exact : others).push(record);
  });
  return exact.concat(others);
}

function clusterList() {
  const cells = (cluster) => {
    const named = membersOf({ ...cluster, held: Math.min(cluster.held, MOST_NAMED) }).flatMap((record) => [recordLink(record), " "]);
    return [
      element("td", {}, recordLink(cluster.first, cluster.name)),
      element("td", {}, cluster.size.toLocaleString("en")),
      element("td", { className: "members" }, named, cluster.size > named.length / 2 && "…"),
    ];
  };
  return table([words.cluster, "Size", data.isNetwork ? "Members with the most edges" : "Members"], clusters, cells);
}

function memberList(record) {
  const cluster = clusterOf[record];
  const head = element("h2", {}, `${data.ids[record]} is in the ${words.cluster.toLowerCase()} ${cluster.name}, which has ${words.members(cluster.size)}`);
  const isWhole = cluster.held === cluster.size;
  const own = (member) => [element("td", {}, recordLink(member)), valueCells(member)];
  const part = !isWhole && note(`This page holds ${cluster.held.toLocaleString("en")} of them.`);
  if (data.isNetwork) {
    const cells = (member) => [...own(member), element("td", {}, data.edges[member].toLocaleString("en"))];
    return [head, part, table([words.record, ...data.columns, "Edges"], [...new Set([record, ...membersOf(cluster)])], cells)];
  }
  const reached = reach(record);
  const hasChains = isWhole && data.links;
  const way = (member) => (reached.has(member) ? chain(reached, member) : hasChains && "no scored pair leads there");
  const cells = (member) => [
    ...own(member),
    element("td", {}, member !== record && way(member)),
    element("td", {}, member !== record && verdictButtons(pairOf([record, member]))),
  ];
  const heads = [words.record, ...data.columns, "Chain of scores from the first", "Same as the first?"];
  const lack = !hasChains && cluster.size > 1 && note("The chains are not in this page. corrclust explain gives that of any two records.");
  return [head, part, lack, table(heads, [...new Set([...reached.keys(), ...membersOf(cluster)])], cells)];
}

function showFound(...children) {
  byId("found").replaceChildren(...children.filter(Boolean));
}

function search() {
  const query = byId("search").value.trim();
  if (!query) return showFound(clusterList());
  const found = find(query);
  const isKnown = found.length === 1 || data.ids[found[0]] === query;
  const cells = (record) => [
    element("td", {}, recordLink(record)),
    valueCells(record),
    element("td", {}, recordLink(record, clusterOf[record].name)),
    element("td", {}, clusterOf[record].size.toLocaleString("en")),
  ];
  const matches = found.slice(isKnown ? 1 : 0);
  showFound(
    ...(isKnown ? memberList(found[0]) : []),
    (!isKnown || matches.length > 0) && element("h2", {}, amount(matches.length, ...(isKnown ? ["other match", "other matches"] : ["match", "matches"]))),
    matches.length > 0 && table([words.record, ...data.columns, words.cluster, "Size"], matches, cells),
  );
}

function lookUp(record) {
  if (!data.isNetwork) location.hash = "records";
  showTab();
  showFound(element("p", {}, button(search, "Back to the list")), ...memberList(record));
  byId("found").scrollIntoView({ block: "start" });
}

function startLookup() {
  byId("search").oninput = search;
  document.addEventListener("click", ({ target }) => {
    if (target.dataset?.record !== undefined) lookUp(recordsById.get(target.dataset.record));
  });
  search();
}

