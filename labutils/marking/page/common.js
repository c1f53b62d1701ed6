// Talking to the server, and making elements.

export const $ = (id) => document.getElementById(id);

// Strings among `children` become text, never markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const number = (value) => (value === null ? "" : String(Math.round(value * 100) / 100));

// A refusal is an Error with the reply's `status`, which is 0 if there was no reply.
export async function ask(action, values = {}) {
  const refusal = (message, status) => Object.assign(new Error(message), { status });
  const reply = await fetch(`api/${action}`, {
    method: "POST",
    headers: { "X-XSRFToken": document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "" },
    body: JSON.stringify(values),
    signal: AbortSignal.timeout(60_000),
  }).catch(() => {
    throw refusal("The server does not answer. Is `reglab mark` still running?", 0);
  });
  if (reply.status === 403) {
    throw refusal("The server has a new link. Open it in another tab, then try again here.", 403);
  }
  if (!reply.ok) throw refusal((await reply.json()).message, reply.status);
  return reply.headers.get("Content-Type") === "application/zip" ? reply.blob() : reply.json();
}
