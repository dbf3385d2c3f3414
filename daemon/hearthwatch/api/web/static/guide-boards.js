// The guide's part for boards: setting up one that is plugged in. See flasher.py.

import { element, find, redraw } from "./dom.js";
import { change, onSubmit, roomDropDown, row, rowButton } from "./guide-parts.js";

export function startBoards() {
  onSubmit(find("#guide-flash"), flash);
}

/** It gives nothing, so the form keeps the WiFi for the next board. */
async function flash({ port, place, wifi, password, has_micropython }) {
  if (!confirm(`Erase everything on the board at ${port}?`)) return;
  const order = { port, wifi, password, has_micropython: Boolean(has_micropython) };
  const hasBegun = await change("flash_board", { order: { ...order, ...JSON.parse(place) } });
  if (hasBegun) find("#guide-flash").elements.place.value = "";
}

export function showBoards(summary, home, { ports, attempt }) {
  const names = summary.rooms.map((room) => room.name);
  showUnplaced(summary.spare_boards, home.boards, names);

  const form = find("#guide-flash");
  const isBusy = attempt?.state === "running";
  form.hidden = isBusy || ports.length === 0;
  find("#guide-no-board").hidden = isBusy || ports.length > 0;
  setChoices(form.elements.port, ports.map(portChoice));
  setChoices(form.elements.place, [["", "Room…"], ...summary.rooms.flatMap(placeChoices)]);
  redraw(find("#guide-flashing"), attempt, () => (attempt ? [attemptRow(attempt)] : []));
}

function portChoice({ path, description }) {
  return [path, `${description} (${path})`];
}

function placeChoices({ name: room, sensors }) {
  const boards = sensors.filter((sensor) => sensor.is_board);
  const replacing = boards.map(({ source: board }) => {
    return [JSON.stringify({ room, board }), `${room}, in place of the board “${board}”`];
  });
  const title = boards.length ? `${room}, as one more board` : room;
  return [...replacing, [JSON.stringify({ room }), title]];
}

function setChoices(select, choices) {
  const chosen = select.value;
  redraw(select, choices, () => {
    return choices.map(([value, words]) => {
      return element("option", { value, selected: value === chosen }, words);
    });
  });
}

function attemptRow({ room, state, problem }) {
  const looks = {
    running: ["empty", "It is being set up, which takes a minute or two. Keep it plugged in."],
    done: ["moving", "It works. Unplug it, and power it in its room."],
    failed: ["failed", `That did not work: ${problem}`],
  };
  const [mark, words] = looks[state];
  return row({ mark, title: `The board for ${room}`, details: [words] });
}

function showUnplaced(spare, heard, roomNames) {
  const strangers = heard
    .filter((board) => board.room === null && !spare.includes(board.name))
    .map(({ name, address }) => ({ name, address }));
  redraw(find("#guide-boards"), [spare, strangers, roomNames], () => [
    ...spare.map((board) => spareBoardRow(board, roomNames)),
    ...strangers.map(({ name, address }) => {
      const details = [`Heard at ${address}, but this hub lacks its key.`, "Plug it in, and set it up."];
      return row({ mark: "faulty", title: name, details });
    }),
  ]);
}

function spareBoardRow(board, roomNames) {
  const room = roomDropDown(board, roomNames, "");
  const add = rowButton("Add", `Add ${board}`, () => {
    if (room.reportValidity()) change("add_board", { board, room: room.value });
  });
  return row({ title: board, details: ["It has no room"], controls: [room, add] });
}
