// Makes the frame around a replay in a page of feedback as tall as the replay.

new ResizeObserver(() => {
  const frame = /** @type {HTMLElement | null} */ (window.frameElement);
  if (frame) frame.style.height = `${Math.ceil(document.documentElement.getBoundingClientRect().height)}px`;
}).observe(document.documentElement);
