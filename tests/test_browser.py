"""A lesson in real JupyterLab, from `hyptest start` to a dragged slider and back."""

import pytest
from jupyter_browser import drag, jupyter_lab, open_notebook, open_page, run_command
from playwright.sync_api import expect

pytestmark = pytest.mark.usefixtures("chromium")


def expect_stills_only(page):
    stills = page.locator(".ht-still img")
    expect(stills).to_have_count(2)
    for still in stills.all():
        expect(still).to_be_visible()
        assert "weighted densities" in still.get_attribute("alt")
    expect(page.locator(".jupyter-widgets:visible")).to_have_count(0)


def test_a_lesson_from_first_opening_to_reopening(tmp_path):
    with jupyter_lab(tmp_path / "my cöurse") as url, open_page() as page:
        open_notebook(page, url("01_map_rule.ipynb"))
        expect_stills_only(page)

        run_command(page, "notebook:run-all-cells")
        expect(page.locator(".ht-demo img")).to_have_count(2)
        expect(page.locator(".ht-still:visible")).to_have_count(0)
        for label in page.locator(".ht-controls .widget-label").all():
            assert label.evaluate("label => label.scrollWidth <= label.clientWidth")

        demo = page.locator(".ht-demo").first
        picture, numbers = demo.locator(".ht-shapes"), demo.locator(".ht-readout")
        prior = demo.locator(".widget-hslider").first
        expect(numbers).to_contain_text("1.42 V")
        assert picture.bounding_box() == pytest.approx(demo.locator("img").bounding_box(), abs=0.1)
        before = picture.screenshot()

        # The boundary is 1 + ½ ln(P(H0) / P(H1)): 2.95 V for a prior of 0.02, and 2.74 V for 0.03.
        drag(page, prior, -0.05)
        expect(numbers).to_contain_text("2.95 V")
        assert picture.screenshot() != before
        prior.locator(".noUi-handle").press("ArrowRight")
        expect(numbers).to_contain_text("2.74 V")
        demo.get_by_role("button", name="Reset").click()
        expect(numbers).to_contain_text("1.42 V")

        # Sliders that no kernel listens to must not stay on show.
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect_stills_only(page)

        run_command(page, "docmanager:save")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        open_notebook(page, url("01_map_rule.ipynb"))
        expect_stills_only(page)
