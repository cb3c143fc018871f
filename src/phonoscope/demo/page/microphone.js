// Records raw samples in the page, where no loss of the connection can touch them.

// Inline, so that starting to record needs no request.
const WORKLET = `registerProcessor("capture", class extends AudioWorkletProcessor {
  process([[samples]]) {
    if (samples) this.port.postMessage(samples);
    return true;
  }
});`;
// These are made for calls, and would eat fricatives and flatten stress.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

export function whyRefused({ name }) {
  const instead = "or choose a file instead.";
  if (!isSecureContext) {
    return `Browsers allow the microphone only at https addresses and on localhost. Use one, ${instead}`;
  }
  if (name === "NotAllowedError") {
    return `This page may not use the microphone. Allow it beside the address bar, ${instead}`;
  }
  if (name === "NotFoundError") return `No microphone was found. Connect one, ${instead}`;
  return `The microphone could not be started. Close any other program that uses it, ${instead}`;
}

export class Microphone {
  length = 0; // of `samples`, so far

  // `onEnd` is called when the time is up, or the microphone is unplugged.
  static async open(seconds, onEnd) {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
    const context = new AudioContext();
    const module = URL.createObjectURL(new Blob([WORKLET], { type: "text/javascript" }));
    await context.audioWorklet.addModule(module);
    return new Microphone(stream, context, seconds, onEnd);
  }

  constructor(stream, context, seconds, onEnd) {
    Object.assign(this, { context, rate: context.sampleRate, track: stream.getAudioTracks()[0] });
    this.samples = new Int16Array(seconds * this.rate);
    const mono = { channelCount: 1, channelCountMode: "explicit" };
    this.node = new AudioWorkletNode(context, "capture", mono);
    this.node.port.onmessage = ({ data }) => {
      for (const sample of data.subarray(0, this.samples.length - this.length)) {
        this.samples[this.length++] = 32767 * Math.max(-1, Math.min(1, sample));
      }
      if (this.length === this.samples.length) onEnd();
    };
    this.track.onended = onEnd;
    context.createMediaStreamSource(stream).connect(this.node).connect(context.destination);
  }

  // What was said, as a WAV file.
  stop() {
    this.node.port.onmessage = this.track.onended = null;
    this.track.stop();
    this.context.close();
    const bytes = 2 * this.length;
    const header = [
      ...["RIFF", Uint32Array.of(36 + bytes), "WAVEfmt ", Uint32Array.of(16), Uint16Array.of(1, 1)],
      ...[Uint32Array.of(this.rate, 2 * this.rate), Uint16Array.of(2, 16)],
      ...["data", Uint32Array.of(bytes)],
    ];
    return new File([...header, this.samples.slice(0, this.length)], "recording.wav");
  }
}
