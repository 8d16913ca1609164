// SPDX-License-Identifier: GPL-2.0-only
// Buttons and tooltips that behave alike under the mouse and the keyboard.

/**
 * A button that is really disabled would drop the keyboard's focus.
 * @param {HTMLElement} button
 * @param {boolean} enabled
 */
function enable(button, enabled) {
	button.setAttribute("aria-disabled", String(!enabled));
}

/**
 * Browsers differ on whether Enter clicks while Ctrl is down, so the key is handled here.
 * @param {HTMLElement} control A button, or a row with one in it.
 * @param {(event: MouseEvent | KeyboardEvent) => void} action
 */
function onPress(control, action) {
	control.onclick = event => {
		if (control.getAttribute("aria-disabled") !== "true")
			action(event);
	};
	control.onkeydown = event => {
		if (event.key === "Enter" && control.getAttribute("aria-disabled") !== "true") {
			event.preventDefault();
			action(event);
		}
	};
}

/**
 * Tab then passes a long table in one step, and the arrows move within it.
 * @param {HTMLElement} area
 */
function arrowsMoveAmongButtons(area) {
	const buttons = () => [...area.querySelectorAll("button")];

	area.addEventListener("focusin", ({ target }) => {
		for (const button of buttons())
			button.tabIndex = button === target ? 0 : -1;
	});
	area.addEventListener("keydown", event => {
		const all = buttons(), at = all.findIndex(button => button === event.target);
		const to = { ArrowUp: all[at - 1], ArrowDown: all[at + 1], Home: all[0], End: all.at(-1) }[event.key];

		if (to) {
			event.preventDefault();
			to.focus();
		}
	});
}

/**
 * @param {Element} anchor
 * @param {string[]} lines
 * @param {number} x From the anchor's corner, as is y.
 * @param {number} y
 */
function showTipAt(anchor, lines, x = 0, y = 6) {
	const { left, top } = anchor.getBoundingClientRect();

	showTip(left + x, top + y, lines);
}

/** @param {string} id */
function inputById(id) {
	return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
function menuById(id) {
	return /** @type {HTMLSelectElement} */ (byId(id));
}

addEventListener("scroll", hideTip);
addEventListener("resize", hideTip);
addEventListener("keydown", event => {
	if (event.key === "/" && event.target !== byId("search") && !event.ctrlKey && !event.metaKey) {
		event.preventDefault();
		inputById("search").select();
		byId("search").focus();
	}
});
