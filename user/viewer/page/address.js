// SPDX-License-Identifier: GPL-2.0-only
// The page's state in its address, as in #3-9&search=malloc. The part with no name is the selection.

// Browsers refuse more than about 20 changes a second, and a held key makes more.
const ADDRESS_PAUSE_MS = 100;

class Address {
	/**
	 * @param {() => Record<string, string | number | false>} state What is false, 0 or "" is left out.
	 * @param {(fields: URLSearchParams) => string[]} restore Returns what it could not find.
	 */
	constructor(state, restore) {
		this.state = state;
		this.restore = restore;
		this.timer = 0;
		this.stale = false;
	}

	follow() {
		addEventListener("hashchange", () => this.load());
		this.load();
	}

	load() {
		const unknown = this.restore(new URLSearchParams(location.hash.slice(1).replace(/^[^&=]+(&|$)/, "select=$&")));

		this.stale = false;
		byId("unknown").textContent = visible(unknown.join(" "));
		byId("unknown").hidden = !unknown.length;
	}

	save() {
		byId("unknown").hidden = true;
		this.stale = true;
		if (!this.timer)
			this.write();
	}

	write() {
		this.timer = 0;
		if (!this.stale)
			return;

		const escaped = value => String(new URLSearchParams({ "": value })).slice(1).replace(/%2C|%40/g, decodeURIComponent);
		const fields = Object.entries(this.state()).filter(([, value]) => value)
			.map(([name, value]) => (name === "select" ? "" : `${name}=`) + escaped(value));

		history.replaceState(null, "", location.href.replace(/#.*|$/s, fields.length ? `#${fields.join("&")}` : ""));
		this.stale = false;
		this.timer = setTimeout(() => this.write(), ADDRESS_PAUSE_MS);
	}
}
