# SPDX-License-Identifier: GPL-2.0-only
"""drive_timeline.py SCENARIO: use the page of a recording without windows, and check with perf."""
import re
import subprocess
import sys

from browser import SHIFT
from contrast import expect_contrast
from drive import expect, folded, frame, labels, main, one, text


def script(*words):
    command = ["perf", "script", "-G", *words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bars(page):
    return page.ask("[...document.querySelectorAll('#bars div')].map(bar => bar.offsetHeight)")


def chosen_bars(page):
    inside = page.ask("[...document.querySelectorAll('#bars div')].map(bar => !bar.className)")
    return inside.index(True), len(inside) - 1 - inside[::-1].index(True)


def middle_of_bar(page, index):
    box = page.box(one(f"#bars div:nth-child({index + 1})"))
    return box["x"] + box["width"] / 2, box["bottom"] - 10


def expect_range(page, first, last, event="page-faults"):
    """These bars are chosen, and the page has what perf finds in the time that the page names."""
    expect("the range", chosen_bars(page), (first, last))
    time = text(page, "#command").split()[4:]
    expect("is the time limited", bool(time), (first, last) != (0, len(bars(page)) - 1))
    lines = [line.split() for line in script("-F", "period,event", *time).splitlines()]
    periods = [int(period) for period, name in lines if name == event + ":"]
    expect("samples", text(page, "#chosen-detail").split()[0], f"{len(periods):,}")
    expect("weight", text(page, ".total"), f"{sum(periods):,} {event}" if periods else "")
    return sum(periods)


def choose_event(page, letter):
    page.ask(one("#event") + ".focus()")
    page.press(letter)


def use_mouse(page, end):
    times = [float(word.rstrip(":")) for word in script("--ns", "-F", "time").split()]
    _, before, after = max((b - a, a, b) for a, b in zip(times, times[1:]))
    pause = int(((before + after) / 2 - times[0]) / (times[-1] - times[0]) * end)

    page.drag(middle_of_bar(page, 0), middle_of_bar(page, pause))
    early = expect_range(page, 0, pause)
    # Backwards, and with the button let go beyond the strip.
    page.drag(middle_of_bar(page, end), (middle_of_bar(page, pause + 1)[0], 5))
    expect("both parts", early + expect_range(page, pause + 1, end), folded())

    empty = bars(page).index(0)
    page.drag(middle_of_bar(page, empty), middle_of_bar(page, empty))
    expect_range(page, empty, empty)
    expect("the graph", text(page, ".flame"), "No samples in this range.")
    page.click(one("#everything"))
    expect_range(page, 0, end)


def use_keys(page, end):
    tenth = end // 10 + 1
    for key, modifiers, first, last in [
            ("ArrowRight", 0, 0, tenth - 1), ("ArrowLeft", 0, 0, tenth - 1),
            ("ArrowRight", 0, 1, tenth), ("ArrowRight", SHIFT, 1, tenth + 1),
            ("PageDown", 0, tenth + 1, 2 * tenth + 1), ("End", 0, end - tenth, end),
            ("Home", SHIFT, 0, end - tenth), ("Escape", 0, 0, end)]:
        page.press(key, modifiers=modifiers)
        expect_range(page, first, last)


def use_graph(page):
    shown = labels(page, ".frame")
    assert "actor" in shown and "second" in shown, shown
    whole = page.box(frame("graph", "all"))["width"]
    share = folded(through=";do_inner;") / folded()
    assert abs(page.box(frame("graph", "do_inner"))["width"] - share * whole) < 1
    page.click(frame("graph", "do_inner"))
    expect("zoomed", page.box(frame("graph", "do_inner"))["width"], whole)
    page.press("Escape", *"/DO_INN")
    expect("matches", labels(page, ".match"), ["do_inner"])


def ordinary(page):
    end = len(bars(page)) - 1
    expect("warnings", text(page, "#warnings"), "")
    expect("all", expect_range(page, 0, end), folded())
    use_mouse(page, end)
    use_keys(page, end)
    use_graph(page)

    page.drag(middle_of_bar(page, 0), middle_of_bar(page, end // 2))
    choose_event(page, "t")
    expect_range(page, 0, end // 2, "thirds")
    page.until("/^#0-[0-9.]+&event=thirds&search=DO_INN$/.test(location.hash)")
    page.click(frame("graph", "all"))
    page.press("ArrowDown", "Enter")
    page.until("location.hash.includes('zoom=')")
    page.reload()
    expect_range(page, 0, end // 2, "thirds")
    expect("above the zoom", labels(page, ".above"), ["all"])
    expect("the search", page.ask(one("#search") + ".value"), "DO_INN")
    colours = set()
    for scheme in "light", "dark":
        page.prefer(scheme)
        colours.add(page.ask(f"getComputedStyle({one('#bars div')}).backgroundColor"))
        expect_contrast(page)
        page.screenshot(scheme + ".png")
    expect("bar colours", len(colours), 2)
    page.resize(320, 800)
    page.painted()
    assert page.ask("document.documentElement.scrollWidth <= innerWidth"), "it scrolls sideways"
    ticks = page.ask("[...document.querySelectorAll('#axis span')]"
                     ".flatMap(tick => [tick.offsetLeft, tick.offsetLeft + tick.offsetWidth])")
    assert ticks and ticks == sorted(ticks), f"the axis's labels overlap: {ticks}"


def blocked(page):
    choose_event(page, "B")
    number, unit = re.fullmatch(r"(\S+) (\S+) blocked", text(page, ".total")).groups()
    shown, wanted = float(number) * {"s": 1e9, "ms": 1e6}[unit], folded("--blocked")
    assert abs(shown - wanted) <= wanted * 0.005, f"{shown} is not {wanted} to three digits"
    assert "inner" in labels(page, ".frame")


def is_shown(page, selector):
    return page.ask(one(selector) + ".offsetHeight > 0")


def untimed(page):
    assert "no timestamps" in text(page, "#warnings")
    expect("the strip", is_shown(page, "#strip"), False)
    expect("weight", text(page, ".total"), f"{folded():,} page-faults")


def empty(page):
    assert "no samples in 'perf.data'" in text(page, "#warnings")
    expect("what is shown", [is_shown(page, part) for part in ("#warnings", "main")], [True, False])
    page.press("ArrowRight", "Escape", "/")


def names(page):
    thread, symbol = sys.argv[2:]
    shown = labels(page, ".frame")
    assert thread in shown and symbol in shown, shown
    expect("elements made of names", page.ask("document.querySelectorAll('img, b').length"), 0)
    expect("scripts", page.ask("document.scripts.length"), 2)


main(globals())
