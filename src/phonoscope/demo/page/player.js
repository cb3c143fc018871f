// Web Audio starts and stops on the sample; an <audio> tag would miss a short phone.
let context;

export class Player {
  #sound;
  #buffer;
  #source;
  #turn = 0;

  // `onTime` is told the position in seconds at every frame, and null when the sound stops.
  constructor(base64, onTime) {
    this.#sound = base64;
    this.onTime = onTime;
  }

  get isPlaying() {
    return Boolean(this.#source);
  }

  async play(start, end) {
    this.stop();
    const turn = this.#turn;
    context ??= new AudioContext();
    context.resume();
    this.#buffer ??= context.decodeAudioData(
      Uint8Array.from(atob(this.#sound), (character) => character.charCodeAt(0)).buffer,
    );
    const buffer = await this.#buffer;
    if (turn !== this.#turn) return;
    const source = (this.#source = new AudioBufferSourceNode(context, { buffer }));
    source.connect(context.destination);
    source.onended = () => turn === this.#turn && this.stop();
    source.start(0, start, end - start);
    const origin = context.currentTime - start;
    const report = () => {
      if (turn !== this.#turn) return;
      this.onTime(context.currentTime - origin);
      requestAnimationFrame(report);
    };
    report();
  }

  stop() {
    this.#turn++;
    this.#source?.stop();
    this.#source = null;
    this.onTime(null);
  }
}
