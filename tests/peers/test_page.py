"""The viewer's page and the report, driven in headless Chromium as a user would."""

import time
import unittest
import urllib.parse

import browser
from captures import DEMO_ELF, copy_demo, random_snapshot
from support import CORPUS, DEMO, ROOT, TestCase, json_object, main, needs_corpus, traceloom
from tracegen import uia
from tracegen.unit import Settings
from viewing import view

if browser.IS_THERE:
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.support.wait import WebDriverWait

HOSTILE = {b"shuffle_and_sort": b"</script><img x>", b"next_random": b"<img src=x>"}
ROW_HEIGHT = 16
STEP_SECONDS = 0.8  # Moves that lie further apart than this are separate steps of the history.
COLOURS = """const canvas = document.getElementById("boxes");
const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
return [...new Set(new Uint32Array(data.buffer))];"""
RED = 0xff4d48e5


def hostile_demo(folder):
    folder = copy_demo(folder)
    data = DEMO_ELF.read_bytes()
    for old, new in HOSTILE.items():
        data = data.replace(old, new)
    (folder / "demo.elf").write_bytes(data)
    return folder


@unittest.skipUnless(browser.IS_THERE, "Chromium, its driver or Selenium is not installed")
class InBrowser(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.driver = browser.start()
        cls.addClassCleanup(cls.driver.quit)

    def load(self, url):
        self.driver.get("about:blank")
        self.driver.get_log("browser")
        self.driver.get(url)
        self.until(lambda: self.text("#summary") and len(self.colours()) > 2)

    def assert_no_errors(self):
        errors = [each for each in self.driver.get_log("browser") if each["level"] == "SEVERE"]
        self.assertEqual((self.text("#error"), errors), ("", []))

    def until(self, condition):
        return WebDriverWait(self.driver, 30, 0.05).until(lambda _: condition())

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        return self.one(selector).text

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)",
            selector)

    def colours(self):
        return self.driver.execute_script(COLOURS)

    def state(self, key):
        parts = urllib.parse.parse_qs(urllib.parse.urlsplit(self.driver.current_url).fragment)
        return [float(each) for each in parts[key][0].split(",")] if key in parts else None

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def point(self, x, row=0):
        """Moves to a row of the last track."""
        actions = self.actions()
        top = self.one(".track:last-child").rect["y"]
        actions.w3c_actions.pointer_action.move_to_location(x, int(top + (row + 0.5) * ROW_HEIGHT))
        return actions

    def moved(self, actions):
        """Returns the start and the length of the view after the actions."""
        before = self.state("view")
        time.sleep(STEP_SECONDS)
        actions.perform()
        self.until(lambda: self.state("view") != before)
        time.sleep(0.2)
        start, end = self.state("view")
        return start, end - start


class Viewer(InBrowser):
    def open(self, *words):
        self.viewer = view(self, *words)
        self.load(self.viewer.url)

    def test_zoom_pan_and_back(self):
        self.open(DEMO)
        start, length = self.moved(self.point(800).send_keys("w"))
        self.assertTrue(0 < start and length < 0.8 * self.viewer.length)
        panned = self.moved(self.actions().send_keys("d"))
        self.assertGreater(panned[0], start)
        self.assertAlmostEqual(panned[1], length, places=3)
        dragged = self.moved(self.point(600).key_down(Keys.SHIFT).click_and_hold()
                             .move_by_offset(100, 0).release().key_up(Keys.SHIFT))
        self.assertLess(dragged[0], panned[0])
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
            "type": "mouseWheel", "x": 700, "y": 200, "deltaX": 0, "deltaY": -100, "modifiers": 2})
        self.until(lambda: self.state("view")[1] - self.state("view")[0] < 0.8 * length)
        self.assertEqual(self.moved(self.actions().send_keys("0")), (0, self.viewer.length))
        self.driver.back()
        self.until(lambda: self.state("view")[0] > 0)
        self.actions().send_keys("?").perform()
        self.assertIn("Shift + drag", self.text("#help"))
        self.assert_no_errors()

    def test_search_down_to_instructions_and_reload(self):
        self.open(DEMO, "--source-map", f".={ROOT}/examples/demo")
        self.one("#search").send_keys("partit", Keys.ENTER)
        first = self.until(lambda: self.state("call"))
        self.actions().send_keys(Keys.ENTER).perform()
        self.until(lambda: self.state("call")[2] > first[2])
        self.actions().key_down(Keys.SHIFT).send_keys(Keys.ENTER).key_up(Keys.SHIFT).perform()
        self.until(lambda: self.state("call") == first)
        self.one("#slowest").click()
        count = json_object("calls", DEMO, "--function", "partition")["count"]
        self.until(lambda: f"The slowest of {count} calls: ≈" in self.text("#found"))
        self.until(lambda: "≈" in self.text("#call-facts"))
        self.moved(self.actions().click(self.one("#call-instructions")))
        row = int(self.state("call")[1]) + 1
        self.until(lambda: self.point(400, row).perform() or " @ 0x" in self.text("#tip"))
        self.assertIn(self.text("#tip").split(" @ ")[0], self.text("#disassembly"))

        url, panel = self.driver.current_url, self.texts("#call-panel")
        self.assertIn("pivot", self.text("#source"))
        self.driver.refresh()
        self.until(lambda: self.texts("#call-panel") == panel)
        self.assertEqual(self.driver.current_url, url)
        self.assertEqual(self.one("#search").get_attribute("value"), "partition")
        self.assert_no_errors()

    def test_selection(self):
        self.open(DEMO)
        self.point(500).click_and_hold().move_by_offset(300, 0).release().perform()
        self.until(lambda: "The selected" in self.text("#summary"))
        figures = self.viewer.ask("figures", *self.state("range"))
        self.assertIn(f"{figures['instructions']:,} instructions", self.text("#summary"))
        self.assertEqual(self.texts("#functions td:first-child"),
                         [row[0] for row in figures["functions"]])
        self.one("button[name=flame]").click()
        self.until(lambda: "sort" in self.texts("#flame .d3-flame-graph-label"))
        self.assertLess(self.moved(self.actions().send_keys("f"))[1], self.viewer.length / 2)
        self.point(1000, 1).click().perform()
        self.until(lambda: self.texts("#stack li") == ["shuffle_and_sort", "start"])
        self.assertIn("--source-map", self.text("#source"))
        self.assertIsNone(self.state("range"))
        self.assert_no_errors()

    def test_a_damaged_capture(self):
        folder = copy_demo(self.scratch())
        with open(folder / "trace.bin", "r+b") as trace:
            trace.seek(4001)
            trace.write(b"\x08" * 13)
        self.open(folder)
        self.assertIn(RED, self.colours())
        self.one("button[name=warnings]").click()
        self.assertIn("offset 400", self.text("#warnings"))
        self.assert_no_errors()

    def test_no_timestamps(self):
        folder = self.scratch()
        random_snapshot(folder, 1, [Settings()], 2000)
        self.open(folder)
        self.assertIn("no timestamps, the axis counts instructions", self.text("#notes"))
        self.assertNotIn("≈", self.text("body"))
        self.assertLess(self.moved(self.point(800).send_keys("w"))[1], self.viewer.length)
        self.assert_no_errors()

    def test_hostile_names(self):
        folder = hostile_demo(self.scratch())
        (folder / "demo.c").write_text("<img src=x>\n" * 200)
        build = uia.Build()
        (folder / "<img x>.bin").write_bytes(build.packet([build.record(9, "print", "<img x>")]))
        self.open(folder / "<img x>.bin", *build.write(folder), folder,
                  "--source-map", f".={folder}")
        self.one("#search").send_keys("<img")
        self.until(lambda: sorted(self.texts("#matches span")) ==
                   sorted(name.decode() for name in HOSTILE.values()))
        self.one("#search").send_keys(" s", Keys.ENTER)
        self.until(lambda: self.texts("#stack li")[:2] == ["<img src=x>", "</script><img x>"])
        self.assertIn("<img src=x>", self.text("#source"))
        self.one("button[name=flame]").click()
        self.until(lambda: "<img src=x>" in self.texts("#flame .d3-flame-graph-label"))
        self.assertEqual(self.texts("img"), [])
        self.assert_no_errors()

    def test_an_error_is_on_the_page(self):
        self.open(DEMO)
        self.viewer.stop()
        self.actions().send_keys("w").perform()
        self.until(lambda: "The server does not answer" in self.text("#error"))


class Report(InBrowser):
    def use(self, capture):
        page = self.scratch() / "page.html"
        traceloom("export", capture, "--format", "html", "-o", page)
        self.assertLess(page.stat().st_size, 10**7)
        self.load(page.as_uri())
        functions = self.texts("#functions td:first-child")
        self.driver.execute_script("arguments[0].click()", self.one("#functions th"))
        self.assertEqual(self.texts("#functions td:first-child"), sorted(functions))
        self.assertTrue(self.texts("#lines tbody tr"))
        self.one("#search").send_keys(functions[0])
        self.until(lambda: self.texts("#flame rect[fill='#e600e6']"))
        frame = f"#flame g.frame[name='{functions[0]}']"
        width = float(self.one(frame).get_attribute("width"))
        self.driver.execute_script("arguments[0].dispatchEvent(new Event('click'))",
                                   self.one(frame))
        self.until(lambda: float(self.one(frame).get_attribute("width")) > width)
        self.assert_no_errors()
        return functions

    def test_names_are_text(self):
        functions = self.use(hostile_demo(self.scratch()))
        self.assertEqual((functions[0], self.texts("img")), ("partition", []))
        self.assertLessEqual({name.decode() for name in HOSTILE.values()}, set(functions))

    @needs_corpus
    def test_a_large_trace(self):
        self.use(CORPUS / "workloads/smp")
        self.assertIn("218,650,974 instructions", self.text("#summary"))
        self.assertEqual(len(self.texts(".track")), 4)


if __name__ == "__main__":
    main()
