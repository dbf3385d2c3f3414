// The guide that sets a home up: its steps, and moving between them. See api/guide/.

import { fetchJson } from "./api.js";
import { element, find, findAll, setText } from "./dom.js";
import { showBoards, startBoards } from "./guide-boards.js";
import { showCarers, startCarers } from "./guide-carers.js";
import { showFinish, showTest, startFinish } from "./guide-finish.js";
import { showResident, showRooms, startResident, startRooms } from "./guide-home.js";
import { lookForDevices, showSensors, startSensors } from "./guide-sensors.js";
import { showWalk } from "./guide-walk.js";
import { onOverview } from "./overview.js";
import { pollInView } from "./polling.js";

const INTERVAL_MS = 1000;

let overview = null;
let summary = null;
let usb = null;
let isLoaded = false;
let step = 0;

export function startGuide() {
  const updateNow = pollInView("guide", INTERVAL_MS, update);
  onOverview((latest) => {
    const isFirst = overview === null;
    const isFirstStart = isFirst && latest.home.rooms.length === 0;
    overview = latest;
    find("#open-guide").hidden = latest.home.simulated;
    if (isFirstStart && !location.hash) location.hash = "#guide";
    if (isFirst) updateNow();
    if (isLoaded) show();
  });
}

async function update() {
  if (overview === null) return;
  [summary, usb] = await Promise.all([fetchJson("guide/summary"), fetchJson("guide/usb")]);
  if (!isLoaded) await load();
  show();
}

function show() {
  find("#guide-problem").hidden = summary.problem === null;
  setText(find("#guide-problem"), summary.problem ?? "");
  showResident(summary, overview.home);
  showRooms(summary);
  showSensors(summary, overview.home);
  showBoards(summary, overview.home, usb);
  showCarers(overview.home);
  showWalk(summary);
  showTest(overview.home);
  showFinish(summary, overview);
}

async function load() {
  const response = await fetch(new URL("guide.html", import.meta.url));
  if (!response.ok) throw new Error(response.statusText);
  find("#guide").innerHTML = await response.text();
  isLoaded = true;
  find("#guide-steps").append(...steps().map(stepButton));
  find("#guide-back").onclick = () => goTo(step - 1);
  find("#guide-next").onclick = () => goTo(step + 1);
  startResident(() => goTo(step + 1));
  startRooms();
  startSensors();
  startBoards();
  startCarers();
  startFinish();
  showStep();
}

function steps() {
  return findAll("[data-step]");
}

function stepButton(section, index) {
  const button = element("button", { onclick: () => goTo(index) }, section.dataset.step);
  return element("li", {}, button);
}

function goTo(index) {
  step = index;
  showStep();
  const section = steps()[step];
  scrollTo(0, 0);
  find("h2", section).focus({ preventScroll: true });
  if (section.dataset.step === "Sensors") lookForDevices();
}

function showStep() {
  const buttons = findAll("#guide-steps button");
  for (const [index, section] of steps().entries()) {
    section.hidden = index !== step;
    buttons[index].ariaCurrent = index === step ? "step" : null;
  }
  // The first step's form has a button of its own, which saves it too.
  find("#guide-turn").hidden = step === 0;
  find("#guide-next").hidden = step === buttons.length - 1;
}
