// Drawing the page. All HTML comes from the server, which has made it inert.

import { $, make, number } from "./common.js";

export function drawRubric(rubric, tick) {
  $("asked").innerHTML = rubric.question;
  $("model").innerHTML = rubric.model;
  $("guidance").innerHTML = rubric.guidance;
  $("points").textContent = number(rubric.points);
  const line = ([innerHTML, points], n) => {
    const key = make("kbd", { hidden: n > 8 }, n + 1);
    const words = make("div", { innerHTML }).firstChild;
    return make("button", { onclick: () => tick(n) }, key, words, make("b", {}, number(points)));
  };
  $("lines").replaceChildren(...rubric.lines.map(line));
  $("all").hidden = !rubric.lines.length;
  // With no lines to tick, these keys begin a score.
  for (const id of ["none", "same"]) $(id).firstChild.hidden = !rubric.lines.length;
}

export function drawAnswer({ answer, students, waiting, unreadable }, code) {
  Object.assign($("bar"), { max: students || 1, value: students - waiting });
  $("left").textContent = `${waiting} of ${students} students left${unreadable ? `; ${unreadable} unreadable` : ""}`;
  $("left").title = unreadable ? "`reglab report` says whose notebook could not be read, and why." : "";
  $("controls").disabled = !answer;
  $("all").ariaPressed = false;
  $("place").textContent = answer ? `Answer ${answer.place.join(" of ")}` : "Nothing left to mark here";
  $("who").hidden = !$("show-names").checked;
  $("names").textContent = answer?.names.join(", ") ?? "";
  $("twins").hidden = !(answer?.ids.length > 1);
  $("twins").firstChild.textContent = `${answer?.ids.length} students gave this answer. Your mark goes to all.`;
  $("comment").value = answer?.comment ?? "";
  if (!answer) {
    $("answer").replaceChildren("Press Enter for the next question, or an arrow key to look back.");
  } else if (answer.blank) {
    $("answer").replaceChildren(make("em", {}, "Not attempted, so it has 0 unless you mark it."));
  } else if ($("show-typed").checked) {
    $("answer").replaceChildren(make("pre", {}, answer.typed));
  } else {
    $("answer").innerHTML = answer.html;
  }
  $("answer").append(make("div", { innerHTML: code }));
  $("answer").scrollTop = 0;
  drawMark(answer);
}

export function drawMark(answer) {
  const { ticks, score = null, marker, waiting, replaced, viewers = [] } = answer ?? {};
  [...$("lines").children].forEach((line, n) => (line.ariaPressed = Boolean(ticks?.includes(n))));
  $("score").value = number(score);
  $("by").textContent = score === null ? "" : marker ? `by ${marker}` : "from formgrader";
  $("changed").hidden = !waiting || score === null;
  $("replaced").hidden = !replaced;
  const given = replaced && [number(replaced.score), replaced.comment && `“${replaced.comment}”`];
  $("replaced").firstChild.textContent = `Formgrader replaced what was given here: ${given?.filter(Boolean).join(", ")}.`;
  $("viewers").hidden = !viewers.length;
  $("viewers").textContent = `${viewers.join(" and ")} also opened this answer just now.`;
}

export function drawLast(last) {
  $("same").disabled = !last;
  [...$("lines").children].forEach((line, n) => line.classList.toggle("last", Boolean(last?.ticks?.includes(n))));
}

// Offers the comments that contain the paragraph being typed; choosing one replaces that paragraph.
export function drawComments(comments, chosen) {
  const parts = $("comment").value.split("\n\n");
  const typing = comments.includes(parts.at(-1)) ? "" : parts.at(-1).trim().toLowerCase();
  const found = comments.filter((text) => !parts.includes(text) && text.toLowerCase().includes(typing));
  const begins = (text) => text.toLowerCase().startsWith(typing);
  const offer = (text) => {
    const onclick = () => {
      $("comment").value = [...(typing ? parts.slice(0, -1) : parts), text].filter(Boolean).join("\n\n");
      chosen();
    };
    return make("button", { onclick, title: text }, text);
  };
  $("comments").replaceChildren(...found.sort((a, b) => begins(b) - begins(a)).slice(0, 12).map(offer));
  $("comments").dataset.typing = typing;
}

export function notify(message, { failed = false, retry = false } = {}) {
  $("notice").hidden = !message;
  $("notice-text").textContent = message;
  $("notice").className = $("status").className = failed ? "failed" : "";
  $("retry").hidden = !retry;
  $("dismiss").textContent = retry ? "Give up" : "Dismiss (Esc)";
}
