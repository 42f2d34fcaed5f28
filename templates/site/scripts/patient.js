// The toolbar of a patient's page.
"use strict";

const neighbours = { ArrowLeft: one("[rel=prev]"), ArrowRight: one("[rel=next]") };

function follow({ names, search }) {
  const here = names.indexOf(decodeURIComponent(one(".toolbar").dataset.name));
  if (here < 0) return;
  for (const [link, name] of [[neighbours.ArrowLeft, names[here - 1]], [neighbours.ArrowRight, names[here + 1]]]) {
    if (name === undefined) link.removeAttribute("href");
    else link.href = `${encodeURIComponent(name)}.html`;
  }
  const count = (n) => n.toLocaleString(document.documentElement.lang);
  say(one("#place"), { number: count(here + 1), total: count(names.length) });
  one(".top nav a").hash = search;
}

const selection = trail.recall();
if (selection?.search) follow(selection);

addEventListener("keydown", (event) => {
  const link = neighbours[event.key];
  if (link?.href && !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey)) link.click();
});

// Browsers offer the clipboard to files and to HTTPS, but not to plain HTTP.
const copy = one("#copy");
copy.hidden = !navigator.clipboard;
copy.addEventListener("click", () => navigator.clipboard.writeText(location.href).then(() => say(copy, {})));
