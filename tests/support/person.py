"""Takes part in a study in a browser, knowing only what the page shows."""

import json
import re
from random import Random

from axe_playwright_python.sync_playwright import Axe

PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
_READ = """() => window.player?.dataset.ready === "true" && JSON.stringify({
  step: player.dataset.step ?? null,
  title: player.querySelector("h1").innerText,
  stage: player.querySelector("#stage").innerText,
  images: [...player.querySelectorAll("#stage img")].map((image) => image.dataset.file),
  quick: Boolean(player.querySelector("form.quick")),
  questions: [...player.querySelectorAll("#form fieldset")].map((set) => ({
    prompt: set.querySelector("legend").innerText,
    name: set.querySelector("[name]").name,
    options: [...set.querySelectorAll("[name]")].map((option) => ({
      value: option.value,
      label: option.closest("button, label").querySelector("span").innerText,
    })),
  })),
  fields: [...player.querySelectorAll("#form .field [name]")].map(
    (field) => [field.name, field.matches(".number") ? "number" : field.type],
  ),
})"""
_AIM = """(selector) => {
  const target = document.querySelector(selector);
  target?.scrollIntoView({ block: "nearest" });
  const box = target?.getBoundingClientRect();
  const point = box && [box.x + box.width / 2, box.y + box.height / 2];
  return box && target.contains(document.elementFromPoint(...point)) && JSON.stringify(point);
}"""

_KEPT = """async () => [
  ...Object.keys(localStorage), ...Object.keys(sessionStorage), ...(await caches.keys()),
]"""


class Person:
    def __init__(self, page, seed=0, text="Nothing to add."):
        self.page = page
        self.rng = Random(seed)
        self.text = text
        self.history = []  # Each screen as it was read, with the options `chosen` on it.

    def open(self, url):
        self.page.goto(url, wait_until="domcontentloaded")
        return self

    def join(self, url):
        self.open(url).page.get_by_role("button", name="I agree").click()
        self.page.wait_for_selector("#player[data-step]")
        return self

    def resume(self, url):
        self.open(url).page.wait_for_selector("#player[data-step]")
        return self

    def read(self):
        """The screen, once it takes input."""
        return json.loads(self.page.wait_for_function(_READ, polling=10).json_value())

    def has_ended(self):
        return not (self.read()["step"] or "0").isdigit()

    def choose(self, question):
        asked_for = re.search("choose “(.+)”", question["prompt"])
        if asked_for:
            return next(o for o in question["options"] if o["label"] == asked_for[1])
        return self.rng.choice(question["options"])

    def click(self, selector):
        """A real click, as soon as it would hit.

        Playwright's own click waits two frames. Forced, it reads a box that is empty between
        Streamlit's adopting the player and the next layout, so the page does the measuring.
        """
        point = self.page.wait_for_function(_AIM, arg=selector, polling=10).json_value()
        self.page.mouse.click(*json.loads(point))

    def answer(self, screen=None):
        screen = screen or self.read()
        screen["chosen"] = {q["name"]: self.choose(q) for q in screen["questions"]}
        for name, kind in screen["fields"]:
            self.page.fill(f'#form [name="{name}"]', "42" if kind == "number" else self.text)
        for name, option in screen["chosen"].items():
            self.click(f'#form [name="{name}"][value="{option["value"]}"]')
        if not screen["quick"]:
            self.click("#form button.primary")
        self.history.append(screen)
        return screen

    def answer_until(self, title):
        while title not in (screen := self.read())["title"]:
            self.answer(screen)
        return screen

    def finish(self):
        """Answer everything, and return the ending."""
        while (screen := self.read())["step"].isdigit():
            self.answer(screen)
        return screen

    def withdraw(self):
        self.page.get_by_role("button", name="Withdraw").click()
        self.page.get_by_role("button", name="Delete my answers").click()

    def kept(self, pseudonym):
        """The names of what the browser keeps of one person."""
        keys = self.page.evaluate(_KEPT)
        return sorted(key.split("/", 2)[2] for key in keys if f"realtask/{pseudonym}/" in key)

    def wait_for_streamlit(self):
        self.page.wait_for_selector("[data-testid=stApp] #player", state="attached")

    def serious_findings(self):
        violations = Axe().run(self.page).response["violations"]
        serious = [v for v in violations if v["impact"] in ("serious", "critical")]
        return [(v["id"], v["nodes"][0]["html"]) for v in serious]
