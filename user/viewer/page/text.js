// SPDX-License-Identifier: GPL-2.0-only
// Numbers and names as text. Names reach the page only through textContent and attributes.

const byId = id => document.getElementById(id);

// Control characters become their pictures, such as ␊.
const visible = name => name.replace(/[\x00-\x1f\x7f]/g,
	c => c === "\x7f" ? "\u2421" : String.fromCharCode(0x2400 + c.charCodeAt(0)));

function element(tag, text = "", className = "") {
	const made = document.createElement(tag);

	made.textContent = visible(String(text));
	if (className)
		made.className = className;
	return made;
}

function tableRow(cells) {
	const row = element("tr");

	for (const cell of cells)
		row.appendChild(element("td")).append(cell instanceof Node ? cell : visible(cell));
	return row;
}

const count = number => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part, whole) => part > 0 && part < whole / 1000 ? "<0.1%" : `${(100 * part / whole).toFixed(1)}%`;
const oneLine = warning => warning.replace(/\n +/, "; ").replace(/\n +/g, " ");
const isClock = event => /^(cpu|task)-clock\b/.test(event);

function duration(ns, { digits = 3 } = {}) {
	const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]]
		.find(([size]) => ns >= size * 0.9995) ?? [1, "ns"];

	return `${Number((ns / size).toPrecision(digits))} ${unit}`;
}

const seconds = (ns, digits = 6) => `${(ns / 1e9).toFixed(digits)} s`;

function threadOf(window) {
	const notes = [window.outcome !== "closed" && window.outcome, window.inherited && "inherited",
		window.typical && "typical"];

	return [window.thread, ...notes.filter(Boolean).map(note => `(${note})`)].join(" ");
}

function showTip(x, y, lines) {
	const tip = byId("tip"), page = document.documentElement;

	tip.replaceChildren(...lines.map(line => element("div", line)));
	tip.hidden = false;
	tip.style.left = "0";
	tip.style.left = `${Math.max(0, Math.min(x + 12, page.clientWidth - tip.offsetWidth - 24))}px`;
	tip.style.top = `${y + 16 + tip.offsetHeight > innerHeight ? y - tip.offsetHeight - 24 : y + 16}px`;
}

function hideTip() {
	byId("tip").hidden = true;
}
