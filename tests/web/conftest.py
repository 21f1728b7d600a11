"""The web page, in headless Chromium."""

import os

import browser
import pytest
from browser import settle
from web_support import ECHO

from keras_nmt.runtime.loading import open_engine


@pytest.fixture(scope="module", autouse=True)
def installed():
    missing = browser.missing()
    if missing and os.environ.get("CI") != "true":
        pytest.skip(f"needs: {'; '.join(missing)}")
    assert not missing


@pytest.fixture(scope="module")
def chromium(installed):
    with browser.launched() as launched:
        yield launched


@pytest.fixture(scope="module")
def address(chromium, int8_file):
    with browser.served(int8_file) as served:
        yield served


@pytest.fixture
def visit(chromium, address):
    """Opens the page. No test may make it raise an error or ask another host for anything."""
    context, errors, requests = chromium.new_context(service_workers="block"), [], []
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", lambda error: errors.append(error.error))
    context.route(lambda url: not url.startswith(address), lambda route: route.abort())

    def open_page(replacing=None, **response):
        if replacing:
            context.route(address + replacing, lambda route: route.fulfill(**response))
        page = context.new_page()
        page.goto(address)
        settle(page)
        return page

    open_page.requests = requests
    yield open_page
    context.close()
    assert not errors
    assert [url for url in requests if not url.startswith(address)] == []


@pytest.fixture
def page(visit):
    return visit()


@pytest.fixture
def echo(visit):
    return visit("worker.js", body=ECHO, content_type="text/javascript")


@pytest.fixture(scope="module")
def expected(int8_file):
    engine = open_engine(int8_file)
    return lambda sentence: engine.translate([sentence])[0].text
