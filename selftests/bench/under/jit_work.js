// SPDX-License-Identifier: GPL-2.0-only
// jit_work.js WORK inside|alternate: the same work in checkout() and browse(), for ever.
'use strict';
/* global require, process, gc */

// @ts-ignore: node's types are not installed
const fs = require('fs'), { argv, hrtime } = process;

// Each is the whole body of both functions, so that samples fall in their own frames too.
/** @type {Object<string, string>} */
const bodies = {
	loop: 'let s = 0; for (let i = 0; i < 1e6; i++) s += i % 7; return s;',
	objects: `const items = [], byName = {};
		for (let i = 0; i < 2000; i++) items.push({ id: i, name: 'item ' + i * 7919 % 500 });
		for (const item of JSON.parse(JSON.stringify(items))) byName[item.name] = item;
		return items.sort((a, b) => a.name < b.name ? -1 : 1).map(a => a.name.indexOf('9'));`,
	calls: 'let s = 0; for (let i = 0; i < 2e5; i++) s = add(s, i); return s;',
	lookups: `const shapes = Array.from({ length: 20 }, (_, i) => ({ ['k' + i]: 0, id: i }));
		let s = 0; for (let i = 0; i < 2e5; i++) s += shapes[i % 20].id; return s;`,
	churn: 'let s = 0; for (let i = 0; i < 3e5; i++) s += i % 7; return s;',
};
let version = 0;

/** @param {string} name @returns {function(): void} */
function compile(name) {
	const source = `return function ${name}() { ${bodies[argv[2]]} }; // ${version++}`;

	return new Function('add', source)((/** @type {number} */ a, /** @type {number} */ b) => a ^ b);
}

let checkout = compile('checkout'), browse = compile('browse');

for (let round = 0; ; round++) {
	// New code all the time, which takes the place of old after a collection.
	if (argv[2] === 'churn' && argv[3] === 'alternate' && round % 100 === 0)
		// @ts-ignore: from --expose-gc
		gc();
	if (argv[2] === 'churn' && round % 20 === 0) {
		checkout = compile('checkout');
		browse = compile('browse');
	}
	checkout();
	if (argv[3] === 'alternate') {
		const start = hrtime.bigint();

		browse();
		fs.writeSync(1, `${start} ${hrtime.bigint()}\n`);
	}
	if (round === 50)
		fs.writeFileSync('ready', '\n');
}
