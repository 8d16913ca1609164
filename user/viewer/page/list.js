// SPDX-License-Identifier: GPL-2.0-only
// The table of windows, sorted by any column and shown a page at a time.

const ROWS_PER_PAGE = 50;

class WindowList {
	/**
	 * @param {(windows: Kept[], event?: MouseEvent | KeyboardEvent) => void} pick
	 * @param {() => void} sorted
	 */
	constructor(pick, sorted) {
		/** @type {[key: string, heading: string, text: (window: Kept) => string][]} */
		this.columns = [
			["number", "Window", window => String(window.number)],
			["at", "Start", window => seconds(window.at)],
			["wall_ns", "Wall", window => wall(window.wall_ns)],
			["on_cpu_ns", "On CPU", window => duration(window.on_cpu_ns)],
			["off_cpu_ns", "Off CPU", window => duration(window.off_cpu_ns)],
			["samples", "Samples", window => count(window.samples)],
			["blocked_samples", "Blocked", window => count(window.blocked_samples)],
			["tid", "TID", window => String(window.tid)],
			["thread", "Thread", threadOf],
		];
		if (labelled)
			this.columns.push(["label", "Label", window => window.label]);
		this.pick = pick;
		this.table = /** @type {HTMLTableElement} */ (byId("list"));
		/** @type {Kept[]} */
		this.windows = [];
		/** @type {Uint8Array} */
		this.chosen = new Uint8Array();
		/** @type {?Uint8Array} */
		this.matches = null;
		/** @type {?Kept} Where a run of rows starts. */
		this.anchor = null;
		this.first = 0;
		// A column's key, after a minus if it descends.
		this.order = "number";

		for (const [key, heading] of this.columns) {
			const start = /_ns$|samples$/.test(key) ? `-${key}` : key, reverse = start === key ? `-${key}` : key;
			const button = element("button", heading, "plain");

			this.table.tHead.rows[0].appendChild(element("th")).append(button);
			onPress(button, () => {
				this.sort(this.order === start ? reverse : start);
				this.draw();
				sorted();
			});
		}
		arrowsMoveAmongButtons(this.table.tBodies[0]);
		onPress(byId("previous"), () => this.turn(-ROWS_PER_PAGE));
		onPress(byId("next"), () => this.turn(ROWS_PER_PAGE));
	}

	/** @param {string} order */
	sort(order) {
		const key = order.replace("-", ""), sign = order === key ? 1 : -1;
		const compare = ["thread", "label"].includes(key) ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;

		this.order = order;
		this.first = 0;
		this.windows.sort((a, b) => sign * compare(a[key], b[key]) || a.number - b.number);
		this.columns.forEach(([other], i) => {
			this.table.tHead.rows[0].cells[i].ariaSort = other !== key ? null : sign > 0 ? "ascending" : "descending";
		});
	}

	/** @param {Kept[]} windows */
	hold(windows) {
		this.windows = [...windows];
		this.sort(this.order);
	}

	/** @param {number} rows */
	turn(rows) {
		this.first += rows;
		this.draw();
	}

	/** @param {Kept} window */
	turnTo(window) {
		const at = Math.max(this.windows.indexOf(window), 0);

		this.first = at - at % ROWS_PER_PAGE;
	}

	/**
	 * @param {Kept} window
	 * @param {MouseEvent | KeyboardEvent} event
	 */
	press(window, event) {
		const ends = [this.anchor, window].map(end => this.windows.indexOf(end));

		if (event.shiftKey && ends[0] >= 0) {
			this.pick(union(this.windows.slice(Math.min(...ends), Math.max(...ends) + 1), []));
		} else {
			this.anchor = window;
			this.pick([window], event);
		}
	}

	/** @param {Kept} window */
	makeRow(window) {
		const [number, ...rest] = this.columns.map(([, , text]) => text(window));
		const row = tableRow([element("button", number), ...rest]);

		row.ariaCurrent = this.chosen[window.index] ? "true" : null;
		row.classList.toggle("match", Boolean(this.matches?.[window.index]));
		onPress(row, event => this.press(window, event));
		return row;
	}

	draw() {
		const { first, windows: { length } } = this, [body] = this.table.tBodies;
		const shown = this.windows.slice(first, first + ROWS_PER_PAGE);
		const focused = body.contains(document.activeElement) && document.activeElement.textContent;

		byId("list-title").textContent = length > ROWS_PER_PAGE ?
			`Rows ${count(first + 1)} to ${count(first + shown.length)} of ${count(length)}` : counted(length, "row");
		byId("pages").hidden = length <= ROWS_PER_PAGE;
		enable(byId("previous"), first > 0);
		enable(byId("next"), first + shown.length < length);
		body.replaceChildren(...shown.map(window => this.makeRow(window)));
		[...body.querySelectorAll("button")].find(button => button.textContent === focused)?.focus({ preventScroll: true });
	}
}
