// Dragging and zooming a picture inside a frame. It fits the frame until the user moves it.

const [MIN_SCALE, MAX_SCALE, MAX_FITTED_SCALE] = [0.1, 6, 1.35];
const DRAG_PIXELS = 4;
const MARGIN = 8;

export function panAndZoom(frame, onBackgroundClick) {
  let picture, grab;
  let [x, y, scale, isFitted, wasDragged] = [0, 0, 1, true, false];

  function place() {
    if (!picture) return;
    const { width, height } = picture.viewBox.baseVal;
    if (isFitted) {
      const room = [(frame.clientWidth - MARGIN) / width, (frame.clientHeight - MARGIN) / height];
      scale = Math.max(MIN_SCALE, Math.min(...room, MAX_FITTED_SCALE));
      [x, y] = [(frame.clientWidth - width * scale) / 2, (frame.clientHeight - height * scale) / 2];
    }
    picture.style.cssText = `left: ${x}px; top: ${y}px; width: ${width * scale}px; height: ${height * scale}px`;
  }

  function zoom(factor, atX = frame.clientWidth / 2, atY = frame.clientHeight / 2) {
    const change = Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale * factor)) / scale;
    [x, y, scale, isFitted] = [
      atX - (atX - x) * change,
      atY - (atY - y) * change,
      scale * change,
      false,
    ];
    place();
  }

  frame.addEventListener(
    "wheel",
    (wheel) => {
      wheel.preventDefault();
      const { left, top } = frame.getBoundingClientRect();
      zoom(Math.exp(-wheel.deltaY / 400), wheel.clientX - left, wheel.clientY - top);
    },
    { passive: false },
  );
  frame.addEventListener("pointerdown", (down) => {
    [grab, wasDragged] = [[down.clientX - x, down.clientY - y], false];
  });
  frame.addEventListener("pointermove", (move) => {
    if (!move.buttons) grab = null;
    if (!grab) return;
    const [toX, toY] = [move.clientX - grab[0], move.clientY - grab[1]];
    if (!wasDragged && Math.hypot(toX - x, toY - y) < DRAG_PIXELS) return;
    [x, y, isFitted, wasDragged] = [toX, toY, false, true];
    place();
  });
  frame.addEventListener(
    "click",
    (click) => {
      if (wasDragged) click.stopPropagation();
      else if (!click.target.closest(".node, .edge")) onBackgroundClick();
    },
    { capture: true },
  );
  new ResizeObserver(place).observe(frame);

  return {
    zoom,
    fit() {
      isFitted = true;
      place();
    },
    show(svg) {
      picture = svg;
      frame.replaceChildren(svg);
      place();
    },
  };
}
