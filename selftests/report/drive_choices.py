# SPDX-License-Identifier: GPL-2.0-only
"""drive_choices.py SCENARIO: choose and compare windows, and check with the other readers."""
import json
import re

from browser import CONTROL, SHIFT
from contrast import expect_contrast
from drive import PAGE, expect, frame, kept_windows, labels, main, one, perfgate, text

UNITS = {"s": 1e9, "ms": 1e6, "µs": 1e3, "ns": 1, "": 1}


def cells(page, rows):
    return page.ask(f"[...{rows}].map(row => [...row.cells].map(cell => cell.textContent))")


def listed(page):
    return [int(row[0]) for row in cells(page, one("#list tbody") + ".rows")]


def row(page, place, modifiers=0):
    page.click(one(f"#list tbody tr:nth-child({place}) button"), modifiers)


def expect_address(page, fragment):
    page.until(f"location.hash === {json.dumps(fragment)}")


def expect_contrast_in_both_themes(page):
    for scheme in "dark", "light":
        page.prefer(scheme)
        expect_contrast(page)


def expect_as_diff(page, *words):
    tables = json.loads(perfgate("diff", "--json", "--top", "6", *words))["tables"]
    expect("tables", page.ask("document.querySelectorAll('.functions').length"), len(tables))
    for index, table in enumerate(tables):
        shown = cells(page, f"document.querySelectorAll('.functions tbody')[{index}].rows")
        expect("functions", [(line[0], bool(line[-1])) for line in shown],
               [(wanted["name"], wanted["too_few_samples"]) for wanted in table["functions"]])
        for line, wanted in zip(shown, table["functions"]):
            number, _, unit = line[1].replace("−", "-").replace(",", "").partition(" ")
            error = float(number) * UNITS[unit] - wanted["added"]
            assert abs(error) <= abs(wanted["added"]) * 0.005, (line, wanted)


def compared(page):
    expect_as_diff(page)
    expect("the first row", cells(page, one(".functions tbody") + ".rows")[0][:2],
           ["detour", "+200"])
    assert "detour  +200" in page.ask(
        "[...document.querySelectorAll('#running .more')].map(box => box.textContent)")
    expect_contrast_in_both_themes(page)

    page.open("two.html")
    expect_as_diff(page, "before.data", "after.data")
    slowest = kept_windows("-i", "after.data")
    faster = next(window for window in slowest[3:] if window["wall_ns"] < slowest[2]["wall_ns"])
    count, words = faster["number"] - 1, ("after.data", "--slower-than",
                                          f"{slowest[2]['wall_ns']}ns")
    page.open("two.html", f"#1-{count}&against=rest")
    expect_as_diff(page, *words)
    page.open("two.html", f"#{count + 1}-300")
    page.click(one("#pin"))
    expect_address(page, f"#{count + 1}-300&baseline={count + 1}-300&against=baseline")
    assert "This selection is the baseline" in text(page, "#difference")
    page.open("two.html", f"#1-{count}&baseline={count + 1}-300&against=baseline")
    expect_as_diff(page, *words)

    page.open("plain.html")
    expect_as_diff(page, "plain-before.data", "plain.data")


def use_address(page):
    page.open(PAGE, "#7")
    row(page, 3)
    expect_address(page, "#3")
    page.reload()
    expect("reloaded", text(page, "#chosen"), "Window 3")
    page.open(PAGE, "#999")
    assert "window 999, which is not on this page" in text(page, "#unknown")
    expect("in its place", text(page, "#chosen"), "120 windows")


def use_durations(page, windows):
    # A box 7 px tall, at the height of the slowest dot.
    box = page.box(one("#plot"))
    page.drag((box["left"] + 40, box["top"] + 18), (box["right"] - 2, box["top"] + 25))
    page.until("/^#1(-[0-9]+)?$/.test(location.hash)")
    assert text(page, "#chosen") != "120 windows", "a tight box selects every duration"

    page.click(one("#p90"))
    expect("the slowest tenth", listed(page), list(range(1, 13)))
    page.click(one("#magnify"))
    page.ask(one("#plot") + ".focus()")
    page.press("ArrowDown", "ArrowDown", modifiers=SHIFT)
    expect("extended", listed(page), list(range(1, 15)))
    assert text(page, "#tip").startswith("Window 14")
    page.click(one("#magnify"))
    page.open(PAGE, "#1-5&plot=1-14")
    page.click(one("#magnify"))
    expect_address(page, "#1-5&plot=1-5")

    page.click(one("#histogram .kept button"))
    top = windows[0]["wall_ns"].bit_length()
    count = sum(window["wall_ns"].bit_length() == top for window in windows)
    expect("its windows", text(page, "#chosen"), f"{count} windows" if count > 1 else "Window 1")


def use_list(page, windows):
    page.open(PAGE, "#1-3")
    page.ask(one("#plot") + ".focus()")
    page.press("Home")
    first = min(windows, key=lambda window: window["start_ns"])["number"]
    assert first in listed(page), "the old range is still in the table"
    page.press("Escape")
    row(page, 2)
    row(page, 4, CONTROL)
    row(page, 6, CONTROL)
    expect_address(page, "#2,4,6")
    page.click(one("#next"))
    expect("the second page", listed(page), list(range(51, 101)))
    page.click(one("#list th:nth-child(2) button"))
    by_time = sorted(windows, key=lambda window: window["start_ns"])
    expect("by start", listed(page), [window["number"] for window in by_time[:50]])
    page.click(one("#labels button"))
    expect("a label", text(page, "#chosen"), "60 windows")


def use_search(page):
    page.open(PAGE)
    expect("at first", labels(page, "#running .frame")[:3], ["all", "actor", "outer"])
    page.press(*"/do_inner ")
    marked = page.ask("document.querySelectorAll('#list .match').length")
    expect("marked", (marked, text(page, "#select-matches")), (3, "Select 3 matches"))
    page.click(one("#select-matches"))
    page.click(frame("running", "outer"))
    assert re.search("of the zoomed frame matched, .* of all", text(page, "#running .matched"))
    page.until("/zoom=.*search=do_inner$/.test(location.hash)")
    page.reload()
    expect("reloaded", (text(page, "#chosen"), labels(page, "#running .above")),
           ("3 windows", ["all", "actor"]))
    expect_contrast_in_both_themes(page)
    page.click(one("#callers"))
    assert "main" in labels(page, "#running .frame")
    page.resize(700, 768)
    row(page, 1)
    box = page.ask(one("#chosen-detail") + ".getBoundingClientRect().toJSON()")
    assert 0 <= box["top"] < box["bottom"] <= 768, f"the details are out of view: {box}"


def chosen(page):
    windows = kept_windows()
    use_address(page)
    use_durations(page, windows)
    use_list(page, windows)
    use_search(page)


main(globals())
