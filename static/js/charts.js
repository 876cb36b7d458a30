// Draws each [data-figure] with plotly, which is fetched only when a page has a chart.
"use strict";

const PLOTLY_URL = document.currentScript.dataset.plotly;
let plotlyLoaded;

function loadPlotly() {
  plotlyLoaded ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: PLOTLY_URL, onload, onerror }));
  });
  return plotlyLoaded;
}

function themed(layout) {
  const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
  const lines = { gridcolor: token("--line"), linecolor: token("--line") };
  return {
    ...layout,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: token("--sans"), size: 12, color: token("--ink") },
    hoverlabel: { bgcolor: token("--surface"), bordercolor: token("--line"), font: { color: token("--ink") } },
    margin: { t: 10, r: 10, b: 10, l: 10, pad: 4 },
    xaxis: { ...lines, ...layout.xaxis },
    yaxis: { ...lines, ...layout.yaxis },
  };
}

async function draw(plot) {
  const { data, layout } = JSON.parse(plot.dataset.figure);
  plot.style.height = `${layout.height}px`;
  await loadPlotly();
  if (!plot.isConnected) return;
  // On a phone the cells need the room, and they state their own values.
  for (const trace of data) if (trace.texttemplate && plot.clientWidth < 480) trace.showscale = false;
  await Plotly.newPlot(plot, data, themed(layout), { displayModeBar: false, showSendToCloud: false, responsive: true });
  plot.on("plotly_click", ({ points: [point] }) => {
    if (point.customdata && plot.dataset.behind) location.assign(`${plot.dataset.behind}&${point.customdata}`);
  });
}

// A chart in a folded section has no width yet, so it is drawn when the section opens.
function drawAll(root) {
  for (const plot of root.querySelectorAll("[data-figure]")) if (!plot.closest("details:not([open])")) draw(plot);
}
document.addEventListener("toggle", ({ target }) => drawAll(target), true);
htmx.onLoad(drawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll(document));
document.addEventListener("htmx:beforeCleanupElement", ({ target }) => {
  if (target.dataset?.figure) window.Plotly?.purge(target);
});
