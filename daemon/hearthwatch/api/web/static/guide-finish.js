// The guide's last steps: the test alarm, what is missing, the heartbeat and the password.

import { postAction } from "./actions.js";
import { element, find, redraw, setText } from "./dom.js";
import { change, fault, isWatched, onSubmit } from "./guide-parts.js";
import { testResults } from "./setup.js";

const WHY_A_PASSWORD =
  "The page shows where the resident is, and can silence an alarm. All the carers " +
  "share its password. You will then sign in with it.";
const WHY_OPTIONAL =
  "Home Assistant signs its users in. Set a password only for carers who have no " +
  "account there. They can then open this page on port 8377.";

export function startFinish() {
  find("#guide-test").onclick = () => {
    postAction("command", { room: "home", command: "test" });
  };
  onSubmit(find("#guide-heartbeat"), (fields) => change("set_heartbeat", fields));
  const form = find("#guide-password");
  const { password, again } = form.elements;
  form.oninput = () => {
    again.setCustomValidity(again.value === password.value ? "" : "They differ.");
  };
  onSubmit(form, (fields) => {
    const is_for_network = "network" in fields;
    return change("set_password", { password: fields.password, is_for_network });
  });
}

export function showTest({ latest_test: test }) {
  redraw(find("#guide-test-results"), test, () => (test ? testResults(test) : []));
}

export function showFinish(summary, { home, can_sign_out }) {
  find("#guide-heartbeat").hidden = summary.has_heartbeat;
  find("#guide-has-heartbeat").hidden = !summary.has_heartbeat;

  const isInHomeAssistant = !can_sign_out;
  const form = find("#guide-password");
  form.hidden = summary.has_password;
  form.elements.network.defaultChecked = summary.is_open || isInHomeAssistant;
  setText(find("p", form), isInHomeAssistant ? WHY_OPTIONAL : WHY_A_PASSWORD);
  find("#guide-done").hidden = !summary.has_password && !isInHomeAssistant;

  const gaps = gapsOf(summary, home);
  redraw(find("#guide-gaps"), gaps, () => {
    if (gaps.length > 0) return gaps.map(fault);
    return [element("p", {}, "Every room is watched, and every carer answered the test.")];
  });
}

function gapsOf({ rooms }, home) {
  const gaps = [];
  const bare = rooms.filter((room) => !isWatched(room));
  const faulty = home.rooms.filter((room) => room.sensors.some((each) => each.problem));
  const deliveries = home.latest_test?.carers ?? [];
  const untested = home.carers.filter(({ name }) => {
    return !deliveries.some((each) => each.carer === name && each.state === "answered");
  });
  if (home.rooms.length === 0) gaps.push("Nobody is watched over: add a sensor.");
  if (bare.length) gaps.push(`Nothing senses movement in: ${namesOf(bare)}.`);
  if (faulty.length) gaps.push(`A sensor is offline in: ${namesOf(faulty)}.`);
  if (home.carers.length === 0) gaps.push("No carer would get an alarm.");
  if (untested.length) gaps.push(`No answer to a test from: ${namesOf(untested)}.`);
  return gaps;
}

function namesOf(items) {
  return items.map((item) => item.name).join(", ");
}
