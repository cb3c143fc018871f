// The Listen tab. Any change of choice withdraws the result at once, and asks for a new one.
import { followLive } from "./live.js";
import { Microphone, whyRefused } from "./microphone.js";
import { Output } from "./output.js";
import { activateTimeline } from "./timeline.js";

const find = (selector) => document.querySelector(selector);
const form = find("#listen form");
const fields = form.elements;
const picker = find("#recording [type=file]");
const output = new Output(find("#result"));
let recording, microphone, following;
let isUnsaved = false;

async function run({ reveal }) {
  find("#said").hidden = fields.task.value === "transcribe";
  if (microphone) return follow();
  if (!recording) return reveal && output.refuse("Record or choose some speech first.");
  const body = new FormData(form);
  body.set("recording", recording);
  const coming = output.show("listen", body);
  if (reveal) output.status.scrollIntoView({ block: "nearest" });
  const shown = await coming;
  if (!shown) return;
  activateTimeline(output.content.firstElementChild, shown);
  if (reveal) output.reveal();
}

async function choose(file, says = "") {
  const { megabytes } = form.dataset;
  if (file.size > megabytes * 1e6) {
    const size = Math.ceil(file.size / 1e5) / 10;
    return output.refuse(`${file.name} is ${size} MB, and this page takes up to ${megabytes} MB.`);
  }
  // A copy, since a file that is later changed on the disk can no longer be sent.
  const bytes = await file.arrayBuffer().catch(() => null);
  if (!bytes) return output.refuse(`${file.name} cannot be opened. Is it a folder?`);
  recording = new File([bytes], file.name);
  isUnsaved = false;
  fields.start.value = fields.end.value = "";
  URL.revokeObjectURL(find("#save").href);
  Object.assign(find("#save"), { href: URL.createObjectURL(recording), download: file.name });
  Object.assign(find("#says"), { textContent: says, hidden: !says });
  find("#name").textContent = file.name;
  find("#chosen").hidden = false;
  run({ reveal: true });
}

function follow() {
  following?.abort();
  following = new AbortController();
  followLive(microphone, fields.language.value, find("#live"), following.signal);
}

function showRecording(isOn) {
  find("#record").textContent = isOn ? "Stop recording" : "Record";
  find("#record").classList.toggle("on", isOn);
  find("#live").hidden = !isOn;
  find("#chosen").hidden = isOn || !recording;
  for (const other of form.querySelectorAll("#choose, #examples button")) other.disabled = isOn;
}

async function startRecording() {
  find("#record").onclick = null; // while the browser asks
  try {
    microphone = await Microphone.open(Number(form.dataset.seconds), stopRecording);
    output.clear();
    find("#says").hidden = true;
    showRecording(true);
    follow();
  } catch (error) {
    output.refuse(whyRefused(error));
  }
  find("#record").onclick = microphone ? stopRecording : startRecording;
}

async function stopRecording() {
  const file = microphone.stop();
  microphone = null;
  following.abort();
  showRecording(false);
  find("#record").onclick = startRecording;
  await choose(file);
  isUnsaved = true;
}

form.onsubmit = (event) => {
  event.preventDefault();
  if (microphone) stopRecording();
  else run({ reveal: true });
};
form.oninput = ({ target }) => {
  if (target === picker) return;
  output.clear(recording && !microphone ? "Press Show phones when you are ready." : "");
};
form.onchange = ({ target }) => {
  if (target !== picker) return run({ reveal: false });
  if (picker.files.length) choose(picker.files[0]).then(() => (picker.value = ""));
};
find("#record").onclick = startRecording;
find("#choose").onclick = () => picker.click();
find("#save").onclick = () => void (isUnsaved = false);
for (const example of find("#examples").children) {
  example.onclick = async () => {
    const { file, task, transcript, says } = example.dataset;
    const sound = await output.fetch(`examples/${file}`, {}, (response) => response.blob());
    if (!sound) return;
    fields.task.value = task;
    if (transcript) fields.transcript.value = transcript;
    choose(new File([sound], file), says);
  };
}

// Anywhere on the page, since a browser would leave it for a file that missed the box.
const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => holdsFiles(event) && event.preventDefault());
addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  if (!microphone) choose(event.dataTransfer.files[0]);
});
addEventListener("beforeunload", (event) => (microphone || isUnsaved) && event.preventDefault());
