// Playing, zooming and moving about in a result. Times here count from the start of what is shown.
import { Player } from "./player.js";

// In pixels a second.
const READABLE = 280;
const CROWDED = 100;
const CLOSEST = 2400;
const TICK_SECONDS = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20];
const PIXELS_A_TICK = 56;

export function activateTimeline(root, withdrawn) {
  const find = (selector) => root.querySelector(selector);
  const [scroller, track, overview] = [".scroller", ".track", ".overview"].map(find);
  const origin = Number(root.dataset.start);
  const duration = root.dataset.end - origin;
  const share = (seconds) => `${(100 * seconds) / duration}%`;
  let scale = READABLE;
  let isPlayingAll = false;

  const player = new Player(root.dataset.sound, (time) => {
    find(".play").textContent = time !== null && isPlayingAll ? "Stop" : "Play all";
    for (const playhead of root.querySelectorAll(".playhead")) {
      playhead.hidden = time === null;
      playhead.style.left = share(time);
    }
    if (time === null || !isPlayingAll) return;
    const x = time * scale - scroller.scrollLeft;
    if (x < 0 || x > scroller.clientWidth) scroller.scrollLeft = time * scale;
  });

  function centre(time) {
    scroller.scrollLeft = time * scale - scroller.clientWidth / 2;
  }

  function zoom(wanted) {
    const middle = (scroller.scrollLeft + scroller.clientWidth / 2) / scale;
    scale = Math.max(Math.min(wanted, CLOSEST), scroller.clientWidth / duration);
    track.style.width = `${scale * duration}px`;
    track.classList.toggle("crowded", scale < CROWDED);
    centre(middle);
    drawTicks();
    drawView();
  }

  function drawTicks() {
    const step = TICK_SECONDS.find((each) => each * scale >= PIXELS_A_TICK) ?? TICK_SECONDS.at(-1);
    const ticks = [];
    for (let count = Math.ceil(origin / step); count * step < origin + duration; count++) {
      const tick = document.createElement("span");
      tick.textContent = Number((count * step).toFixed(2));
      tick.style.left = share(count * step - origin);
      ticks.push(tick);
    }
    track.querySelector(".ticks").replaceChildren(...ticks);
  }

  function drawView() {
    const [left, width] = [scroller.scrollLeft, scroller.clientWidth].map((x) => share(x / scale));
    Object.assign(find(".view").style, { left, width });
  }

  function select(button) {
    for (const other of button.parentElement.children) other.tabIndex = other === button ? 0 : -1;
    track.querySelector(".chosen")?.classList.remove("chosen");
    button.classList.add("chosen");
    find(".detail").textContent = button.ariaLabel;
  }

  find(".play").onclick = () => {
    if (player.isPlaying && isPlayingAll) return player.stop();
    isPlayingAll = true;
    player.play(0, duration);
  };
  find(".zoom-in").onclick = () => zoom(scale * 2);
  find(".zoom-out").onclick = () => zoom(scale / 2);
  find(".fit").onclick = () => zoom(0);
  scroller.onscroll = drawView;
  overview.onpointerdown = overview.onpointermove = ({ buttons, clientX }) => {
    const { left, width } = overview.getBoundingClientRect();
    if (buttons) centre(((clientX - left) / width) * duration);
  };
  track.addEventListener("focusin", ({ target }) => select(target));
  root.onclick = ({ target }) => {
    const button = target.closest("button[data-start]");
    if (!button) return;
    if (track.contains(button)) select(button); // Safari does not focus a button that is clicked
    isPlayingAll = false;
    player.play(Math.max(button.dataset.start - origin, 0), button.dataset.end - origin);
  };
  track.onkeydown = (event) => {
    const { target, key } = event;
    const moves = {
      ArrowLeft: target.previousElementSibling,
      ArrowRight: target.nextElementSibling,
      Home: target.parentElement.firstElementChild,
      End: target.parentElement.lastElementChild,
    };
    if (!(key in moves)) return;
    event.preventDefault();
    if (!moves[key]) return;
    moves[key].focus({ preventScroll: true });
    centre(moves[key].dataset.start - origin);
  };
  addEventListener("keydown", ({ key }) => key === "Escape" && player.stop(), { signal: withdrawn });

  const resizes = new ResizeObserver(() => zoom(scale));
  resizes.observe(scroller);
  withdrawn.addEventListener("abort", () => {
    player.stop();
    resizes.disconnect();
  });
  zoom(READABLE);
  scroller.scrollLeft = track.querySelector(".phones button").offsetLeft - scroller.clientWidth / 5;
}
