"""Folders, patterns and image sets on the command line."""

from pathlib import Path

import numpy as np
import polars as pl
from PIL import Image

from tests.cli.command import run


def test_a_folder_of_parquet_files(plant):
    Path("parts").mkdir()
    plant[:90].write_parquet("parts/0.parquet")
    plant[90:].write_parquet("parts/1.parquet")
    assert "200 rows" in run("parts").stdout
    assert "part of the input" in run("parts", "--flags", "parts/flags.parquet").stderr


def test_a_folder_of_images(plant):
    Path("photos/cats").mkdir(parents=True)
    plant.write_parquet("photos/metadata.parquet")
    pixels = np.random.default_rng(0).integers(60, 200, (30, 16, 16, 3), dtype=np.uint8)
    pixels[7] = 0
    for number, image in enumerate(pixels):
        Image.fromarray(image).save(f"photos/cats/{number}.png")
    assert "cats/7.png" in run("photos", "--top", "1").stdout
    assert "Leave out --id" in run("photos", "--id", "day").stderr
    assert "cats/7.png" in run("photos/*/*.png", "--by", "class", "--top", "1").stdout
    assert run("photos", "--threshold", "iqr:3", "--save-limits", "photos.json").exit_code == 0
    assert run("photos", "--limits", "photos.json").exit_code == 1
    assert "limits of a folder of images" in run("plant.csv", "--limits", "photos.json").stderr


def test_images_take_classes_splits_boxes_and_a_model():
    Path("boxes").mkdir()
    pixels = np.random.default_rng(0).integers(256, size=(20, 16, 16, 3), dtype=np.uint8)
    pixels[19] = pixels[1]
    for number, image in enumerate(pixels):
        Image.fromarray(image).save(f"{number}.png")
    Path("boxes/4.txt").write_text("0 0.5 0.5 0.4 0.4\n" * 2)
    paths, parts = [f"{number}.png" for number in range(20)], ["train"] * 15 + ["test"] * 5
    pl.DataFrame({"file": paths, "kind": list("ab") * 10, "part": parts}).write_csv("set.csv")
    chances = np.tile([[0.99, 0.01], [0.01, 0.99]], (10, 1))
    chances[6] = chances[7]
    pl.DataFrame(chances, ["a", "b"], orient="row").write_csv("chances.csv")
    np.save("vectors.npy", np.random.default_rng(0).normal(size=(20, 8)))
    options = "--classes kind --splits part --boxes boxes --pred-probs chances.csv --extractor"
    printed = run("set.csv", *options.split(), "vectors.npy").stdout
    assert "a leak between test and train" in printed
    assert "Labelled a, but the model predicts b" in printed
    assert "2 boxes around one object" in printed
    Path("vectors.npy").write_text("1, 2, 3")
    assert "not an array" in run("set.csv", "--extractor", "vectors.npy").stderr


def test_a_pattern_of_parquet_files_is_one_table(plant):
    plant[:10].write_parquet("part-1.parquet")
    plant[10:].write_parquet("part-2.parquet")
    assert run("part-*.parquet", "--flags", "flags.csv").exit_code == 0
    assert pl.read_csv("flags.csv").filter("flagged")["row"].to_list() == [17]
    assert "part of the input" in run("part-*.parquet", "--flags", "part-3.parquet").stderr
    assert "overwrite the input" in run("part-*.parquet", "--flags", "part-2.parquet").stderr
    assert "such as plant.csv" in run("pl*.csv").stderr
    assert "No file is named 'data[1].csv'" in run("data[1].csv").stderr
