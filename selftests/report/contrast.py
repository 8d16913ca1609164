# SPDX-License-Identifier: GPL-2.0-only
"""The contrast of all the text that a page shows, as WCAG 2 defines it."""

# A canvas turns any CSS colour into bytes, and lays translucent ones over each other.
COLOURS = """(() => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const paint = (colour, alpha) => {
        Object.assign(pen, { fillStyle: colour, globalAlpha: alpha }).fillRect(0, 0, 1, 1);
        return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3);
    };
    const hasText = node => node.nodeType === Node.TEXT_NODE && node.data.trim();

    return [...document.body.querySelectorAll("*")]
        .filter(part => part.offsetHeight && [...part.childNodes].some(hasText)).map(part => {
            const styles = [];
            let alpha = 1, behind;

            for (let up = part; up; up = up.parentElement)
                styles.unshift(getComputedStyle(up));
            for (const style of styles)
                behind = paint(style.backgroundColor, alpha *= style.opacity);
            return [part.textContent, paint(styles.at(-1).color, alpha), behind];
        });
})()"""


def luminance(colour):
    shares = [byte / 255 for byte in colour]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear))


def expect_contrast(page):
    texts = page.ask(COLOURS)
    assert len(texts) > 10, texts
    for text, *colours in texts:
        dark, light = sorted(luminance(colour) + 0.05 for colour in colours)
        assert light / dark >= 4.5, f"{text!r} has a contrast of {light / dark:.2f}: {colours}"
