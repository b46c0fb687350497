// Talking to the server.
import { notice, pause } from "./dom.js";
import { fromServer, t } from "./words.js";

export const BASE = "api/v1";

export class Refusal extends Error {
  constructor(message, status) {
    super(fromServer(message));
    this.status = status;
  }
}

async function send(method, path, body, signal) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = isJson ? { "Content-Type": "application/json" } : {};
  let response;
  try {
    response = await fetch(BASE + path, {
      method,
      headers,
      signal,
      body: isJson ? JSON.stringify(body) : body,
    });
  } catch (error) {
    throw signal?.aborted ? error : lost();
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Refusal(error ?? response.statusText, response.status);
}

const lost = () =>
  new Refusal(t("The server does not answer. Your games are saved: start it again."), 0);

export async function call(method, path, body, signal) {
  const response = await send(method, path, body, signal);
  return response.status === 204 ? null : response.json();
}

/** Send once the server has room. Cancelled work keeps its place until its game is compiled. */
async function sendWhenFree(path, body, signal) {
  for (let patience = 2; ; patience--) {
    try {
      return await send("POST", path, body, signal);
    } catch (error) {
      if (error.status !== 429) throw error;
      if ((await call("GET", "/status", undefined, signal)).compiling) patience = 3;
      if (patience <= 0) throw error;
      await pause(500);
    }
  }
}

/** Yield the events of a long piece of work. Aborting the signal stops the work. */
export async function* events(path, body, signal) {
  const response = await sendWhenFree(path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader
      .read()
      .catch((error) => Promise.reject(signal.aborted ? error : lost()));
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw new Refusal(event.error, 422);
      if (!signal.aborted) yield event;
    }
  }
}

export function report(error) {
  if (error.name === "AbortError") return;
  if (!(error instanceof Refusal)) console.error(error);
  notice(error.message);
}

/** Say so if the server has read a text in one of several possible notations. */
export function reportDoubt({ notice: doubt }) {
  if (doubt) notice(fromServer(doubt), { lasting: true });
}

export const COMPILING = t("Compiling for this game. This happens once…");

let listing;

/** Resolve to the games and methods. They are asked for once, or again after a failure. */
export const catalog = async () => (listing ??= await call("GET", "/catalog"));
