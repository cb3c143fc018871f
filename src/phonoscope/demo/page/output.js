// A place for a result. Only the answer to the latest request is ever shown in it.
const RETRY_MILLISECONDS = 1500;
const PROXY_FAILURES = [502, 503, 504];
const LOST = "The connection is lost. Nothing of yours is: this will go on when it is back.";

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// Outlasts a lost connection. `read` is within the retry, since a reply can break off too.
export async function persist(url, options, read, onLost) {
  for (;;) {
    options.signal.throwIfAborted();
    try {
      const response = await fetch(url, options);
      if (response.ok) return await read(response);
      if (!PROXY_FAILURES.includes(response.status)) throw new Error(response.statusText);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
    onLost(LOST);
    await pause(RETRY_MILLISECONDS);
  }
}

export class Output {
  #latest = new AbortController();

  constructor(element) {
    this.element = element;
    this.status = element.querySelector("[role=status]");
    this.alert = element.querySelector("[role=alert]");
    this.content = element.querySelector(".content");
  }

  // The signal that it returns tells when whatever is shown next has been withdrawn in turn.
  clear(status = "") {
    this.#latest.abort();
    this.#latest = new AbortController();
    this.status.textContent = status;
    this.alert.textContent = "";
    this.content.replaceChildren();
    return this.#latest.signal;
  }

  refuse(problem) {
    this.clear();
    this.alert.textContent = problem;
    this.alert.scrollIntoView({ block: "nearest" });
  }

  // Null if it failed, or was overtaken.
  async fetch(url, options, read) {
    const signal = this.clear("Working…");
    const onLost = (message) => {
      if (signal.aborted || this.status.textContent === message) return;
      this.status.textContent = message;
      this.status.scrollIntoView({ block: "nearest" });
    };
    try {
      const answer = await persist(url, { ...options, signal }, read, onLost);
      return signal.aborted ? null : answer;
    } catch {
      if (!signal.aborted) this.refuse("Something went wrong on our side. Please try again.");
      return null;
    }
  }

  // The result's signal, as from `clear`, or null if there is no result.
  async show(url, body) {
    const answer = await this.fetch(url, { method: "POST", body }, (response) => response.json());
    if (answer?.problem) this.refuse(answer.problem);
    if (!answer?.html) return null;
    const signal = this.clear();
    this.content.innerHTML = answer.html; // the server has escaped every text in it
    return signal;
  }

  // On a phone, the result lies below the fold.
  reveal() {
    this.element.focus({ preventScroll: true });
    const { top, height } = this.element.getBoundingClientRect();
    if (top + Math.min(height, innerHeight / 2) > innerHeight) this.element.scrollIntoView();
  }
}
