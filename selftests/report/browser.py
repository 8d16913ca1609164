# SPDX-License-Identifier: GPL-2.0-only
"""Headless Chromium or Firefox, as $BROWSER_NAME says, driven through WebDriver BiDi."""
import base64
import json
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import urllib.request

import websocket

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
         "--host-resolver-rules=MAP * ~NOTFOUND"]
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0,
               "dom.ipc.processPrelaunch.enabled": False, "browser.newtabpage.enabled": False}
KEYS = {"Tab": 4, "Enter": 6, "Shift": 8, "Control": 9, "Escape": 12, "PageUp": 14, "PageDown": 15,
        "End": 16, "Home": 17, "ArrowLeft": 18, "ArrowUp": 19, "ArrowRight": 20, "ArrowDown": 21}
SHIFT = "Shift"
CONTROL = "Control"


def key_action(kind, key):
    return {"type": kind, "value": chr(0xe000 + KEYS[key]) if key in KEYS else key}


class Browser:
    def __init__(self):
        self.name = os.environ.get("BROWSER_NAME", "chromium")
        self.profile = tempfile.mkdtemp(prefix="perfgate-browser.")
        self.events = []
        self.last_id = 0
        getattr(self, "start_" + self.name)()
        self.context = self.call("browsingContext.create", type="tab")["context"]
        self.call("session.subscribe", contexts=[self.context],
                  events=["log.entryAdded", "network.beforeRequestSent",
                          "browsingContext.userPromptOpened"])
        self.resize(1280, 1000)

    def launch(self, command, ready):
        """Each chooses a free port on the loopback interface, and names it when it listens."""
        self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, text=True,
                                        env={**os.environ, "HOME": self.profile, "TMPDIR": self.profile})
        for line in self.process.stdout:
            if found := re.search(ready, line):
                # Or it would stop once the pipe was full.
                subprocess.Popen(["cat"], stdin=self.process.stdout, stdout=2)
                return found[1]
        raise AssertionError(f"{command[0]} has ended")

    def connect(self, url):
        self.socket = websocket.create_connection(url, suppress_origin=True, http_no_proxy=["*"],
                                                  skip_utf8_validation=True)

    def start_chromium(self):
        port = self.launch(["chromedriver", "--port=0"], r"started successfully on port (\d+)")
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        wanted = {"alwaysMatch": {"webSocketUrl": True, "goog:chromeOptions": {"args": flags}}}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        reply = opener.open(f"http://127.0.0.1:{port}/session", json.dumps({"capabilities": wanted}).encode())
        self.connect(json.load(reply)["value"]["capabilities"]["webSocketUrl"])

    def start_firefox(self):
        pathlib.Path(self.profile, "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()))
        self.connect(self.launch(["firefox-esr", "--headless", "--no-remote", "--profile", self.profile,
                                  "--remote-debugging-port", "0"], r"listening on (ws://\S+)") + "/session")
        self.call("session.new", capabilities={})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.name == "chromium":
            self.call("session.end")
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self):
        message = json.loads(self.socket.recv())
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.last_id += 1
        self.socket.send(json.dumps({"id": self.last_id, "method": method, "params": params}))
        while (message := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, fragment=""):
        for url in "about:blank", pathlib.Path(path).resolve().as_uri() + fragment:
            self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def reload(self):
        self.call("browsingContext.reload", context=self.context, wait="complete")

    def ask(self, expression):
        answer = self.call("script.evaluate", target={"context": self.context}, awaitPromise=True,
                           expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()")
        assert "exceptionDetails" not in answer, (expression, answer["exceptionDetails"]["text"])
        return json.loads(answer["result"]["value"])

    def until(self, condition):
        """Look at each frame. The test's own time limit ends a wait that is in vain."""
        self.ask(f"new Promise(function look(done) {{ ({condition}) ? done() : requestAnimationFrame(() => look(done)); }})")

    def resize(self, width, height):
        self.call("browsingContext.setViewport", context=self.context,
                  viewport={"width": width, "height": height})

    def prefer(self, scheme):
        """BiDi cannot set the preference, so the page's rule for it is switched on or off."""
        self.ask(f"""(window.darkRule ??= [...document.styleSheets[0].cssRules]
            .find(rule => rule.conditionText === "(prefers-color-scheme: dark)"))
            .media.mediaText = {json.dumps("all" if scheme == "dark" else "not all")}""")
        self.ask(f"document.documentElement.style.colorScheme = '{scheme}', dispatchEvent(new Event('resize'))")
        self.painted()

    def painted(self):
        self.ask("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def perform(self, source, actions, modifiers):
        def keys(kind):
            return {"type": "key", "id": "key", "actions": [key_action(kind, modifiers)]}

        steps = [{"type": source, "id": source, "actions": actions}]
        for step in [keys("keyDown"), *steps, keys("keyUp")] if modifiers else steps:
            self.call("input.performActions", context=self.context, actions=[step])

    def drag(self, start, end, modifiers=0):
        first, last = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end))
        self.perform("pointer", [first, {"type": "pointerDown", "button": 0}, *[last] * (start != end),
                                 {"type": "pointerUp", "button": 0}], modifiers)

    def box(self, element):
        """Bring the element that this expression gives into view, and say where it is."""
        return self.ask(f"""(found => {{
            found.scrollIntoView({{ block: "nearest" }});
            return found.getBoundingClientRect().toJSON();
        }})({element})""")

    def click(self, element, modifiers=0):
        box = self.box(element)
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.drag(middle, middle, modifiers)

    def press(self, *keys, modifiers=0):
        self.perform("key", [key_action(kind, key) for key in keys for kind in ("keyDown", "keyUp")], modifiers)

    def screenshot(self, path):
        self.painted()
        shot = self.call("browsingContext.captureScreenshot", context=self.context)
        pathlib.Path(path).write_bytes(base64.b64decode(shot["data"]))
