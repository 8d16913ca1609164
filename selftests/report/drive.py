# SPDX-License-Identifier: GPL-2.0-only
"""drive.py SCENARIO: use perf.data.html as a person would, and compare with the other readers."""
import json
import re
import subprocess
import sys
import time

from browser import SHIFT, Browser
from contrast import expect_contrast

PAGE = "perf.data.html"


def expect(what, got, wanted):
    assert got == wanted, f"{what}: got {got!r}, want {wanted!r}"


def perfgate(*words):
    return subprocess.run(["perfgate", *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def kept_windows(*words):
    return json.loads(perfgate("windows", "--json", "--top", "all", *words))["windows"]


def folded(*words, through=""):
    lines = (line.rsplit(" ", 1) for line in perfgate("fold", *words).splitlines())
    return sum(int(weight) for stack, weight in lines if through in stack)


def one(selector):
    return f"document.querySelector({json.dumps(selector)})"


def frame(graph, name):
    return (f"[...document.querySelectorAll('#{graph} .frame')]"
            f".find(box => box.textContent === {json.dumps(name)})")


def text(page, selector):
    return page.ask(one(selector) + ".textContent")


def labels(page, selector):
    return page.ask(f"[...document.querySelectorAll({json.dumps(selector)})]"
                    ".map(box => box.ariaLabel.replace(/(, [^ ]+( [^ ]+)*?), [^ ]+%$/, ''))")


def expect_blocked(page, ns):
    number, unit = text(page, "#blocked .total").split()
    shown = float(number) * {"s": 1e9, "ms": 1e6, "µs": 1e3, "ns": 1}[unit]
    assert abs(shown - ns) <= ns * 0.005, f"{shown} is not {ns} to three digits"


def dots(page):
    """The middles of the coloured spots on the plot, from the left, as the eye would find them."""
    box = page.box(one("#plot"))
    pixels = page.ask("""(canvas => {
        const { width, height } = canvas, found = [];
        const copy = new OffscreenCanvas(width, height).getContext("2d");

        copy.drawImage(canvas, 0, 0);

        const { data } = copy.getImageData(0, 0, width, height);

        for (let i = 0; i < data.length; i += 4)
            if (data[i + 3] > 200 && Math.abs(data[i] - data[i + 2]) > 100)
                found.push([i / 4 % width, Math.floor(i / 4 / width)]);
        return found;
    })(document.getElementById("plot"))""")
    spots = []
    for x, y in sorted(pixels):
        if not any(abs(x - left) <= 8 and abs(y - top) <= 8 for left, top in spots):
            spots.append((x, y))
    return [(box["x"] + x + 3, box["y"] + y + 1) for x, y in spots]


def drag_over(page, left, right):
    box = page.box(one("#plot"))
    level = box["bottom"] - 8
    page.drag((left, level), (right, level))


def selection(page):
    by_time = sorted(kept_windows(), key=lambda window: window["start_ns"])
    numbers = [str(window["number"]) for window in by_time]
    faults = [window["samples"] for window in by_time]
    spots = dots(page)
    expect("dots", len(spots), 3)
    expect("at first", text(page, "#chosen"), "3 windows")
    expect("all", text(page, "#running .total"), f"{sum(faults)} page-faults")

    for window, spot in zip(by_time, spots):
        page.drag(spot, spot)
        expect("clicked", text(page, "#chosen"), f"Window {window['number']}")
        expect("its line", text(page, "#command"), window["perf_report"])
        expect("its weight", text(page, "#running .total"), f"{window['samples']} page-faults")
        expect_blocked(page, folded("--blocked", "--window", str(window["number"])))

    drag_over(page, (spots[0][0] + spots[1][0]) / 2, spots[2][0] + 10)
    expect("dragged", text(page, "#running .total"), f"{sum(faults[1:])} page-faults")
    expect("rows", page.ask(one("#list tbody") + ".rows.length"), 2)
    page.click(one("#magnify"))
    expect("magnified", page.ask(one("#unmagnify") + ".ariaDisabled"), "false")
    page.click(one("#everything"))
    expect("dots again", dots(page), spots)

    for key, wanted in [("ArrowRight", "1"), ("ArrowDown", "2"), ("ArrowUp", "1"), ("End", numbers[2]),
                        ("Home", numbers[0]), ("ArrowLeft", numbers[0]), ("ArrowRight", numbers[1])]:
        page.press(key)
        expect(key, text(page, "#chosen"), "Window " + wanted)
    page.press("ArrowLeft", modifiers=SHIFT)
    expect("extended", text(page, "#running .total"), f"{sum(faults[:2])} page-faults")
    page.press("Escape")
    page.click(one("#list tbody tr:nth-child(3) button"))
    expect("a row", text(page, "#chosen"), "Window 3")
    page.click(one("#everything"))


def zoom_and_search(page):
    whole = page.box(frame("running", "all"))["width"]
    share = folded(through=";do_inner;") / folded()
    assert abs(page.box(frame("running", "do_inner"))["width"] - share * whole) < 1
    page.click(frame("running", "do_inner"))
    expect("zoomed", page.box(frame("running", "do_inner"))["width"], whole)
    expect("its sibling", labels(page, "#running .frame").count("do_twin"), 0)
    page.click(one("#running .reset"))
    expect("its sibling", labels(page, "#running .frame").count("do_twin"), 1)

    page.press("ArrowDown", "Enter")
    expect("above the zoom", labels(page, "#running .above"), ["all"])
    expect("focus", page.ask("document.activeElement.textContent"), "actor")
    page.press("Escape")
    expect("above the zoom", labels(page, "#running .above"), [])

    page.press(*"/DO_INN")
    expect("matches", labels(page, "#running .match"), ["do_inner"])
    shown = float(re.fullmatch(r"(.*)% matched", text(page, "#running .matched"))[1])
    assert abs(shown - 100 * share) < 0.051, f"{shown}% is not {share}"


def ordinary(page):
    selection(page)
    zoom_and_search(page)
    colours = set()
    for scheme in "light", "dark":
        page.prefer(scheme)
        colours.add(page.ask("getComputedStyle(document.body).color"))
        expect_contrast(page)
        page.screenshot(scheme + ".png")
    expect("text colours", len(colours), 2)
    page.resize(400, 800)
    page.painted()
    assert page.ask("document.documentElement.scrollWidth <= innerWidth"), "it scrolls sideways"


def names(page):
    thread, symbol = sys.argv[2:]
    shown = labels(page, "#running .frame")
    assert thread in shown and symbol in shown, shown
    expect("the list", text(page, "#list tbody td:last-child"), thread)
    page.click(frame("running", symbol))
    expect("elements made of names", page.ask("document.querySelectorAll('img, b').length"), 0)
    expect("scripts", page.ask("document.scripts.length"), 2)


def events(page):
    page.ask("new Promise(done => { addEventListener('hashchange', done); location.hash = '#2'; })")
    expect("by its address", text(page, "#chosen"), "Window 2")
    page.ask(one("#event") + ".focus()")
    page.press("t")
    expect("the second event", text(page, "#running .total"),
           f"{folded('--event', 'thirds', '--window', '2')} thirds")


def says(page):
    shown = page.ask("document.body.innerText")
    for wanted in sys.argv[2:]:
        assert wanted in shown, f"no {wanted!r} in {shown!r}"


def labelled(page):
    expect("the list", text(page, "#list tbody td:last-child"), sys.argv[2])
    page.click(one("#list tbody button"))
    expect("the window", text(page, "#chosen"), "Window " + text(page, "#list tbody button"))
    expect("its label", text(page, "#label"), sys.argv[2])
    expect("elements made of labels", page.ask("document.querySelectorAll('img').length"), 0)
    expect("scripts", page.ask("document.scripts.length"), 2)
    page.screenshot("labelled.png")


def overlapping(page):
    """The windows' labels count from 0 in order of time."""
    def compare(first, last):
        chosen = "--label", f"[{first}-{last}]"
        faults, blocked = folded(*chosen), folded("--blocked", *chosen)
        expect(chosen, text(page, "#running .total"), f"{faults} page-faults" if faults else "")
        if blocked:
            expect_blocked(page, blocked)
        else:
            expect(chosen, text(page, "#blocked .total"), "")

    compare(0, 5)
    page.ask(one("#plot") + ".focus()")
    for first in range(6):
        page.press("Home", *["ArrowRight"] * first)
        compare(first, first)
        if first < 5:
            page.press("ArrowRight", modifiers=SHIFT)
            compare(first, first + 1)


def empty(page):
    page.press("ArrowRight", "Escape", *"/a")
    assert re.search("1 window was seen, and none lasted.*--slower-than", text(page, "#nothing"))
    expect("the plot", page.ask(one("#plot") + ".offsetHeight"), 0)


def cut_off(page):
    assert "is cut off after 1 window" in text(page, "#warnings")
    expect("selected", text(page, "#chosen"), "Window 1")


def many(page):
    def timed(what, action):
        start = time.monotonic()
        action()
        page.painted()
        print(f"{what}: {(time.monotonic() - start) * 1000:.0f} ms")

    timed("load", lambda: page.open(PAGE))
    expect("selected", text(page, "#chosen"), "10,000 windows")
    expect_blocked(page, folded("--blocked"))
    box = page.box(one("#plot"))
    timed("range", lambda: drag_over(page, box["left"] + 1, box["right"] - 1))
    expect("selected", text(page, "#chosen"), "10,000 windows")
    timed("one", lambda: page.press("ArrowUp"))
    expect("selected", text(page, "#chosen"), "Window 1")
    timed("all", lambda: page.press("Escape"))
    page.press("/")
    timed("search", lambda: page.press("a"))
    assert labels(page, "#blocked .match")


def main(scenarios):
    with Browser() as page:
        page.open(PAGE)
        scenarios[sys.argv[1]](page)
        expect("errors", page.seen("log.entryAdded", "browsingContext.userPromptOpened"), [])
        urls = [event["request"]["url"] for event in page.seen("network.beforeRequestSent")]
        expect("requests", [url for url in urls if not re.match(r"file:.*\.html(#|$)", url)], [])


if __name__ == "__main__":
    main(globals())
