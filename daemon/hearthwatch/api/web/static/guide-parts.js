// What the guide's steps share.

import { send } from "./actions.js";
import { element, find } from "./dom.js";

// A change waits for a broker or for Home Assistant, and then for the reload.
export const MAX_WAIT_MS = 30_000;

export const ROLE_WORDS = {
  motion: "Motion",
  presence: "Presence",
  door: "Outside door",
  fall: "Fall detector",
  help_button: "Help button",
  ok_button: "OK button",
};

/** A door or a button cannot tell that somebody has stopped moving. */
export function isWatched({ sensors }) {
  return sensors.some(({ role }) => [null, "motion", "presence"].includes(role));
}

/** Change the settings, and give whether that worked. */
export function change(action, fields) {
  return send(`guide/${action}`, fields, null, MAX_WAIT_MS);
}

/** `submit` gets the form's fields. If it gives true, the form is emptied. */
export function onSubmit(form, submit) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const button = find("button", form);
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    const isDone = await submit(Object.fromEntries(new FormData(form)));
    button.ariaDisabled = null;
    if (isDone) form.reset();
  };
}

/** `label` tells it from the same button in other rows, for a screen reader. */
export function rowButton(text, label, onclick) {
  return element("button", { onclick, ariaLabel: label }, text);
}

/** `choices` are pairs of a value and its words. */
export function dropDown(label, choices, chosen) {
  const options = choices.map(([value, words]) => {
    return element("option", { value, selected: value === chosen }, words);
  });
  return element("select", { ariaLabel: label }, ...options);
}

export function roomChoices(names) {
  return names.map((name) => [name, name]);
}

export function roomDropDown(name, roomNames, chosen) {
  const choices = [["", "Room…"], ...roomChoices(roomNames)];
  const select = dropDown(`Room for ${name}`, choices, chosen);
  select.required = true;
  return select;
}

export function row({ mark, title, details = [], controls = [] }) {
  const text = element("span", {}, element("strong", {}, title));
  text.append(...details.filter(Boolean).map((line) => element("small", {}, line)));
  const node = element("li", {}, text);
  if (mark) node.prepend(element("i", { className: `dot ${mark}` }));
  if (controls.length > 0) {
    node.append(element("div", { className: "controls" }, ...controls));
  }
  return node;
}

export function fault(text) {
  return element("p", { className: "fault" }, text);
}
