"""The page in a real browser, and the metrics in Prometheus's own checker.

GRIDMATE names the program, and PROMTOOL the checker. All GPUs here are made up.
"""

import copy
import html
import json
import os
import random
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest

Run = dict[str, Any]

GRIDMATE = os.environ["GRIDMATE"]
ODD = "<img src=x onerror=\"document.title='ran'\"></title></svg>&amp;\\n$(x)"

# Loads the page as it is, opens what is folded, and writes down what the browser has laid out.
PROBE = """<!DOCTYPE html><meta charset="utf-8"><pre id="facts"></pre>
<iframe src="page.html" width="1280" height="900" onload="probe(this.contentDocument)"></iframe>
<script>
function probe(page) {
  const all = (selector, root = page) => [...root.querySelectorAll(selector)];
  const box = (element) => element.getBoundingClientRect();
  const folded = all("details").length;
  all("details").forEach((details) => (details.open = true));
  const byDevice = page.querySelector("section");
  const overlap = (labels) => labels.some((it, i) => i && box(it).left < box(labels[i - 1]).right);
  const first = byDevice.querySelector("tbody td");
  const marks = all("text", byDevice.querySelector(".scale"));
  const middle = (element) => (box(element).left + box(element).right) / 2;
  const [zero, hundred] = [box(marks[0]).left, middle(marks.at(-1))];
  facts.textContent = JSON.stringify({
    title: page.title,
    folded,
    tags: [...new Set(all("*").map((element) => element.localName))],
    runs: all("dd").map((line) => line.innerText),
    devices: all("tbody tr:not(.sensors) > th", byDevice).map((heading) => heading.innerText),
    firstBarByScale: (box(first.querySelector("rect")).right - zero) / (hundred - zero),
    tablesWithoutScale: all("table").filter((table) => !table.querySelector(".scale text")).length,
    crowdedScales: all(".scale").filter((scale) => overlap(all("text", scale))).length,
    plots: all("figure").filter((plot) => box(plot.querySelector("polyline")).width > 50).length,
    axes: all("figure").slice(0, 1).map((plot) => all("i", plot).map((mark) => mark.innerText)),
    redDots: all("circle.bad title").map((title) => title.textContent),
    spills: all("td, th").filter((cell) => cell.scrollWidth > cell.clientWidth + 1).length,
    scrollsSideways: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  });
}
</script>"""


def gridmate(*words: object) -> int:
    command = [GRIDMATE, "bench", *map(str, words)]
    return subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode


def seen_in_browser(folder: Path) -> dict[str, Any]:
    (folder / "probe.html").write_text(PROBE)
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    page = [f"--user-data-dir={folder}/profile", "--dump-dom", (folder / "probe.html").as_uri()]
    dom = subprocess.check_output(["chromium", *flags, *offline, *page], text=True, timeout=120)
    facts = re.search('<pre id="facts">(.+?)</pre>', dom, re.DOTALL)
    assert facts, "the probe did not run to its end"
    seen: dict[str, Any] = json.loads(html.unescape(facts[1]))
    assert not {"img", "script", "link", "iframe"} & set(seen["tags"])
    assert seen["title"].startswith("gridmate bench, 20")
    assert seen["tablesWithoutScale"] == seen["crowdedScales"] == seen["spills"] == 0
    assert not seen["scrollsSideways"]
    return seen


def telemetry(hot: bool) -> Run:
    count = 60
    heat = [hot and second >= 12 for second in range(count)]
    nominal = {"sm_clock_mhz": 1980, "memory_clock_mhz": 2619, "power_limit_w": 700}
    nominal |= {"pcie_width": 16, "pcie_generation": 5}
    steady = nominal | {"power_w": 500, "ecc_corrected": 0, "ecc_uncorrected": 0}
    readings = {key: [value] * count for key, value in steady.items()} | {
        "seconds": [second / 2 for second in range(count)],
        "throttle_reasons": [0x20 if now else 0 for now in heat],
        "sm_clock_mhz": [1110 if now else 1950 for now in heat],
        "temperature_c": [min(45 + 4 * second, 91 if hot else 66) for second in range(count)],
    }
    return {"trouble": None, "nominal": nominal, "readings": readings}


def cluster(run: Run, hot: int | None) -> Run:
    """64 nodes of 8 GPUs, with the rates of a real run's device. The last node has an odd name."""
    noise = random.Random(hot)
    devices = []
    for number in range(512):
        host = ODD if number >= 504 else f"node{number // 8:02}"
        device = copy.deepcopy(run["devices"][0])
        device |= {"name": f"{host}/gpu{number % 8}", "host": host, "uuid": f"GPU-{number}"}
        device |= {"kind": "a made-up GPU", "pci_address": f"0000:{number % 8:02}:00.0"}
        device |= {"driver_version": "13.0", "telemetry": telemetry(number == hot)}
        device["measurements"] = [one for one in device["measurements"] if one["unit"] != "clock"]
        for one in device["measurements"]:
            one["median"] *= 0.6 if number == hot else noise.uniform(0.98, 1.02)
            one["spread"] = 0.01
        devices.append(device)
    return run | {"devices": devices}


@pytest.fixture(scope="module")
def real_run(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("real") / "real.json"
    assert gridmate("--backend", "cpu", "--time", 0.5, "--json", path) == 0
    return path


@pytest.fixture(scope="module")
def compared_clusters(real_run: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("cluster")
    old, new = folder / "old.json", folder / "new.json"
    old.write_text(json.dumps(cluster(json.loads(real_run.read_text()), None)))
    new.write_text(json.dumps(cluster(json.loads(real_run.read_text()), 509)))
    outputs = ["--report", folder / "page.html", "--prometheus", folder / "bench.prom"]
    assert gridmate("compare", old, new, *outputs) == 1
    return folder


def test_the_page_of_one_device(real_run: Path, tmp_path: Path) -> None:
    assert gridmate("report", real_run, "-o", tmp_path / "page.html") == 0
    seen = seen_in_browser(tmp_path)
    assert [line.split(" · ")[0] for line in seen["runs"]] == [str(real_run)]
    assert len(seen["devices"]) == 1
    assert "/cpu ok" in seen["devices"][0]
    assert seen["firstBarByScale"] == pytest.approx(1, abs=0.02)
    assert seen["folded"] == seen["plots"] == 0


def test_the_page_of_512_devices(compared_clusters: Path) -> None:
    seen = seen_in_browser(compared_clusters)
    assert [Path(line.split(" · ")[0]).name for line in seen["runs"]] == ["new.json", "old.json"]
    assert len(seen["devices"]) == 512
    assert seen["devices"][0].startswith(f"{ODD}/gpu5 slow")
    assert seen["firstBarByScale"] == pytest.approx(0.6, abs=0.03)
    assert seen["folded"] == 1
    assert seen["plots"] == 4 * 512
    assert seen["axes"] == [["1980", "0", "0", "29.5 s"]]
    assert {title.rpartition(": ")[0] for title in seen["redDots"]} == {f"{ODD}/gpu5"}


def test_promtool_accepts_the_metrics(compared_clusters: Path) -> None:
    metrics = (compared_clusters / "bench.prom").read_text()
    subprocess.run([os.environ["PROMTOOL"], "check", "metrics"], input=metrics.encode(), check=True)
    slow = re.findall(
        r'^gridmate_bench_device_status{device=(".*"),status="slow"} 1$', metrics, re.M
    )
    assert [json.loads(name) for name in slow] == [f"{ODD}/gpu5"]
    series = [line.rpartition(" ")[0] for line in metrics.splitlines() if line[0] != "#"]
    assert len(set(series)) == len(series)
