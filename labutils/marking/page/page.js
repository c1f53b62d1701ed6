// Marking. The page shows a mark only once the gradebook holds it.

import { $, ask, number } from "./common.js";
import { askAboutScheme, askMarker, showProgress, showSheets } from "./dialogs.js";
import { drawAnswer, drawComments, drawLast, drawMark, drawRubric, notify } from "./view.js";

let marker, question, rubric, answer, last, comments = [];
let queue = Promise.resolve(), queued = 0, failed = null, typingTimer;

const share = () => $("share").value.split("/").map(Number);
const at = () => answer?.ids[0] ?? "";

// Tasks run in order. After a failure nothing runs until the marker tries again or gives up.
function run(task) {
  document.body.ariaBusy = ++queued > 0;
  queue = queue
    .then(() => failed || task())
    .catch((error) => report(error, task))
    .finally(() => (document.body.ariaBusy = --queued > 0));
}

// A key pressed before the next answer appeared must not mark it unseen.
function onThisAnswer(task) {
  const seen = answer;
  if (seen) run(() => seen === answer && task());
}

async function report(error, task) {
  let message = `${error.saving ? "Not saved. " : ""}${error.message}`;
  if (error.status === 409) {
    if (commentChanged()) message += ` Your comment was: ${$("comment").value}`;
    await show({ move: "stay" }).catch(() => {});
  }
  // After a conflict, keys already on their way must not overwrite the other person's mark.
  failed = error.status === 400 ? null : { retry: error.status === 409 ? null : task };
  if (error.saving) $("status").textContent = "Not saved";
  notify(message, { failed: true, retry: Boolean(failed?.retry) });
}

async function loadRubric() {
  rubric = await ask("rubric", { question });
  drawRubric(rubric, tick);
  drawLast((last = null));
  const decision = rubric.change && (await askAboutScheme(rubric));
  if (decision) await ask("settle", { question, marker, scheme: rubric.scheme, ...decision });
  if (decision) rubric.change = null;
}

async function show(where) {
  const values = { question, marker, share: share(), at: at(), names: $("show-names").checked };
  let reply = await ask("answer", { ...values, ...where });
  if (reply.scheme !== rubric?.scheme || rubric.change) {
    await loadRubric();
    reply = await ask("answer", { ...values, ...where });
  }
  const withCode = reply.answer && $("show-code").checked;
  const code = withCode ? (await ask("code", { question, at: reply.answer.ids[0] })).html : "";
  ({ answer, comments } = reply);
  $("answer").focus({ preventScroll: true });
  // Until a changed scheme is settled, the ticks belong to the old lines.
  if (answer && rubric.change) answer.ticks = null;
  drawAnswer(reply, code);
  offerComments();
}

const commentChanged = () => Boolean(answer) && $("comment").value.trim() !== answer.comment.trim();

async function save(edit = {}) {
  if (commentChanged()) edit = { ...edit, comment: $("comment").value };
  if (!Object.keys(edit).length) return;
  $("status").textContent = "Saving…";
  const { ids, version } = answer;
  const saved = await ask("save", { question, marker, scheme: rubric.scheme, ids, version, edit })
    .catch((error) => Promise.reject(Object.assign(error, { saving: true })));
  const unsent = !edit.ticks && edit.score === undefined && typed().score;
  drawMark(Object.assign(answer, saved));
  if (unsent) $("score").value = unsent;
  if ((edit.ticks || edit.score) && saved.score !== null) drawLast((last = asEdit(saved)));
  notify("");
  $("status").textContent = "Saved";
}

const asEdit = ({ ticks, score }) => (ticks ? { ticks } : { score: String(score) });

// Whatever has been typed and not yet saved.
function typed() {
  const score = $("score").value.trim();
  return answer && score !== number(answer.score) ? { score } : {};
}

async function go(where) {
  await save(typed());
  await show(where);
}

async function open(key, where = {}) {
  await save(typed());
  [question, rubric, answer] = [key, null, null];
  $("question").value = key;
  history.replaceState(null, "", `./#${encodeURIComponent(key)}`);
  await show(where);
}

function tick(line) {
  if ($("all").ariaPressed === "true") {
    $("all").ariaPressed = false;
    return giveAndGo(() => ({ ticks: everyCredit().filter((n) => n !== line) }));
  }
  onThisAnswer(() => {
    const ticks = answer.ticks ?? [];
    return save({ ticks: ticks.includes(line) ? ticks.filter((n) => n !== line) : [...ticks, line] });
  });
}

function giveAndGo(edit) {
  onThisAnswer(async () => {
    if (!edit()) return;
    await save(edit());
    await show({ move: "unmarked" });
  });
}

const everyCredit = () => rubric.lines.flatMap(([, points], n) => (points > 0 ? [n] : []));

function fullMarks() {
  const ticks = everyCredit();
  const total = ticks.reduce((sum, n) => sum + rubric.lines[n][1], 0);
  // Where lines are alternatives, ticking them all would tell the student something untrue.
  return ticks.length && Math.abs(total - rubric.points) < 1e-6 ? { ticks } : { score: String(rubric.points) };
}

function next() {
  if (answer) return onThisAnswer(() => go({ move: "unmarked" }));
  const { options, selectedIndex } = $("question");
  run(() => open(options[(selectedIndex + 1) % options.length].value));
}

function offerComments() {
  drawComments(comments, () => {
    offerComments();
    onThisAnswer(save);
  });
}

function resume(task) {
  failed = null;
  notify("");
  if (task) run(task);
}

const clicks = {
  full: () => giveAndGo(fullMarks),
  all: () => ($("all").ariaPressed = $("all").ariaPressed !== "true"),
  none: () => giveAndGo(() => (rubric.lines.length ? { ticks: [] } : { score: "0" })),
  same: () => giveAndGo(() => last),
  keep: () => giveAndGo(() => asEdit(answer)),
  restore: () => onThisAnswer(() => {
    const { replaced } = answer;
    $("comment").value ||= replaced.comment;
    return save(replaced.score === null ? {} : asEdit(replaced));
  }),
  next,
  back: () => run(() => go({ move: "back" })),
  forward: () => run(() => go({ move: "forward" })),
  alone: () => run(() => go({ move: "stay", alone: true })),
  undo: () => run(async () => {
    await save(typed());
    const undone = await ask("undo", { question, marker });
    await show({ move: "stay", at: undone.at });
    notify(undone.message);
  }),
  retry: () => resume(failed.retry),
  dismiss: () => resume(failed && (() => show({ move: "stay" }))),
  "open-progress": () => run(showProgress),
  "open-marker": () => run(async () => {
    await askMarker();
    $("open-marker").textContent = marker = localStorage.marker;
  }),
  "open-sheet": () => run(async () => {
    const wanted = await showSheets({ question, share: share(), marker });
    if (wanted) $("share").selectedIndex = 0;
    await open(wanted?.question ?? question, wanted ? { move: "stay", at: wanted.at } : { at: at(), move: "stay" });
  }),
};
for (const [id, handler] of Object.entries(clicks)) $(id).onclick = handler;
// A clicked button does not take the focus, so Enter still moves on.
addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

$("question").onchange = ({ target: { value } }) => run(() => open(value));
$("share").onchange = () => {
  sessionStorage.share = $("share").value;
  run(() => go({ at: "" }));
};
for (const id of ["show-typed", "show-code", "show-names"]) $(id).onchange = () => run(() => go({ move: "stay" }));
$("find").onchange = ({ target }) => {
  const student = target.value.trim();
  target.value = "";
  run(() => go({ move: "stay", student, alone: true }));
};
$("score").onchange = $("comment").onchange = () => onThisAnswer(() => save(typed()));
$("comment").oninput = () => {
  offerComments();
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => onThisAnswer(save), 1000);
};
addEventListener("beforeunload", (event) => (failed?.retry || commentChanged()) && event.preventDefault());

// Returns what a key does in the comment or score box, if it is anything but typing.
function inBox({ key, shiftKey, target }) {
  const leave = () => $("answer").focus();
  const offered = target === $("comment") && $("comments").dataset.typing && $("comments").firstChild;
  if (key === "Tab" && !shiftKey && offered) return () => offered.click();
  if (key === "Escape") return leave;
  if (key !== "Enter" || shiftKey) return null;
  return () => {
    leave();
    if ($("score").value.trim()) next();
  };
}

function onPage({ key, ctrlKey, metaKey, altKey, target }) {
  if (ctrlKey || metaKey || altKey) return key === "z" && !altKey ? clicks.undo : null;
  if (key === "Enter") return target.matches("button") ? null : failed?.retry ? clicks.retry : next;
  if (failed) return key === "Escape" && !failed.retry ? clicks.dismiss : null;
  const digit = key.match(/^\d$/)?.[0];
  const button = { ArrowLeft: "back", ArrowRight: "forward", Escape: "dismiss", "+": "full", "=": "full" }[key];
  if (button) return clicks[button];
  if (rubric?.lines.length && digit) {
    return digit === "0" ? clicks.none : () => rubric.lines[digit - 1] && tick(digit - 1);
  }
  if (rubric?.lines.length && ".-".includes(key)) return key === "." ? clicks.same : clicks.all;
  // Any other character goes into the box that it suits.
  if (digit || key === ".") $("score").select();
  else if (/^\S$/u.test(key)) $("comment").focus();
  return null;
}

addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.isComposing || document.querySelector("dialog[open]") || target.matches("select, #find")) return;
  const action = target.matches("#comment, #score") ? inBox(event) : onPage(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action();
});

run(async () => {
  const { assignment, questions } = await ask("questions");
  document.title = `Marking ${assignment}`;
  $("question").replaceChildren(...questions.map(([key, title], n) => new Option(`${n + 1}. ${title}`, key)));
  $("share").replaceChildren(new Option("All answers", "1/1"));
  for (let shares = 2; shares <= 8; shares++) {
    for (let n = 1; n <= shares; n++) $("share").add(new Option(`Share ${n} of ${shares}`, `${n}/${shares}`));
  }
  $("share").value = sessionStorage.share ?? "1/1";
  if (!localStorage.marker) await askMarker();
  $("open-marker").textContent = marker = localStorage.marker;
  const linked = questions.find(([key]) => `#${encodeURIComponent(key)}` === location.hash);
  await open((linked ?? questions[0])[0]);
});
