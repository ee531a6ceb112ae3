"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const KINDS = { agent: "Agents", skill: "Skills", command: "Commands", rule: "Rules", hook: "Hooks", mcp: "MCP servers" };
const SHEETS = { matrix: ["Matrix", matrixSheet], cost: ["Context cost", costSheet] };
const TABS = [...Object.keys(KINDS), ...Object.keys(SHEETS)];
const GRADES = ["widened", "dropped", "approximated", "by-hook"];
const state = { tab: data.assets[0]?.kind ?? "matrix", name: "", target: data.targets[0], shown: [] };
const number = (value) => value.toLocaleString("en");

// The only way that anything gets into the page. Children that are strings become text nodes, never markup.
function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const linesOf = ([start, end]) => data.lines.slice(start, end);
const lossesOf = (asset, target = state.target) => asset.losses[target.name] ?? [];

function badge(losses) {
  const worst = GRADES.find((grade) => losses.some((loss) => loss[0] === grade));
  return worst && h("span", { className: worst, title: `${losses.length} lost; the worst is ${worst}` }, `●\u00a0${losses.length}`);
}

function matching() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const grade = byId("grade").value;
  const hasWords = (text) => words.every((word) => text.includes(word));
  const hasGrade = (losses) =>
    grade === "none" ? !losses.length : !grade || losses.some((loss) => grade === "any" || loss[0] === grade);
  const textOf = (asset) => (asset.text ??= [asset.name, asset.description, ...linesOf(asset.source)].join("\n").toLowerCase());
  const found = data.assets.filter((asset) => hasGrade(lossesOf(asset)) && (!words.length || hasWords(textOf(asset))));
  return found.sort((a, b) => hasWords(b.name.toLowerCase()) - hasWords(a.name.toLowerCase()));
}

function render() {
  const found = matching();
  for (const button of byId("tabs").children) {
    const tab = button.dataset.tab;
    button.ariaSelected = tab === state.tab;
    button.tabIndex = tab === state.tab ? 0 : -1;
    if (tab in KINDS) button.lastChild.textContent = ` ${found.filter((asset) => asset.kind === tab).length}`;
  }
  byId("browser").hidden = state.tab in SHEETS;
  byId("sheet").hidden = state.tab in KINDS;
  if (state.tab in SHEETS) {
    byId("sheet").replaceChildren(...SHEETS[state.tab][1]());
    return remember();
  }
  state.shown = found.filter((asset) => asset.kind === state.tab);
  const option = (asset, index) =>
    h("li", { id: `asset-${index}`, role: "option", onclick: () => choose(index) }, h("span", {}, asset.name), badge(lossesOf(asset)));
  byId("list").replaceChildren();
  state.shown.forEach((asset, index) => byId("list").append(option(asset, index)));
  choose(Math.max(0, chosenIndex()));
}

const chosenIndex = () => state.shown.findIndex((asset) => asset.name === state.name);

function choose(index) {
  const asset = state.shown[index];
  state.name = asset?.name ?? "";
  byId("list").querySelector('[aria-selected="true"]')?.setAttribute("aria-selected", "false");
  byId("list").setAttribute("aria-activedescendant", asset ? `asset-${index}` : "");
  byId(`asset-${index}`)?.setAttribute("aria-selected", "true");
  byId(`asset-${index}`)?.scrollIntoView({ block: "nearest" });
  data.targets.forEach((target, place) => {
    const button = byId("targets").children[place];
    button.ariaPressed = target === state.target;
    button.replaceChildren(h("span", {}, `${target.title} `, asset && badge(lossesOf(asset, target))));
  });
  byId("about").replaceChildren(h("h2", {}, asset?.name ?? "Nothing here"), h("p", { className: "faint" }, asset?.description));
  byId("detail").replaceChildren(...(asset ? detail(asset) : []));
  const own = byId("own");
  if (own) own.parentElement.scrollTop = own.getBoundingClientRect().top - own.parentElement.getBoundingClientRect().top;
  remember();
}

function lossItem([grade, field, line, message]) {
  return h("li", {}, h("b", { className: grade }, grade), ` ${field}: ${message}`, line > 1 && h("small", {}, ` line ${line}`));
}

function pane(caption, note, content) {
  return h("figure", {}, h("figcaption", {}, h("b", {}, caption), " ", h("small", {}, note)), h("pre", { tabIndex: 0 }, content));
}

// Hooks, servers and rules may share a file. An asset's part starts at its name, or at a line that is only its own.
function startOf(asset, lines) {
  const path = asset.outputs[state.target.name]?.path;
  if (!data.assets.some((other) => other !== asset && other.outputs[state.target.name]?.path === path)) return -1;
  const names = asset.kind === "rule" ? [] : [JSON.stringify(asset.name), `.${asset.name}]`, ` ${asset.name}:`];
  const texts = linesOf(asset.source).map((line) => line.replace(/^ *"\w+": "|,$/g, "").trim().slice(-80));
  for (const clue of [...names, ...(names.length ? texts.reverse() : texts)]) {
    const index = lines.findIndex((line) => line.includes(clue));
    if (clue && index >= 0 && (names.includes(clue) || index === lines.findLastIndex((line) => line.includes(clue)))) return index;
  }
  return -1;
}

function detail(asset) {
  const losses = lossesOf(asset);
  const output = asset.outputs[state.target.name];
  const isMarkdown = !["hook", "mcp"].includes(asset.kind);
  const lossy = new Set(losses.map((loss) => loss[2]).filter((line) => isMarkdown && line > 1));
  const source = linesOf(asset.source).map((line, index) =>
    lossy.has(index + 1) ? h("mark", { className: "lossy" }, `${line}\n`) : `${line}\n`,
  );
  const lines = (state.target.files[output?.path] ?? []).flatMap((run) =>
    Array.isArray(run) ? linesOf(run).map((text) => ({ text })) : { text: run, isMarked: isMarkdown },
  );
  const own = startOf(asset, lines.map(({ text }) => text));
  const received = lines.map(({ text, isMarked }, index) => [
    index === own && h("span", { id: "own" }),
    isMarked ? h("mark", {}, `${text}\n`) : `${text}\n`,
  ]);
  const beside = asset.beside.length ? `, with ${asset.beside.join(", ")}` : "";
  const cost = output?.cost ? `, ${number(output.cost)} characters on every turn` : "";
  const none = h("li", { className: output ? "native" : "faint" }, output ? "Nothing is lost." : "It is not in this bundle.");
  return [
    h("ul", { className: "losses" }, losses.length ? losses.map(lossItem) : none),
    h(
      "div",
      { className: "panes" },
      pane("Source", asset.path + beside.slice(0, 200), source),
      pane(`${state.target.title} receives`, output ? output.path + cost : "nothing", received),
    ),
  ];
}

function matrixSheet() {
  const { targets, features, never_loaded } = data.matrix;
  const head = (target) => h("th", { scope: "col" }, target.title, h("br", {}), h("small", {}, target.proved_with ?? never_loaded));
  const cell = ({ support, note }) => h("td", {}, h("span", { className: support.replace(" ", "-") }, support), h("small", {}, note));
  const row = (feature) => h("tr", {}, h("th", { scope: "row" }, feature.name), Object.values(feature.targets).map(cell));
  const settings = data.targets.flatMap((target) => target.settings.map(lossItem));
  return [
    h("table", {}, h("tr", {}, h("td", {}), targets.map(head)), features.map(row)),
    h("div", { hidden: !settings.length }, h("h3", {}, "Settings of this pack that are not carried"), h("ul", { className: "losses" }, settings)),
  ];
}

function costSheet() {
  const scale = Math.max(1, ...data.targets.flatMap((target) => [target.total, target.limit]));
  const piece = (className, side, size) => {
    const element = h("span", { className });
    element.style[side] = `${(100 * size) / scale}%`;
    return element;
  };
  const row = ({ title, total, listing, limit, largest }) => {
    const isOver = limit > 0 && listing > limit;
    const bar = [piece(isOver ? "listed over" : "listed", "width", listing), piece("other", "width", total - listing)];
    const against = limit ? `listing ${number(listing)} of ${number(limit)}${isOver ? ": text is dropped" : ""}` : "no limit is known";
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, title),
      h("td", {}, h("div", { className: "bar" }, bar, limit > 0 && piece("limit", "left", limit))),
      h("td", {}, h("b", {}, number(total)), h("small", { className: isOver ? "widened" : "" }, against)),
      h("td", { className: "faint" }, largest.map(([kind, name, size]) => `${kind} ${name} (${number(size)})`).join(", ")),
    );
  };
  const legend = { listed: "skills and commands listed", other: "agents and always-on rules", limit: "the harness's limit on the listing" };
  return [
    h("h2", {}, "Characters sent on every turn"),
    h("p", { className: "legend" }, Object.entries(legend).map(([className, text]) => [h("span", { className }), text])),
    h("table", { className: "chart" }, h("tr", {}, ["Harness", "", "Total", "Largest"].map((text) => h("th", {}, text))), data.targets.map(row)),
  ];
}

function remember() {
  history.replaceState(null, "", `#${new URLSearchParams({ tab: state.tab, name: state.name, target: state.target.name })}`);
}

function restore() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  if (TABS.includes(wanted.get("tab"))) state.tab = wanted.get("tab");
  update({ name: wanted.get("name"), target: data.targets.find(({ name }) => name === wanted.get("target")) ?? state.target });
}

function update(change) {
  Object.assign(state, change);
  render();
}

const next = (items, item, step) => items.at((items.indexOf(item) + step) % items.length);

function openTab(tab) {
  update({ tab });
  byId("tabs").children[TABS.indexOf(tab)].focus();
}

function moveInList(step) {
  if (state.shown.length) choose(Math.min(Math.max(chosenIndex() + step, 0), state.shown.length - 1));
}

function actionFor({ key, target }) {
  const scrollsItself = target.matches("pre, select, .losses") || state.tab in SHEETS;
  const inList = scrollsItself ? {} : { ArrowDown: () => moveInList(1), ArrowUp: () => moveInList(-1) };
  if (target === byId("search")) return { ...inList, Enter: () => byId("list").focus() }[key];
  const inTabs = { ArrowRight: () => openTab(next(TABS, state.tab, 1)), ArrowLeft: () => openTab(next(TABS, state.tab, -1)) };
  return {
    ...inList,
    ...(target.role === "tab" ? inTabs : {}),
    ...Object.fromEntries(TABS.map((tab, index) => [index + 1, () => openTab(tab)])),
    "/": () => (update({ tab: state.tab in KINDS ? state.tab : TABS[0] }), byId("search").select()),
    "]": () => update({ target: next(data.targets, state.target, 1) }),
    "[": () => update({ target: next(data.targets, state.target, -1) }),
  }[key];
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  const other = theme === "dark" ? "light" : "dark";
  Object.assign(byId("theme"), { textContent: `Use ${other} theme`, onclick: () => setTheme(other) });
}

for (const tab of TABS) {
  const button = h("button", { role: "tab", onclick: () => update({ tab }) }, KINDS[tab] ?? SHEETS[tab][0], h("small", {}));
  button.dataset.tab = tab;
  byId("tabs").append(button);
}
byId("targets").append(...data.targets.map((target) => h("button", { onclick: () => update({ target }) })));
byId("search").oninput = () => update({ name: "" });
byId("grade").onchange = render;
addEventListener("hashchange", restore);
addEventListener("keydown", (event) => {
  const action = !event.metaKey && event.ctrlKey === event.altKey && actionFor(event); // AltGr types brackets.
  if (action) {
    event.preventDefault();
    action();
  }
});
setTheme(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
restore();
