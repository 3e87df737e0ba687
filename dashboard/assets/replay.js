// Steps and plays a stored game. It imports nothing and fetches nothing, so that it also runs as a
// classic script in a page that was opened from a file.

/**
 * A referee game, as `turns.rs` writes it.
 * @typedef {object} Turns
 * @property {{ answers: Answer[], picture: number | null, text: number | null }[]} list
 * @property {{ src?: string, fault?: string }[]} pictures
 * @property {string[]} texts
 *
 * @typedef {{ seat: number, text: string, note: string }} Answer
 */

(() => {
  "use strict";

  const root = document.querySelector("[data-replay]");
  if (!root) return;

  /** @type {<T extends Element = HTMLElement>(selector: string) => T[]} */
  const all = (selector) => /** @type {any} */ ([...document.querySelectorAll(selector)]);

  const [status] = all(".game-status");
  const [list] = all(".moves");
  const [play, pause, stop] = ["play", "pause", "stop"].map((name) => all(`[data-action=${name}]`)[0]);
  const [speed] = /** @type {HTMLSelectElement[]} */ (all(".transport select"));
  const [slider] = /** @type {HTMLInputElement[]} */ (all(".transport input"));
  const last = Number(slider.max);

  /** The number of moves or turns that are shown. */
  let ply = Number(root.getAttribute("data-ply"));
  /** @type {number | undefined} */
  let timer;
  /** @type {number | undefined} */
  let addressTimer;

  /** @type {Record<string, () => number>} */
  const STEPS = { first: () => 0, back: () => ply - 1, forward: () => ply + 1, last: () => last };
  /** @type {Record<string, string>} */
  const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" };

  /** @param {number} number */
  const within = (number) => Math.max(0, Math.min(last, number));

  /** Returns the function that draws a board game's current position. */
  function boardDrawer() {
    const [board] = all(".game-board .board");
    const [caption] = all(".game-caption");
    /** One link for each position. Its `data-` attributes say what its move changed. */
    const frames = all(".moves a");
    const fragments = /** @type {HTMLTemplateElement} */ (all("[data-replay] template")[0]).content;
    const [placements, contents] = [...fragments.children].map((svg) => [...svg.children]);
    const changes = frames.map((frame) => (frame.dataset.changes?.match(/\d+/g) ?? []).map(Number));
    /** The placement and the content of each group that this script has drawn. @type {string[]} */
    const drawn = [];

    /**
     * The current value of an attribute that frames carry only when it changes.
     * @param {string} name
     */
    const latest = (name) => frames.findLast((frame, at) => at <= ply && name in frame.dataset)?.dataset[name] ?? "";

    return () => {
      /** @type {number[][]} */
      const parts = [];
      for (const triples of changes.slice(0, ply + 1)) {
        for (let at = 0; at < triples.length; at += 3) parts[triples[at]] = triples.slice(at + 1, at + 3);
      }
      parts.length = drawn.length = Number(latest("parts"));
      while (board.children.length > parts.length) board.lastElementChild?.remove();
      parts.forEach(([placement, content], index) => {
        if (drawn[index] === `${placement} ${content}`) return;
        drawn[index] = `${placement} ${content}`;
        const group = document.importNode(placements[placement]);
        group.append(...document.importNode(contents[content], true).childNodes);
        if (index < board.children.length) board.children[index].replaceWith(group);
        else board.append(group);
      });
      const frame = frames[ply];
      board.setAttribute("viewBox", latest("view"));
      board.setAttribute("aria-label", frame.dataset.label ?? "");
      caption.textContent = latest("caption");
      const clocks = frame.dataset.clocks?.split(" ") ?? [];
      all(".seat").forEach((seat, side) => {
        seat.classList.toggle("to-move", frame.dataset.turn === String(side));
        seat.querySelector(".clock")?.replaceChildren(clocks[side]);
      });
      const move = [frame.textContent, frame.title].filter(Boolean).join(", ");
      status.textContent = ply === 0 ? "Start" : `Move ${ply} of ${last}: ${move}`;
    };
  }

  /**
   * Returns the function that draws a referee game's current turn. The referee's and the brains'
   * words become text nodes only.
   * @param {Turns} turns
   */
  function refereeDrawer(turns) {
    const [image, fault, text] = all(".frame > *");
    const size = Number(list.dataset.size);
    let firstListed = ply - (ply % size);

    /** @type {(name: string, words: string | number) => HTMLElement} */
    const element = (name, words) => Object.assign(document.createElement(name), { textContent: String(words) });

    /** @param {number} number */
    function link(number) {
      const link = Object.assign(document.createElement("a"), { href: `?ply=${number}` });
      link.append(element("i", number || "Start"));
      for (const answer of turns.list[number].answers) {
        link.append(element("b", answer.seat + 1), element("bdi", answer.text.slice(0, 40)));
      }
      return link;
    }

    function drawList() {
      if (firstListed === ply - (ply % size)) return;
      firstListed = ply - (ply % size);
      const [from, to] = [firstListed - 1, firstListed + size].map(within);
      list.replaceChildren(...Array.from({ length: to - from + 1 }, (_, index) => link(from + index)));
    }

    function drawFrame() {
      const turn = turns.list[ply];
      const picture = turn.picture === null ? {} : turns.pictures[turn.picture];
      if (picture.src && picture.src !== image.getAttribute("src")) image.setAttribute("src", picture.src);
      fault.textContent = picture.fault ?? "";
      text.textContent = turn.text === null ? "" : turns.texts[turn.text];
      [image.hidden, fault.hidden, text.hidden] = [!picture.src, !fault.textContent, !text.textContent];
    }

    return () => {
      if (image) drawFrame();
      all(".seat").forEach((seat, number) => {
        const answer = turns.list[ply].answers.find((answer) => answer.seat === number);
        seat.classList.toggle("to-move", answer !== undefined);
        seat.querySelector("samp")?.replaceChildren(answer?.text ?? "");
        seat.querySelector("small")?.replaceChildren(answer?.note ?? "");
      });
      drawList();
      status.textContent = ply === 0 ? "Start" : `Turn ${ply} of ${last}`;
    };
  }

  const [turnsData] = all("[data-turns]");
  const drawGame = turnsData ? refereeDrawer(JSON.parse(turnsData.textContent)) : boardDrawer();

  function drawControls() {
    const current = /** @type {Element} */ (list.querySelector(`a[href="?ply=${ply}"]`));
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    current.setAttribute("aria-current", "step");
    slider.value = String(ply);
    // Only the list scrolls: `scrollIntoView` would take the board off a small screen.
    const { top, bottom } = current.getBoundingClientRect();
    const view = list.getBoundingClientRect();
    if (top < view.top || bottom > view.bottom) list.scrollTop += top - view.top - view.height / 2;
    for (const cursor of all(".plot .cursor")) {
      const [from, to] = [cursor.dataset.from, cursor.dataset.to].map(Number);
      for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${(100 * (ply - from)) / (to - from)}%`);
    }
    for (const link of all("[data-step]")) {
      link.setAttribute("href", `?ply=${within(STEPS[link.dataset.step ?? ""]())}`);
    }
    for (const link of all("[data-follows-ply]")) {
      link.setAttribute("href", (link.getAttribute("href") ?? "").replace(/\d+$/, String(ply)));
    }
  }

  /** @param {number} target */
  function show(target) {
    ply = within(target);
    drawGame();
    drawControls();
    // A replay inside a page of feedback has no address of its own.
    if (location.protocol === "about:") return;
    // Browsers refuse a page that changes its address many times a second.
    addressTimer ??= setTimeout(() => {
      addressTimer = undefined;
      history.replaceState(null, "", `?ply=${ply}`);
    }, 150);
  }

  /** @param {boolean} isPlaying */
  function setPlaying(isPlaying) {
    clearTimeout(timer);
    timer = isPlaying ? setTimeout(advance, 1000 * Number(speed.value)) : undefined;
    const [shown, hidden] = isPlaying ? [pause, play] : [play, pause];
    const hadFocus = document.activeElement === hidden;
    [shown.hidden, hidden.hidden] = [false, true];
    if (hadFocus) shown.focus();
    status.ariaLive = isPlaying ? "off" : "polite";
  }

  function advance() {
    show(ply + 1);
    setPlaying(ply < last);
  }

  function togglePlaying() {
    if (timer === undefined && ply === last) show(0);
    setPlaying(timer === undefined && ply < last);
  }

  /** @param {number} target */
  function jump(target) {
    setPlaying(false);
    show(target);
  }

  /** @param {MouseEvent | KeyboardEvent} event */
  const isModified = (event) => event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;

  play.addEventListener("click", togglePlaying);
  pause.addEventListener("click", togglePlaying);
  stop.addEventListener("click", () => jump(0));
  slider.addEventListener("input", () => jump(slider.valueAsNumber));
  speed.addEventListener("change", () => setPlaying(timer !== undefined));

  root.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a[href^='?ply=']");
    if (!link || isModified(/** @type {MouseEvent} */ (event))) return;
    event.preventDefault();
    jump(Number(link.getAttribute("href")?.slice("?ply=".length)));
  });

  document.addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (isModified(event) || target.closest("input:not([type=range]), select, textarea, pre")) return;
    if (event.key in KEYS) jump(STEPS[KEYS[event.key]]());
    else if (event.key === " " && !target.closest("button, summary")) togglePlaying();
    else return;
    event.preventDefault();
  });

  stop.hidden = speed.hidden = slider.hidden = false;
  setPlaying(false);
  // An exported page ignores its query string, so the script goes to the requested ply itself.
  const asked = Number.parseInt(new URLSearchParams(location.search).get("ply") ?? "", 10);
  if (Number.isNaN(asked) || asked === ply) drawControls();
  else show(asked);
})();
