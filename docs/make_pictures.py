"""Takes the manual's pictures from the real product, in JupyterLab at 1440 × 900.

    python -m docs.make_pictures [name ...]

`sensors` and `images` need the reference data, in the folder that OUTLIER_WIDGET_DATA names.
"""

import io
import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tests.browser.harness import Lab, chromium, jupyter_server
from tests.docs.sample_files import write_all

PICTURES = Path(__file__).parent / "pictures"
SETTLE_MS = 1200  # for every view to have its reply and draw it
DEMO_CAPTIONS = {
    "toyouta": "406 real cars, with real slips. C corrects this one.",
    "maxda": "Two rows with one slip take one key.",
    "weight is": "Too light for its engine. C corrects that too.",
}


def show(lab, code):
    lab.run_cell(0, code)
    return lab.widget()


def shot(element):
    element.page.mouse.move(0, 0)
    element.page.wait_for_timeout(SETTLE_MS)
    return Image.open(io.BytesIO(element.screenshot())).convert("RGB")


def go_to(widget, words):
    """Steps through the queue to the card that says these words."""
    for _ in range(30):
        widget.page.wait_for_timeout(SETTLE_MS / 3)
        if words in widget.region("Review queue").inner_text():
            return
        widget.press("j")
    raise LookupError(f"No early card says {words!r}.")


def captioned(picture, words):
    framed = Image.new("RGB", (picture.width, picture.height + 56), "#1d2430")
    framed.paste(picture)
    middle = (picture.width / 2, picture.height + 28)
    ImageDraw.Draw(framed).text(middle, words, "white", ImageFont.load_default(24), "mm")
    return framed


def reference(path):
    return str(Path(os.environ["OUTLIER_WIDGET_DATA"]).resolve() / path)


def demo(lab):
    widget = show(lab, 'w = ow.explore("cars.csv", labels="demo.jsonl", reviewer="you")\nw')
    frames = []
    for _ in range(lab.value("w.review.progress().decisions")):
        widget.page.wait_for_timeout(SETTLE_MS)
        card = widget.region("Review queue").inner_text()
        captions = [words for said, words in DEMO_CAPTIONS.items() if said in card]
        frames += [captioned(shot(widget.root), words) for words in captions]
        widget.press("c" if captions or "Misspelt" in card else "f")
    widget.tab("Reviewed").click()
    frames.append(captioned(shot(widget.root), "w.review.cleaned() has the corrections."))
    return frames


def table(lab):
    widget = show(lab, 'ow.explore("cars.csv", labels="table.jsonl")')
    go_to(widget, "weight is")
    return [shot(widget.root)]


def sensors(lab):
    weather = reference("known-errors/weather.csv.gz")
    widget = show(lab, f'ow.explore({weather!r}, time="time_hour", by="origin")')
    go_to(widget, "13.1")
    return [shot(widget.root)]


def images(lab):
    widget = show(lab, f"ow.explore_images({reference('pictures/blood')!r})")
    go_to(widget, "00113")
    return [shot(widget.root)]


def team(lab):
    lab.run("""
cars = ow.screen("cars.csv")
ow.Review(cars, "team.jsonl", "first").label(19, "outlier", note="Too light for its engine")
ow.Review(cars, "team.jsonl", "second").label(19, "normal", note="The source gives this weight")
""")
    widget = show(lab, 'ow.explore(cars, labels="team.jsonl", reviewer="first")')
    widget.tab("Conflicts").click()
    widget.region("Gallery").get_by_text("estate wagon").first.click()
    return [shot(widget.root)]


def pipeline(lab):
    lab.run("""
import polars as pl
limits = ow.screen("march.csv", id="sample", by="line").limits()
dead = pl.when(pl.int_range(pl.len()) < 500).then("power")
ow.Review(limits.apply(pl.read_csv("april.csv").with_columns(dead))).report("april.html")
""")
    with closing(lab.page.context.new_page()) as page:
        page.set_viewport_size({"width": 1100, "height": 620})
        page.set_content((lab.server.folder / "april.html").read_text())
        page.wait_for_timeout(SETTLE_MS)
        return [Image.open(io.BytesIO(page.screenshot())).convert("RGB")]


def masking(lab):
    lab.run_cell(0, "ow.lessons.Masking()")
    lab.page.locator(".bqplot svg").first.wait_for()
    return [shot(lab.page.locator(".ow-lesson").first)]


def save(name, frames):
    first, *rest = [frame.quantize(256, dither=Image.Dither.NONE) for frame in frames]
    if rest:
        first.save(PICTURES / f"{name}.gif", append_images=rest, duration=2600, loop=0)
    else:
        frames[0].save(PICTURES / f"{name}.png", optimize=True)


def main(names):
    takers = (demo, table, sensors, images, team, pipeline, masking)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        write_all(Path(folder))
        with jupyter_server(folder) as server:
            lab = Lab(browser, server, width=1440, height=900).open([""])
            lab.page.evaluate("jupyterapp.shell.expandLeft()")
            lab.run("import outlier_widget as ow")
            for take in takers:
                if take.__name__ in names or not names:
                    save(take.__name__, take(lab))


if __name__ == "__main__":
    main(sys.argv[1:])
