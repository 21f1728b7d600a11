"""The built site on a static host: downloads, caching and working offline."""

import subprocess
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import browser
import pytest
from browser import settle
from web_support import choose, described_as, pick, translate


class Host(SimpleHTTPRequestHandler):
    """A static host, whose model can be refused with `status`, or held half sent by `gate`."""

    def do_GET(self):
        if self.path != "/model.tflite":
            return super().do_GET()
        server = self.server
        self.send_response(server.status)
        self.send_header("Content-Length", len(server.model))
        self.send_header("ETag", server.version)
        self.end_headers()
        half = len(server.model) // 2
        with suppress(ConnectionError):
            self.wfile.write(server.model[:half])
            server.gate.wait()
            self.wfile.write(b"" if server.breaks_off else server.model[half:])

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert build(folder).returncode == 0
    return folder


@pytest.fixture
def host(site, int8_file):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=site)) as server:
        server.address = f"http://127.0.0.1:{server.server_port}/"
        server.model, server.version = int8_file.read_bytes(), '"1"'
        server.status, server.breaks_off, server.gate = 200, False, threading.Event()
        server.gate.set()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.gate.set()
        server.shutdown()


@pytest.fixture
def tab(chromium, request):
    """A blank page, for `host`. Its parameter may allow the service worker, which takes time."""
    errors = []
    with chromium.new_context(service_workers=getattr(request, "param", "block")) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert not errors


def build(folder):
    command = ["node", browser.WEB / "build.js", "--out", folder]
    return subprocess.run(command, capture_output=True, text=True)


def reload(page):
    page.reload()
    settle(page)


@pytest.mark.parametrize("tab", ["allow"], indirect=True)
def test_offline_it_reloads_with_its_text_and_opens_and_keeps_another_model(
    tab, host, unseen, expected
):
    tab.goto(host.address)
    tab.wait_for_selector("#offline")
    translate(tab, unseen[0])
    host.shutdown()
    host.server_close()
    tab.context.new_cdp_session(tab).send("Network.clearBrowserCache")

    choose(tab, host.model, "mine.tflite")
    reload(tab)
    assert tab.inner_text("#model").startswith("mine.tflite")
    assert tab.text_content("#target") == expected(unseen[0])
    tab.click("#forget")
    settle(tab)
    reload(tab)
    assert tab.inner_text("#model").startswith("model.tflite")
    assert tab.text_content("#target") == expected(unseen[0])


def test_the_site_s_model_is_downloaded_again_only_when_it_changes(tab, host, int8_file):
    tab.goto(host.address)
    settle(tab)
    host.model = described_as(int8_file, licence="MIT")
    reload(tab)
    assert tab.inner_text("#licence") == "not stated"
    host.version = '"2"'
    reload(tab)
    assert tab.inner_text("#licence") == "MIT"


def test_a_slow_download_shows_progress_and_outlasts_a_wrong_file(tab, host, unseen, expected):
    host.gate.clear()
    tab.goto(host.address)
    tab.fill("#source", unseen[0])
    tab.wait_for_selector("#download[value^='0.5'], #download[value^='0.49']")
    assert f"of {len(host.model) / 1e6:.1f} MB" in tab.inner_text("#doing")
    pick(tab, b"junk")
    tab.wait_for_selector("#error:has-text('not a .tflite file')")
    host.gate.set()
    settle(tab)
    assert tab.text_content("#target") == expected(unseen[0])


def test_a_fit_file_takes_the_place_of_a_download(tab, host):
    host.gate.clear()
    tab.goto(host.address)
    tab.wait_for_selector("#download[value]")
    choose(tab, host.model, "mine.tflite")
    assert tab.inner_text("#model").startswith("mine.tflite") and tab.is_hidden("#activity")


def test_a_failed_download_says_why_and_can_be_tried_again(tab, host):
    def retry():
        tab.click("#retry")
        settle(tab)
        return tab.text_content("#doing")

    host.status = 503
    tab.goto(host.address)
    settle(tab)
    assert "the server answered 503" in tab.inner_text("#doing")
    host.status, host.breaks_off = 200, True
    assert "the connection failed" in retry()
    whole, host.model, host.breaks_off = host.model, host.model[:1000], False
    assert "incomplete" in retry()
    host.model = whole
    retry()
    assert tab.is_hidden("#activity") and tab.inner_text("#model").startswith("model.tflite")


def test_it_works_where_storage_is_refused(tab, host, unseen, expected):
    tab.add_init_script("""for (const name of ["indexedDB", "sessionStorage"]) {
        Object.defineProperty(window, name, { get() { throw new DOMException("refused"); } });
    }""")
    tab.goto(host.address)
    settle(tab)
    assert translate(tab, unseen[0]) == expected(unseen[0]) and tab.is_hidden("#offline")


def test_a_build_replaces_only_an_earlier_build(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "something other than this page" in build(tmp_path).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    (tmp_path / "index.html").unlink()
    assert build(tmp_path).returncode == build(tmp_path).returncode == 0
