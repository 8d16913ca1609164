// SPDX-License-Identifier: GPL-2.0-only
// Showing a comparison: the table of functions, and the colours of a differential flame graph.

const FIRST_FUNCTIONS = 6;
const MORE_FUNCTIONS = 50;
const TOO_FEW = "too few samples to tell";

/**
 * @typedef {object} Comparison
 * @property {Side[]} sides Before and after.
 * @property {string[]} headings A word for each.
 * @property {string} title
 * @property {string} note
 */

/**
 * @param {number} weight
 * @param {?string} event null for blocked time.
 */
function amountText(weight, event) {
	if (!weight)
		return "0";
	return event === null || isClock(event) ? duration(weight) : count(weight < 100 ? Number(weight.toPrecision(3)) : Math.round(weight));
}

/**
 * @param {number} added
 * @param {?string} event
 */
function changeText(added, event) {
	return (added > 0 ? "+" : added < 0 ? "−" : "") + amountText(Math.abs(added), event);
}

/**
 * Each stack is as wide as on the side where it is greater, so that one that has gone still shows.
 * @param {Stacks} stacks
 * @param {Comparison} comparison
 * @param {?string} event
 */
function compareFlames(stacks, { sides, headings }, event) {
	const own = sides.map(side => stacks.tally(side, eventNumber(side, event)));
	const perCall = own.map(({ weights }, side) => weights.map(weight => weight / (sides[side].calls || 1)));
	const [before, after] = perCall.map(weights => stacks.withDescendants(weights));
	const sums = own.map(tally => [tally.weights, tally.samples, tally.squares].map(part => stacks.withDescendants(part)));
	const costs = (/** @type {number} */ node) =>
		sums.map(([totals, samples, squares]) => [{ total: totals[node], samples: samples[node], squares: squares[node] }]);
	const unsure = (/** @type {number} */ node) => tooFewSamples(after[node] - before[node], sides, costs(node), costs(ROOT));
	const unit = event === null || isClock(event) ? "" : ` ${visible(event)}`;
	const change = (/** @type {number} */ node) =>
		`${changeText(after[node] - before[node], event)}${unit} ${sides[1].calls ? "per call" : "in all"}`;

	return {
		widths: stacks.withDescendants(perCall[0].map((weight, node) => Math.max(weight, perCall[1][node]))),
		after,
		total: change(ROOT),
		describe: (/** @type {number} */ node) => [change(node) + (unsure(node) ? ` (${TOO_FEW})` : ""),
			[before, after].map((weights, side) => `${headings[side]} ${amountText(weights[node], event)}`).join(" → ")],
		paint(/** @type {HTMLElement} */ box, /** @type {number} */ node) {
			const added = after[node] - before[node];

			box.classList.add("compared", unsure(node) || !added ? "same" : added > 0 ? "more" : "less");
			box.style.setProperty("--change", `${25 + 75 * Math.abs(added) / Math.max(before[node], after[node])}%`);
			if (box.textContent)
				box.textContent += `  ${changeText(added, event)}${unsure(node) ? "?" : ""}`;
		},
	};
}

class FunctionTable {
	/**
	 * @param {Stacks} stacks With their callers.
	 * @param {() => void} searched Called after a function's name is put in the search box.
	 */
	constructor(stacks, searched) {
		this.stacks = stacks;
		this.searched = searched;
		byId("legend").append(element("span", "more", "key more"), element("span", "less", "key less"),
			element("span", `the same, or ${TOO_FEW} (?)`, "key same"),
			"A stack is as wide as on the side where it is greater.");
	}

	/**
	 * @param {?Comparison} comparison
	 * @param {string} event
	 */
	show(comparison, event) {
		const card = byId("difference");

		card.hidden = !comparison;
		byId("legend").hidden = !comparison?.sides;
		card.replaceChildren();
		if (!comparison)
			return;

		const bar = card.appendChild(element("div", "", "bar")), { sides } = comparison;

		bar.append(element("h2", comparison.title), element("span", comparison.note, "quiet"));
		if (!sides)
			return;

		const sampled = sides.every(({ recording }) => recording.events.includes(event)) ? [event] : [];
		const blocked = sides.every(({ recording }) => recording.has_blocked) ? [null] : [];

		if (!sampled.length)
			card.append(element("p", `Only one recording has ${event}, so it is not compared. Record both with the same -e.`));
		if (!blocked.length && sides.some(({ recording }) => recording.has_blocked))
			card.append(element("p", "Only one recording has blocked stacks, so blocked time is not compared."));
		for (const measures of isClock(event) ? [[...sampled, ...blocked]] : [sampled, blocked])
			if (measures.length)
				this.addTable(new Difference(this.stacks, sides, measures), comparison.headings);
	}

	/**
	 * @param {Difference} difference
	 * @param {string[]} headings
	 */
	addTable(difference, headings) {
		const { measures, rows, sides } = difference, [event] = measures;
		const table = element("table", "", "functions"), more = element("button", "", "plain quiet");
		const body = table.createTBody(), unit = event === null ? "Blocked" : isClock(event) ? "Time" : event;
		const fill = (/** @type {number} */ wanted) => {
			const fresh = rows.slice(body.rows.length, wanted).map(row => this.makeRow(difference, row));

			body.append(...fresh);
			more.hidden = body.rows.length === rows.length;
			more.textContent = `${counted(rows.length - body.rows.length, "more function")}…`;
			return fresh;
		};

		table.createTHead().insertRow().append(...["Function", `${unit} added${sides[1].calls ? " per call" : ""}`,
			...measures.length > 1 ? ["On CPU", "Blocked"] : [], "Self",
			...headings.flatMap(heading => sides[1].calls ? [heading] : [heading, "Share"]), ""]
			.map(text => element("th", text)));
		table.createTFoot().append(this.makeRow(difference, difference.all));
		table.tFoot.rows[0].lastChild.append(" ", more);
		fill(FIRST_FUNCTIONS);
		onPress(more, () => fill(body.rows.length + MORE_FUNCTIONS)[0].querySelector("button").focus());
		arrowsMoveAmongButtons(body);
		byId("difference").appendChild(element("div", "", "scroll")).append(table);
	}

	/**
	 * @param {Difference} difference
	 * @param {Compared} row
	 */
	makeRow(difference, row) {
		const { measures, sides, all } = difference, [event] = measures, { name, kind } = row.frame;
		const change = (part, only) =>
			changeText(difference.each(row, 1, part, only) - difference.each(row, 0, part, only), event);
		const share = side => percent(difference.each(row, side), difference.each(all, side) || 1);
		const button = element("button", name, `plain ${kind}`);
		const line = tableRow([row === all ? name : button, change("total"),
			...measures.length > 1 ? [change("total", 0), change("total", 1)] : [], row === all ? "" : change("self"),
			...[0, 1].flatMap(side => [amountText(difference.each(row, side), event), ...sides[1].calls ? [] : [share(side)]]),
			row.unsure ? TOO_FEW : ""]);

		line.cells[1].className = row.added > 0 ? "more" : row.added < 0 ? "less" : "";
		line.classList.toggle("unsure", row.unsure);
		button.title = `Search for ${visible(name)}`;
		onPress(button, () => {
			inputById("search").value = name;
			this.searched();
		});
		return line;
	}
}
