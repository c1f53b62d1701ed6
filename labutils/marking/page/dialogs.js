// What is done now and then: naming the marker, progress, spreadsheets and changed schemes.

import { $, ask, make, number } from "./common.js";

function shown(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((done) => dialog.addEventListener("close", done, { once: true }));
}

export async function askMarker() {
  $("marker").value = localStorage.marker ?? "";
  do await shown($("marker-dialog"));
  while (!$("marker").value.trim());
  localStorage.marker = $("marker").value.trim();
}

export async function showProgress() {
  const { questions } = await ask("progress");
  const markers = [...new Set(questions.flatMap(({ means }) => Object.keys(means)))].sort();
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const mean = ([count, value] = []) => (count ? `${value.toFixed(2)} (${count})` : "");
  $("means").replaceChildren(
    row("th", ["Question", "Waiting", ...markers]),
    ...questions.map((q) => row("td", [q.title, q.waiting, ...markers.map((m) => mean(q.means[m]))])),
  );
  await shown($("progress-dialog"));
}

// Resolves to the answer that the marker asked to see, if any.
export async function showSheets({ question, share, marker }) {
  let wanted;
  const reporting = (task) => () => task().catch((error) => $("outcome").replaceChildren(error.message));
  $("take").onclick = reporting(async () => {
    const href = URL.createObjectURL(await ask("take", { question, share }));
    make("a", { href, download: `${question.split("/").pop()}-${share.join("-of-")}.zip` }).click();
  });
  $("bring").onchange = reporting(async () => {
    const reader = new FileReader();
    reader.readAsDataURL($("bring").files[0]);
    await new Promise((done) => (reader.onloadend = done));
    $("bring").value = "";
    if (reader.result.length > 28e6) throw new Error("A sheet may be at most 20 MB.");
    const data = reader.result.split(",")[1] ?? "";
    const outcome = await ask("bring", { marker: $("sheet-marker").value.trim() || marker, data });
    const problem = ([row, at, why]) => {
      const onclick = () => {
        wanted = { question: outcome.question, at };
        $("sheet-dialog").close();
      };
      return make("li", {}, `Answer ${row}: ${why} `, make("button", { onclick, hidden: !at }, "Show"));
    };
    $("outcome").replaceChildren(
      make("p", {}, `Students saved: ${outcome.saved}. Not saved: ${outcome.problems.length}.`),
      make("ul", {}, ...outcome.problems.map(problem)),
    );
  });
  $("sheet-marker").placeholder = marker;
  await shown($("sheet-dialog"));
  return wanted;
}

// Resolves to the marker's decision, or to nothing if they put it off.
export async function askAboutScheme({ lines, change }) {
  const selects = change.guesses.map((guess) => {
    const options = change.old.map(([words, , count], n) => new Option(`The ${count} who had: ${words}`, n));
    const select = make("select", { onchange: describe }, new Option("Nobody", ""), ...options);
    select.value = guess ?? "";
    return select;
  });
  const sources = () => selects.map(({ value }) => (value === "" ? null : Number(value)));
  function describe() {
    const lost = change.old.filter((_, n) => !sources().includes(n));
    const losses = lost.map(([words, points, count]) => `${count} will lose “${words}” (${number(points)}).`);
    $("dropped").textContent = lines.length ? losses.join(" ") : "It has no lines now. Scores will be kept.";
    $("again").checked = sources().includes(null);
  }
  const line = ([innerHTML, points], n) =>
    make("label", {}, make("b", {}, `Line ${n + 1} (${number(points)})`), make("div", { innerHTML }), selects[n]);
  $("new-lines").replaceChildren(...lines.map(line));
  describe();
  await shown($("scheme-dialog"));
  return $("scheme-dialog").returnValue && { sources: sources(), again: $("again").checked };
}
