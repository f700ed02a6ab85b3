// What every page does first: draws its charts, also for paper, and keeps numbers with their units.

import { chartPainter } from "./charts.js";
import { paint, repaint } from "./figure.js";
import { joined } from "./format.js";

for (const block of document.querySelectorAll(".chart script")) {
  if (block.parentElement) paint(block.parentElement, chartPainter(JSON.parse(block.textContent)));
}
for (const sentence of document.querySelectorAll(".verdict p, .note")) {
  sentence.textContent = joined(sentence.textContent);
}
addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach((table) => (table.open = true));
  repaint(true);
});
addEventListener("afterprint", () => repaint(false));
