// The page that `--html` writes.

import { element } from "./elements.js";
import { Report, legend } from "./report.js";

const report = new Report(JSON.parse(document.getElementById("data")?.textContent ?? ""));

document.title = `${report.page.title} · mayhap`;
document.body.append(
  element("nav", "", element("h1", "", "mayhap"), report.players.length > 0 && legend()),
  element("main", "", report.root),
);
report.start();
document.addEventListener("keydown", (event) => report.press(event));
