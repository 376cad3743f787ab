"""An image set is ruled on with the mouse and keys, exported, and opened again."""

from playwright.sync_api import expect

SHOP = """
import pathlib
from PIL import Image, ImageDraw
rng = np.random.default_rng(0)
for at in range(41):
    if at < 40:  # the last is a copy of the one before, in the other split
        picture = Image.fromarray(rng.integers(60, 200, (6, 8, 3), np.uint8)).resize((200, 150))
        pen, side = ImageDraw.Draw(picture), rng.integers(40, 46)
        pen.ellipse((20, 50, 20 + side, 50 + side), "red")
        pen.rectangle((120, 50, 120 + side, 50 + side), "blue")
    lines = [f"{int(at == 3)} .21 .48 .25 .33", "1 .71 .48 .25 .33"]
    lines += ["0 1.5 .5 .2 .2"] * (at == 5)
    for kind in ("images", "labels"):
        os.makedirs(f"shop/{kind}/{'val' if at == 40 else 'train'}", exist_ok=True)
    name = f"{'val' if at == 40 else 'train'}/{at}"
    picture.save(f"shop/images/{name}.png")
    pathlib.Path(f"shop/labels/{name}.txt").write_text("\\n".join(lines))
config = "train: images/train\\nval: images/val\\nnames: [ball, crate]"
pathlib.Path("shop/data.yaml").write_text(config)
"""


def test_a_yolo_set_is_ruled_on_exported_and_reopened(lab, show):
    widget = show('ow.explore_images("shop")', SHOP)
    for made, (words, key) in enumerate([("leak", "t"), ("Wrong class", "c"), ("Invalid", "t")], 1):
        widget.region("Findings").get_by_role("button").filter(has_text=words).click()
        expect(widget.region("Review queue")).to_contain_text(words)
        lab.page.keyboard.press(key)
        expect(widget.figure("made")).to_have_text(str(made))
    widget.choose("Export", "Cleaned data")
    expect(widget.root).to_contain_text("saved in shop-cleaned")

    lab.command("notebook:clear-all-cell-outputs")
    lab.run_cell(0, 'w = ow.explore_images("shop-cleaned")\nw')
    expect(lab.widget().figure("total")).to_have_text("120")
    classes = dict(lab.value("w.screening.rows['id', 'class'].rows()"))
    assert classes["images/train/3.png#0"] == "ball"
    assert "images/val/40.png" in classes
    assert not {"images/train/39.png", "images/train/5.png#2"} & classes.keys()
