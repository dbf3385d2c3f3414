// The guide's step for sensors: those that each room has, and those on offer.

import { fetchJson } from "./api.js";
import { element, find, redraw, setText } from "./dom.js";
import {
  change,
  dropDown,
  fault,
  isWatched,
  MAX_WAIT_MS,
  onSubmit,
  ROLE_WORDS,
  roomChoices,
  roomDropDown,
  row,
  rowButton,
} from "./guide-parts.js";
import { pollNow } from "./polling.js";

const MAX_DEVICES_SHOWN = 30;

let devices = [];
// What the user has picked for each device, by its topic or entity. It outlasts a redraw.
const picks = new Map();

export function startSensors() {
  find("#guide-look").onclick = lookForDevices;
  find("#guide-filter input").oninput = pollNow;
  onSubmit(find("#guide-broker form"), (fields) => {
    const port = fields.port ? Number(fields.port) : null;
    return connect("#guide-broker", "set_broker", { ...fields, port, tls: "tls" in fields });
  });
  onSubmit(find("#guide-assistant form"), (fields) => {
    return connect("#guide-assistant", "set_assistant", fields);
  });
}

async function connect(selector, action, fields) {
  if (!(await change(action, fields))) return false;
  find(selector).open = false;
  find("summary", find(selector)).focus();
  lookForDevices();
  return true;
}

export async function lookForDevices() {
  const news = find("#guide-found");
  news.replaceChildren(element("p", { className: "quiet" }, "Looking…"));
  try {
    const signal = AbortSignal.timeout(MAX_WAIT_MS);
    const choices = await fetchJson("guide/choices", { signal });
    devices = choices.devices;
    const count = devices.length === 1 ? "1 device" : `${devices.length} devices`;
    const found = devices.length
      ? `Found ${count}. Check each guess before you add it. A door must lead outside.`
      : "No devices were found. Connect to the broker or to Home Assistant.";
    news.replaceChildren(...choices.problems.map(fault), element("p", {}, found));
  } catch {
    news.replaceChildren(fault("The devices could not be listed. Look again."));
  }
  pollNow();
}

export function showSensors(summary, home) {
  const names = summary.rooms.map((room) => room.name);
  const rooms = summary.rooms.map((room) => withHealth(room, home));
  redraw(find("#guide-sensors"), rooms, () => {
    if (rooms.length === 0) return [fault("Add the rooms first.")];
    return rooms.flatMap((room) => roomPart(room, names));
  });
  showConnection(find("#guide-broker"), "MQTT broker", summary.broker);
  showConnection(find("#guide-assistant"), "Home Assistant", summary.assistant);
  showDevices(summary.rooms, names);
}

function withHealth(room, home) {
  const running = home.rooms.find((each) => each.name === room.name)?.sensors ?? [];
  const sensors = room.sensors.map((sensor) => {
    const status = running.find((each) => each.name === sensor.name);
    return { ...sensor, ...healthOf(status) };
  });
  return { name: room.name, sensors };
}

function healthOf(status) {
  if (!status) return { mark: "empty", health: "Starting" };
  if (status.problem) return { mark: "failed", health: `Offline: ${status.problem}` };
  if (status.warnings.length) return { mark: "faulty", health: status.warnings[0] };
  return { mark: "moving", health: "Working" };
}

function roomPart({ name, sensors }, roomNames) {
  const heading = element("h3", { className: "name heading" }, name);
  const parts = [heading];
  if (!isWatched({ sensors })) {
    parts.push(element("p", { className: "quiet" }, "Nothing senses movement here yet."));
  }
  const rows = sensors.map((sensor) => sensorRow(name, sensor, roomNames));
  if (rows.length > 0) parts.push(element("ul", { className: "rows" }, ...rows));
  return parts;
}

function sensorRow(room, { name, title, role, source, mark, health }, roomNames) {
  const where = dropDown(`Room of ${name} in ${room}`, roomChoices(roomNames), room);
  where.onchange = async () => {
    const isMoved = await change("move_sensor", { room, name, to: where.value });
    if (!isMoved) where.value = room;
  };
  const remove = rowButton("Remove", `Remove ${name} from ${room}`, () => {
    if (confirm(`Stop using ${name} in ${room}?`)) change("remove_sensor", { room, name });
  });
  return row({
    mark,
    title: ROLE_WORDS[role] ?? title,
    details: [source ?? name, health],
    controls: source ? [where, remove] : [],
  });
}

function showConnection(details, title, { address, is_fixed }) {
  setText(find("summary", details), `${title}: ${address ?? "not set"}`);
  find("form", details).hidden = is_fixed;
  find(".fixed", details).hidden = !is_fixed;
}

function showDevices(rooms, roomNames) {
  const sensors = rooms.flatMap((room) => room.sensors);
  const unused = devices.flatMap((device) => withUnusedRoles(device, sensors));
  const wanted = find("#guide-filter input").value.toLowerCase();
  const matching = unused.filter(({ name, model, area }) => {
    return `${name} ${model} ${area}`.toLowerCase().includes(wanted);
  });
  const shown = matching.slice(0, MAX_DEVICES_SHOWN);
  const moreCount = matching.length - shown.length;
  find("#guide-filter").hidden = unused.length <= MAX_DEVICES_SHOWN && !wanted;
  redraw(find("#guide-devices"), [shown, moreCount, roomNames], () => {
    const rows = shown.map((device) => deviceRow(device, roomNames));
    if (moreCount > 0) rows.push(row({ title: `${moreCount} more: type part of a name` }));
    return rows;
  });
}

/** A list of the device, or of nothing once it has been added in as many roles as it has. */
function withUnusedRoles(device, sensors) {
  const uses = sensors.filter((sensor) => sensor.source === sourceOf(device));
  if (uses.length >= Math.max(device.roles.length, 1)) return [];
  const roles = device.roles.filter((role) => !uses.some((use) => use.role === role));
  return [{ ...device, roles }];
}

function sourceOf(device) {
  return device.topic ?? device.entity;
}

function deviceRow(device, roomNames) {
  const { name, topic, entity, model, area } = device;
  const source = sourceOf(device);
  const pick = picks.get(source) ?? { role: device.roles[0], room: device.room };
  const roleChoices = [["", "Role…"], ...Object.entries(ROLE_WORDS)];
  const role = dropDown(`Role of ${name}`, roleChoices, pick.role);
  const room = roomDropDown(name, roomNames, pick.room);
  role.required = true;
  role.onchange = () => picks.set(source, { role: role.value, room: room.value });
  room.onchange = role.onchange;
  const add = rowButton("Add", `Add ${name}`, async () => {
    if (!role.reportValidity() || !room.reportValidity()) return;
    const fields = { name, topic, entity, role: role.value, room: room.value };
    if (await change("add_device", fields)) picks.delete(source);
  });
  const details = [[model, area].filter(Boolean).join(" · "), entity];
  return row({ title: name, details, controls: [role, room, add] });
}
