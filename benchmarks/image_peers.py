"""Times a peer in its own Python, which need not have our package: `image_peers.py WORK PATH`.

It prints the seconds of the work alone, after imports and a small warm-up.
"""

import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np


class Detections:
    """Images with boxes, in the form that DataEval and `ow.images` both take."""

    def __init__(self, images, boxes):
        self.images, self.boxes, self.metadata = images, boxes, {"id": "boxes"}

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        count = len(self.boxes[index])
        target = SimpleNamespace(
            boxes=self.boxes[index], labels=np.zeros(count, int), scores=np.ones(count)
        )
        return self.images[index], target, {"id": index}


def statistics(path):
    from dataeval.quality import Outliers

    arrays = dict(np.load(path))

    def run(count):
        data = arrays["images"][:count]
        if "boxes" in arrays:
            data = Detections(data, arrays["boxes"])
        Outliers().evaluate(data, per_target="boxes" in arrays)

    return run


def clusters(path):
    from dataeval.core import cluster
    from dataeval.quality import Outliers

    embeddings = np.load(path)["embeddings"]
    return lambda count: Outliers().from_clusters(embeddings[:count], cluster(embeddings[:count]))


def files(path):
    from cleanvision import Imagelab

    names = sorted(map(str, Path(path).glob("*.jpg")))
    return lambda count: Imagelab(filepaths=names[:count], verbose=False).find_issues(verbose=False)


if __name__ == "__main__":
    work = {"statistics": statistics, "clusters": clusters, "files": files}[sys.argv[1]](
        sys.argv[2]
    )
    work(50)
    start = time.perf_counter()
    work(None)
    print(time.perf_counter() - start)
