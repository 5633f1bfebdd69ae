"""The pages that every study has, under double clicks, reloads and changes made elsewhere."""

import re

from playwright.sync_api import expect

from realtask.harness.fielding.blinding import OPENED, looks, record_look
from realtask.harness.fielding.erasure import erase_person
from realtask.harness.flow.records import CONSENT_REVOKED
from support.speakers import speak

WHO = "Pseudonym or recruitment id"


def count(desk, action):
    return sum(entry.action == action for entry in desk.store.audit())


def test_pausing_happens_once_and_reaches_every_tab(console, desk):
    page = console.open().page
    console.double_click(console.button("Pause"), console.button("Resume"))
    assert desk.store.facts()["paused"]
    assert (count(desk, "paused"), count(desk, "resumed")) == (1, 0)

    desk.store.set_fact("paused", False)
    console.tick()
    console.see("Open to new people")
    desk.store.set_fact("paused", True)
    console.button("Pause").click()  # This tab is behind.
    console.see("Paused.")
    assert desk.store.facts()["paused"] and count(desk, "paused") == 1

    console.visit("Links").visit("Progress")
    desk.store.set_fact("paused", False)
    speak(desk, "arrival")
    for _ in range(10):
        console.tick()
    expect(page.get_by_test_id("stMetric").first).to_have_text(re.compile(r"Joined\s*1"))
    assert console.rest().page.evaluate("timers.size") == 2


def test_only_the_person_on_show_is_erased(console, desk):
    page, store = console.page, desk.store
    ann, bob, cat = (speak(desk, who)[0] for who in ("ann-1", "bob-1", "cat-1"))
    console.open("people")
    expect(page.get_by_test_id("stDataFrame")).to_contain_text("bob-1")
    console.enter(WHO, "ob-")
    expect(page.get_by_test_id("stDataFrame")).not_to_contain_text("ann-1")

    console.enter(WHO, "ann-1").see("(ann-1)")
    console.unfold("Erase this person")
    console.see("This erases every record of ann-1")
    page.get_by_label(WHO).fill("bob-1")
    # A tap: the box is left and the button clicked before the page can change.
    console.button("Erase for good").evaluate("b => { document.activeElement.blur(); b.click(); }")
    console.see(f"{bob} (bob-1)")
    assert len(store.participants("live")) == 3

    assert page.url.endswith(f"?person={bob}")
    console.reload().see(f"{bob} (bob-1)")
    console.unfold("Erase this person")
    console.double_click(console.button("Erase for good: bob-1"), page.get_by_text("Erased bob-1"))
    assert [person.id for person in store.participants("live")] == [ann, cat]

    console.enter(WHO, "cat-1").see("(cat-1)")
    console.unfold("Erase this person")
    console.see("This erases every record of cat-1")
    erase_person(desk.run, cat)
    console.button("Erase for good").click()
    console.see("cat-1 had already withdrawn or been erased")


def test_an_exclusion_is_never_undone_unseen(console, desk):
    page, store, (ann, _) = console.page, desk.store, speak(desk, "ann-2")
    console.open("people").enter(WHO, "ann-2")
    page.get_by_label("Reason").fill("a bot")
    console.double_click(console.button("Exclude"), console.button("Include again"))
    assert store.participant(ann).excluded == "a bot"

    store.exclude(ann, CONSENT_REVOKED)
    console.button("Include again").click()
    console.see("they cannot be included again")
    expect(console.button("Include again")).to_have_count(0)
    assert store.participant(ann).excluded == CONSENT_REVOKED


def test_no_report_outlives_an_erasure_and_every_look_is_recorded(console, desk):
    page, before = console.page, count(desk, OPENED)
    ann, bob, cat = (speak(desk, who)[0] for who in ("ann-3", "bob-3", "cat-3"))
    console.open("results").open_outcomes().visit("Links").visit("Results")
    console.button("Analyse the data").click()
    console.button("Download the report").wait_for()
    assert count(desk, OPENED) == before + 3
    record_look(desk.run, "by a command")
    record_look(desk.run, "by a command")
    latest, times = looks(desk.run).popitem()
    assert latest.endswith("by a command, with 3 finished") and times == 2

    report = page.frame_locator("iframe")
    report.get_by_role("navigation").get_by_role("link").last.click()
    expect(report.locator("section:target")).to_be_in_viewport()

    assert bob in console.download_words("Download the report")
    erase_person(desk.run, bob)
    words = console.download_words("Download the report")
    assert ann in words and bob not in words
    desk.store.exclude(cat, CONSENT_REVOKED)
    console.tick()
    console.see("The last report was discarded")
    expect(page.locator("iframe")).to_have_count(0)


def test_the_mode_stays_and_so_do_the_findings_until_an_erasure(console, desk, tmp_path):
    page = console.page
    for who in ("ann-4", "bob-4"):
        speak(desk, who, pilot=desk.run.key("pilot"))
    console.open().page.get_by_text("Pilot", exact=True).click()
    console.visit("Payment").reload().see("Showing: Pilot")
    assert page.get_by_role("link", name="People").get_attribute("href").endswith("?mode=pilot")

    export = tmp_path / "prolific.csv"
    export.write_text("Participant id,Status\nann-4,APPROVED\nstray,APPROVED\n")
    page.set_input_files("input[type=file]", export)
    console.button("Reconcile and join").click()
    console.see("2 of 3 people need a look").visit("Links").visit("Payment")
    finding = page.get_by_test_id("stTable").get_by_text("we have no record. Not analysed.")
    expect(finding).to_be_in_viewport(ratio=1)
    erase_person(desk.run, "bob-4")
    console.tick()
    console.see("The last findings were discarded")
    expect(page.get_by_text("bob-4")).to_have_count(0)


def test_the_preview_can_be_read_and_a_phones_sidebar_closes(console):
    screen = console.open("preview").page.frame_locator("iframe").locator("iframe").last
    expect(screen).to_have_attribute("style", re.compile("scale"))
    assert screen.bounding_box()["width"] >= 0.8 * 960

    console.page.set_viewport_size({"width": 375, "height": 667})
    console.page.get_by_test_id("stExpandSidebarButton").click()
    sidebar = console.visit("Links").page.get_by_test_id("stSidebar")
    expect(sidebar).to_have_attribute("data-collapsed", "true")
