// Inspects report.html in a frame, as a reader would use it, and logs what it found as JSON.
"use strict";

/**
 * @param {EventTarget} target
 * @param {string} name
 */
const event = (target, name) => new Promise((done) => target.addEventListener(name, done));

/**
 * The length that the page's own player finds, and the greatest sample.
 * @param {HTMLAudioElement} clip
 */
async function decode(clip) {
  if (!clip.readyState) await event(clip, "loadedmetadata");
  const bytes = await (await fetch(clip.src)).arrayBuffer();
  const sound = await new OfflineAudioContext(2, 1, 48000).decodeAudioData(bytes);
  const samples = [0, 1].flatMap((channel) => [...sound.getChannelData(channel)]);
  return { seconds: clip.duration, peak: samples.reduce((a, b) => Math.max(a, Math.abs(b)), 0) };
}

/** @param {Document} page */
async function inspect(page) {
  /** @type {(selector: string) => any[]} */
  const all = (selector) => [...page.querySelectorAll(selector)];
  const found = {
    title: page.title,
    text: page.body.innerText,
    scripts: all("script").length,
    pictures: all("img").map((it) => it.naturalWidth),
    clips: await Promise.all(all("audio").map(decode)),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    playhead: NaN,
    filtered: /** @type {string[]} */ ([]),
  };
  for (const clip of all("audio").slice(0, 1)) {
    clip.currentTime = clip.duration / 2;
    await event(clip, "seeked");
    found.playhead = Math.round(parseFloat(all(".playhead:not([hidden])")[0]?.style.left));
  }
  for (const choice of all("#filter:not([hidden]) select")) {
    choice.value = "different";
    choice.dispatchEvent(new Event("input", { bubbles: true }));
    found.filtered = all("#verdicts tbody tr:not([hidden]) th").map((it) => it.textContent);
  }
  return found;
}

const frame = document.createElement("iframe");
Object.assign(frame, { src: "report.html", width: "360" });
frame.onload = () =>
  inspect(/** @type {Document} */ (frame.contentDocument))
    .catch((error) => ({ error: String(error) }))
    .then((found) => console.log(`FOUND${JSON.stringify(found)}FOUND`));
document.body.append(frame);
