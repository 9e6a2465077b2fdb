"""Opens report pages in a headless Chromium, and uses them as a reader would.

Usage: browser.py RULES.html MARKUP.html MANY.html
"""

import json
import os
import re
import shutil
import subprocess
import sys
import unittest
import urllib.request
from pathlib import Path
from typing import Any

RULES, MARKUP, MANY = (Path(name).resolve().as_uri() for name in sys.argv[1:4])
TAB, ENTER = "\ue004", "\ue007"
FLAGS = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1400,900"]


class Browser:
    """The few WebDriver commands that the tests need."""

    def __init__(self) -> None:
        self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE,
                                       text=True)
        assert self.driver.stdout
        ports = (re.search(r"successfully on port (\d+)", line) for line in self.driver.stdout)
        self.url = f"http://127.0.0.1:{next(filter(None, ports))[1]}/session"
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        options = {"goog:chromeOptions": {"binary": shutil.which("chromium"), "args": flags}}
        try:
            self.url += "/" + self.post("", capabilities={"alwaysMatch": options})["sessionId"]
        except OSError:
            self.driver.terminate()
            raise

    def send(self, request: urllib.request.Request) -> Any:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request) as reply:
            return json.load(reply)["value"]

    def post(self, path: str, **body: Any) -> Any:
        return self.send(urllib.request.Request(self.url + path, json.dumps(body).encode()))

    def evaluate(self, expression: str) -> Any:
        helper = "const all = (selector) => Array.from(document.querySelectorAll(selector));"
        return self.post("/execute/sync", script=f"{helper} return {expression};", args=[])

    def press(self, keys: str) -> None:
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.post("/actions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def close(self) -> None:
        self.send(urllib.request.Request(self.url, method="DELETE"))
        self.driver.terminate()
        self.driver.communicate()


def contrast(first: str, second: str) -> float:
    """WCAG's ratio for two colours such as `rgb(1, 2, 3)`."""
    def luminance(colour: str) -> float:
        parts = (int(part) / 255 for part in re.findall(r"\d+", colour))
        linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
        return float(sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear)))

    low, high = sorted(map(luminance, (first, second)))
    return (high + 0.05) / (low + 0.05)


class Page(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def shown_rows(self) -> Any:
        return self.browser.evaluate("all('tbody tr').filter((row) => row.offsetHeight).length")

    def test_every_finding_has_its_source_and_a_picture_that_holds_its_labels(self) -> None:
        self.browser.post("/url", url=RULES)
        findings = self.browser.evaluate("""all('article').map((article) => {
            article.style.contentVisibility = 'visible';
            const frame = article.querySelector('svg')?.getBoundingClientRect();
            const cut = Array.from(article.querySelectorAll('svg text')).filter((label) => {
                const box = label.getBoundingClientRect();
                return box.width && (box.left < frame.left - 2 || box.right > frame.right + 2);
            });
            return [article.querySelector('b').textContent, frame?.height > 50,
                    article.querySelector('.at-fault code').textContent.length > 0,
                    cut.map((label) => label.textContent)];
        })""")
        rules = {page.parent.name for page in Path(__file__).parents[3].glob("checks/*/bad.cu")}
        self.assertEqual({rule for rule, *_ in findings}, rules)
        for rule, *state in findings:
            self.assertEqual(state, [True, True, []], rule)

    def test_it_refers_to_nothing_outside_itself(self) -> None:
        self.browser.post("/url", url=RULES)
        self.assertEqual(self.browser.evaluate("performance.getEntriesByType('resource')"), [])
        self.assertEqual(self.browser.evaluate(
            "all('[src], [href]').filter((each) => !document.querySelector(each.hash))"), [])

    def test_source_and_names_stay_text(self) -> None:
        self.browser.post("/url", url=MARKUP)
        self.assertEqual(self.browser.evaluate("[all('img').length, all('script').length]"), [0, 1])
        text = self.browser.evaluate("document.querySelector('article').textContent")
        self.assertIn('"><img src=x>.cu', text)
        self.assertIn("// </code></script><img src=y> &amp;", text)

    def test_it_can_be_read_in_light_and_dark(self) -> None:
        papers = set()
        for scheme in ("dark", "light"):
            self.browser.post("/goog/cdp/execute", cmd="Emulation.setEmulatedMedia", params={
                "features": [{"name": "prefers-color-scheme", "value": scheme}]})
            self.browser.post("/url", url=RULES)
            paper = self.browser.evaluate("getComputedStyle(document.body).backgroundColor")
            papers.add(paper)
            for ink in set(self.browser.evaluate(
                    "all('h3, a, small, mark, .badge, .aside, svg text').map((each) =>"
                    " getComputedStyle(each)[each.ownerSVGElement ? 'fill' : 'color'])")):
                self.assertGreater(contrast(ink, paper), 4.5, (scheme, ink))
        self.assertEqual(len(papers), 2)

    def test_a_thousand_kernels_can_be_filtered_by_keyboard(self) -> None:
        self.browser.post("/url", url=MANY)
        self.assertEqual(self.shown_rows(), 1000)
        self.browser.press("/K99")
        self.assertEqual(self.shown_rows(), 11)
        self.browser.press(TAB + " ")  # The first verdict's box, which is that of `partial`.
        self.assertEqual(self.shown_rows(), 5)
        row = self.browser.evaluate("all('tbody tr').find((row) => !row.hidden).textContent")
        self.assertRegex(row, r"^proved.*a\.cu:1: 256 threads.*requires n <= 64$")

    def test_a_kernel_leads_to_its_finding_by_keyboard(self) -> None:
        self.browser.post("/url", url=RULES)
        self.browser.evaluate("document.querySelector('td a').focus()")
        rule = self.browser.evaluate("document.activeElement.textContent")
        self.browser.press(ENTER)
        self.assertEqual(
            self.browser.evaluate("document.activeElement.querySelector('b').textContent"), rule)


unittest.main(argv=sys.argv[:1])
