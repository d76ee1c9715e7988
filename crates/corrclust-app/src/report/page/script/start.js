// Tabs and keys.

function showTab() {
  const links = [...document.querySelectorAll("nav a")];
  const chosen = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.setAttribute("aria-current", link === chosen);
    byId(`tab-${link.hash.slice(1)}`).hidden = link !== chosen;
  }
}

// Returns whether the key is one of the page's.
function press(key) {
  if (key === "/") {
    if (!data.isNetwork) location.hash = "records";
    showTab();
    byId("search").select();
    byId("search").focus();
  } else if (data.isNetwork) return false;
  else if (key === "W") save();
  else if (key === "Y" && !byId("confirm").hidden) confirmDownload();
  else return !byId("tab-review").hidden && decisions.length > 0 && reviewKey(key);
  return true;
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toUpperCase();
  const isCommand = event.ctrlKey || event.metaKey;
  // A key that is held down would mark pairs that nobody has seen.
  if (event.altKey || (event.repeat && !key.startsWith("ARROW"))) return;
  const isTyping = event.target === byId("search") && !event.target.closest("[hidden]");
  if (isCommand ? key === "S" && press("W") : !isTyping && press(key)) event.preventDefault();
});
addEventListener("hashchange", showTab);

showTab();
startLookup();
if (!data.isNetwork) {
  startMarks();
  startReview();
}
