"use strict";

/**
 * Has the controls in `filter` hide the rows of the table of verdicts that do not match.
 * @param {HTMLElement} filter
 */
function wireFilter(filter) {
  const [search, verdict, shown] = /** @type {HTMLInputElement[]} */ ([...filter.children]);
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("#verdicts tbody tr")]);
  const texts = rows.map((row) => [...row.children].map((cell) => cell.textContent).join(" "));
  const apply = () => {
    const sought = search.value.trim().toLowerCase();
    rows.forEach((row, index) => {
      const hasVerdict = !verdict.value || row.dataset.verdict === verdict.value;
      row.hidden = !hasVerdict || !texts[index].toLowerCase().includes(sought);
    });
    shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  filter.addEventListener("input", apply);
  filter.hidden = false;
  apply();
}

/**
 * Draws the place of `clip` in every plot of its item, for as long as it plays.
 * @param {HTMLAudioElement} clip
 */
function follow(clip) {
  const seconds = Number(clip.dataset.start) + clip.currentTime;
  const plots = /** @type {Element} */ (clip.closest(".case")).querySelectorAll("div.plot");
  for (const plot of /** @type {NodeListOf<HTMLElement>} */ (plots)) {
    const [start, end] = [Number(plot.dataset.start), Number(plot.dataset.end)];
    const playhead = /** @type {HTMLElement} */ (plot.lastElementChild);
    playhead.hidden = clip.ended || seconds < start || seconds > end;
    playhead.style.left = `${(100 * (seconds - start)) / (end - start)}%`;
  }
  if (!clip.paused) requestAnimationFrame(() => follow(clip));
}

const clips = [...document.querySelectorAll("audio")];
for (const clip of clips) {
  // One clip plays at a time, and takes over the place of another of the same item.
  clip.addEventListener("play", () => {
    for (const other of clips.filter((it) => it !== clip && !it.paused)) {
      other.pause();
      if (other.closest(".case") === clip.closest(".case")) clip.currentTime = other.currentTime;
    }
    follow(clip);
  });
  clip.addEventListener("seeked", () => clip.paused && follow(clip));
}

addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach((part) => (part.open = true));
});

const filter = document.getElementById("filter");
if (filter) wireFilter(filter);
