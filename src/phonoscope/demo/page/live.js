// Shows the phones of a recording that is still being made.
import { pause, persist } from "./output.js";

const POLL_MILLISECONDS = 100;
const MOST_SECONDS_AT_ONCE = 1;

export async function followLive(microphone, language, element, signal) {
  const [caption, text] = element.children;
  const { rate, samples } = microphone;
  const session = `live/${crypto.randomUUID()}`;
  const tell = (message) => signal.aborted || (caption.textContent = `Recording. ${message}`);
  tell("");
  text.textContent = "";
  try {
    for (let offset = 0; ; await pause(POLL_MILLISECONDS)) {
      const end = Math.min(microphone.length, offset + MOST_SECONDS_AT_ONCE * rate);
      const url = `${session}?${new URLSearchParams({ rate, offset, language })}`;
      const options = { method: "POST", body: samples.slice(offset, end), signal };
      const answer = await persist(url, options, (response) => response.json(), tell);
      signal.throwIfAborted();
      if (answer.problem) return tell(answer.problem);
      offset = answer.heard;
      tell(`${Math.floor(microphone.length / rate)} s so far, in the phones of ${answer.language}:`);
      text.textContent = answer.phones.join(" ");
      text.scrollTop = text.scrollHeight;
    }
  } catch {
    tell("The phones will be shown when you stop.");
  } finally {
    fetch(session, { method: "DELETE" }).catch(() => {}); // or the server forgets it by itself
  }
}
