"""Chromium and Firefox under Selenium, with their background networking off."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE = 300
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Marionette turns off updates, telemetry and the like by itself.
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]}")
    return path


def chromium(profile, downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*CHROMIUM_FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * is_root]:
        options.add_argument(flag)
    allowed = "profile.default_content_setting_values.automatic_downloads"
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads), allowed: 1})
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(profile, downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    for flag in ["-headless", "-profile", str(profile)]:
        options.add_argument(flag)
    for name, value in (FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads)}).items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


class Browser:
    """A reviewer's browser, whose profile and downloads are in one folder."""

    def __init__(self, launch, folder):
        self.launch, self.profile, self.downloads = launch, folder / "profile", folder / "downloads"
        self.profile.mkdir()
        self.downloads.mkdir()
        self.start()

    def start(self):
        self.driver = self.launch(self.profile, self.downloads)
        self.driver.set_window_size(1280, 900)

    def open(self, path):
        self.driver.get("about:blank")
        self.driver.get(path.as_uri())
        self.run("window.faults = []; onerror = (message) => faults.push(message)")

    def run(self, script):
        return self.driver.execute_script(script)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return "\n".join(found.text for found in self.all(selector))

    def click(self, text):
        [found] = [button for button in self.all("button, a, summary") if text in button.get_property("textContent")]
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", found)
        found.click()

    def press(self, keys):
        webdriver.ActionChains(self.driver, duration=0).send_keys(keys).perform()

    def wait(self, condition):
        return WebDriverWait(self.driver, PATIENCE, poll_frequency=0.05).until(lambda _: condition())

    def search(self, query):
        self.run("document.activeElement.blur()")
        self.press("/" + query)
        return self.text("#found")

    def warns_on_leaving(self):
        return not self.run("return dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def save(self, folder):
        """Presses the key to save, and moves the download to a folder."""
        self.press("w")
        name = self.text("#status").split("Is ")[1].split()[0]
        path = self.downloads / name
        self.wait(lambda: path.exists() and path.stat().st_size and len(list(self.downloads.iterdir())) == 1)
        return path.rename(folder / name)

    def load(self, path):
        self.all("#file")[0].send_keys(str(path))
        self.wait(lambda: f"{path.name}:" in self.text("#notices") or f"{path.name} was not" in self.text("#notices"))
        return self.text("#notices")
