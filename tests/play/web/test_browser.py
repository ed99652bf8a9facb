"""The page in real Chromium, against a real server."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from kozmaca_env import load_record, parse_action
from tests.play.sitting import ID, match_at, serving, table_app, until
from tests.playing import TURKISH

PHONE = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "locale": "tr-TR"}
FLAGS = ["--disable-gpu", "--disable-quic"]
LESS_PAINTING = {"reduced_motion": "reduce", "device_scale_factor": 0.5}
YOUR_MOVE = ".held.legal, .picker, .summary"
# Pauses are noted and skipped, or while `held` is a list kept in it for the test to end.
NO_PAUSES = """
    const later = setTimeout;
    window.pauses = [];
    window.setTimeout = (done, ms) => {
        pauses.push(ms);
        return window.held ? held.push(done) : later(done, 0);
    };
"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("KOZMACA_REQUIRE_BROWSER") else pytest.skip
        give_up("there is no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def address(store):
    with serving(table_app(store.folder)) as address:
        yield address


@pytest.fixture
def visit(browser):
    """Opens pages, and fails the test on a script error or a request to any other server."""
    contexts, faults = [], []

    def visit(url, **options):
        contexts.append(browser.new_context(**LESS_PAINTING, **options))
        page, own = contexts[-1].new_page(), url.partition("/#")[0]
        page.add_init_script(NO_PAUSES)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request))
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def card(page, text):
    return page.locator(f'.held[data-card="{parse_action(text)}"]')


def shown(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(e => Number(e.dataset.card))")


def press_corner(locator, how="click"):
    """Cards overlap, and the corner with the index is the part that always shows."""
    getattr(locator, how)(position={"x": 16, "y": 20}, force=True)


def play_hand(page, move):
    while True:
        page.wait_for_selector(YOUR_MOVE)
        if page.locator(".summary").count():
            return
        step = page.locator(".felt").get_attribute("data-step")
        move()
        page.wait_for_selector(f'.felt:not([data-step="{step}"])')


def stored(page, store):
    return store.load(page.url.partition("#")[2])


def summary_rows(page):
    return [row.split("\t") for row in page.locator(".summary tbody tr").all_inner_texts()]


def test_a_hand_of_partnership_by_mouse_then_its_review_and_record(address, visit, store):
    page = visit(address)
    expect(page.get_by_label("10 hands")).to_be_checked()
    page.get_by_label("5 hands").check()
    page.get_by_role("button", name="Deal the cards").click()

    def move():
        game = stored(page, store).game
        assert sorted(shown(page, ".held.legal")) == game.legal_actions()
        assert page.locator(".backs i").count() == sum(len(game.cards(s)) for s in (1, 2, 3))
        press_corner(page.locator(".held.legal").first)

    play_hand(page, move)
    game = stored(page, store).game
    us, them = game.scores[:2]
    assert summary_rows(page) == [
        ["Us", f"{us}", f"+{us}", f"{us}"],
        ["Them", f"{them}", f"+{them}", f"{them}"],
    ]
    assert page.evaluate("pauses.filter(ms => ms >= 1500).length") == 13

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the record").click()
    assert load_record(download.value.path()).history == game.history

    page.get_by_role("button", name="Review hand").click()
    expect(page.locator(".open .chip")).to_have_count(39)
    assert sorted(shown(page, ".seat2 .chip")) == list(game.history[0].deal[2])
    page.get_by_role("button", name="Next difference").click()
    expect(page.locator(".verdict")).to_contain_text("heuristic prefers")
    page.keyboard.press("End")
    expect(page.locator(".open .chip")).to_have_count(0)
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Next hand").click()
    expect(page.locator(".scoreboard h2")).to_have_text("Hand 2 of 5")
    expect(page.locator(f".seat{game.dealer} .dealer")).to_have_text("D")


def test_a_match_of_solo_by_keyboard_alone(visit, store):
    with serving(table_app(store.folder, rules={"hands": 1})) as address:
        page = visit(address)
        page.wait_for_selector("form")
        for key in ("Tab", "Tab", "ArrowDown", "Enter"):
            page.keyboard.press(key)
        page.wait_for_selector(YOUR_MOVE)
        page.keyboard.press("h")
        expect(page.locator(".held.suggested")).to_be_focused()
        page.keyboard.press("s")
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(0)

        def move():
            for key in ("ArrowRight", "ArrowLeft", "Enter"):
                page.keyboard.press(key)

        play_hand(page, move)
        game = stored(page, store).game
        assert (game.rules.game, game.is_over) == ("kozmaca_solo", True)
        assert [int(row[3]) for row in summary_rows(page)] == game.scores
        names = [["You", "Right", "Across", "Left"][seat] for seat in game.winners]
        assert page.locator(".winner th").all_inner_texts() == names
        expect(page.get_by_role("link", name="New match").last).to_be_focused()


def test_a_hand_of_batak_in_turkish_on_a_phone_under_house_rules(address, visit, store):
    page = visit(address, **PHONE)
    page.get_by_label("İhaleli Batak").check()
    page.get_by_text("Masa kuralları").tap()
    page.get_by_role("button", name="Kahve usulü").tap()
    page.get_by_role("button", name="Kâğıtları dağıt").tap()
    page.get_by_role("button", name="İhale 12").tap()
    page.get_by_role("button", name="Karo", exact=True).tap()
    expect(page.locator(".contract")).to_contain_text("İhale: Sen 12")
    expect(page.locator(".needs")).to_have_text("12 el daha lazım")
    expect(page.locator(".calls")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    play_hand(page, lambda: press_corner(page.locator(".held.legal").last, "tap"))
    game = stored(page, store).game
    assert game.rules.house_rules == TURKISH
    assert summary_rows(page)[0] == ["Sen", f"{game.history[0].tricks[0]}", "−12", "−12"]
    expect(page.locator(".summary")).to_contain_text("battın")


def test_forbidden_cards_double_clicks_and_the_last_trick(address, visit, store):
    store.save(ID, match_at("QH", "5H"))
    page = visit(f"{address}/#{ID}")
    press_corner(card(page, "9H"))
    expect(page.locator(".status")).to_have_text("You must beat the queen, even your partner's.")
    page.get_by_role("button", name="Settings").click()
    page.get_by_label("Slow").check()
    page.get_by_label("Türkçe").check()
    page.keyboard.press("Escape")
    press_corner(card(page, "AC"))
    expect(page.locator(".status")).to_have_text("Elinde kupa varken kupa atmak zorundasın.")

    page.evaluate("window.held = []")
    press_corner(card(page, "KH"), "dblclick")
    page.wait_for_function("() => held.length === 1")
    page.evaluate("held.pop()()")
    expect(page.locator(".status")).to_have_text("Eli sağdaki aldı")
    trick = [parse_action(text) for text in ("QH", "5H", "KH", "AH")]
    assert (shown(page, ".trick .played"), page.evaluate("pauses.at(-1)")) == (trick, 2600)
    assert list(store.load(ID).game.actions) == trick
    page.evaluate("held.pop()()")
    expect(page.locator(".trick .played")).to_have_count(0)
    page.get_by_role("button", name="Son el").click()
    assert shown(page, "dialog .played") == trick


def test_a_match_outlives_a_second_tab_a_reload_and_a_restart(visit, store):
    store.save(ID, match_at(dealer=3))
    with serving(table_app(store.folder)) as address:
        page, stale = visit(f"{address}/#{ID}"), visit(f"{address}/#{ID}")
        stale.wait_for_selector(YOUR_MOVE)
        press_corner(card(page, "AC"))
        expect(page.locator(".felt")).to_have_attribute("data-step", "4")
        card(stale, "KH").dispatch_event("click")
        expect(card(stale, "AC")).to_have_count(0)
        assert parse_action("KH") in store.load(ID).game.cards(0)
        page.reload()
        expect(page.locator(".held")).to_have_count(12)
    press_corner(card(page, "KH"))
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    with serving(table_app(store.folder), int(address.rpartition(":")[2])):
        expect(page.locator(".held")).to_have_count(11)
        expect(page.get_by_role("alert")).to_be_hidden()
        page.get_by_role("link", name="New match").click()
        page.get_by_role("link", name="Continue").click()
        expect(page.locator(".held")).to_have_count(11)


def test_a_passed_out_deal_and_a_shared_win_are_announced(address, visit, store):
    store.save(ID, match_at(*["pass"] * 4, game="batak"))
    page = visit(f"{address}/#{ID}")
    expect(page.locator(".summary h2")).to_have_text("All four passed")

    ends = (
        until(match_at(hands=2, dealer=n % 4, seed=n), lambda m: m.game.is_over) for n in range(99)
    )
    store.save(ID, next(match for match in ends if len(match.game.winners) == 4))
    page.reload()
    expect(page.locator(".summary h2")).to_have_text("A shared win: Us and Them")


def test_text_from_a_file_stays_text_and_both_languages_are_whole(address, visit, store):
    store.save(ID, match_at(bot="<b id=bold>x</b>"))
    page = visit(f"{address}/#{ID}")
    expect(page.get_by_role("alert")).to_contain_text("<b id=bold>x</b>")
    assert page.locator("#bold").count() == 0

    keys = """async (language) => {
        const paths = (node, path) => typeof node === "object"
            ? Object.entries(node).flatMap(([key, value]) => paths(value, `${path}.${key}`))
            : [`${path} ${typeof node}`];
        return paths((await import(`./js/${language}.js`)).default, "");
    }"""
    english = page.evaluate(keys, "en")
    assert page.evaluate(keys, "tr") == english
    assert ".forbidden.must_overruff function" in english


def test_no_script_turns_a_string_into_markup():
    scripts = list((Path(__file__).parents[3] / "kozmaca_env/play/web/static/js").glob("*.js"))
    assert scripts
    assert [path.name for path in scripts if "HTML" in path.read_text(encoding="utf-8")] == []
