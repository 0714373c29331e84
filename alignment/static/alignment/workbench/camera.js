// Panning and zooming a picture inside a frame, by mouse or with fingers.

const [MIN_SCALE, MAX_SCALE, MAX_FITTED_SCALE] = [0.1, 6, 1.35];
const [PHONE_PIXELS, READABLE_SCALE] = [600, 0.8];
const DRAG_PIXELS = 4;
const MARGIN = 8;

/** The picture fits the frame until the user moves it. `start()` gives the part to open on. */
export function cameraOn(frame, { start, onBackgroundClick }) {
  const pointers = new Map();
  let picture;
  let [x, y, scale, isFitted, isOpening, wasDragged] = [0, 0, 1, true, true, false];

  function place() {
    if (!picture || !frame.clientWidth) return;
    const { width, height } = picture.viewBox.baseVal;
    if (isFitted) {
      const room = [(frame.clientWidth - MARGIN) / width, (frame.clientHeight - MARGIN) / height];
      scale = Math.max(MIN_SCALE, Math.min(...room, MAX_FITTED_SCALE));
      [x, y] = [(frame.clientWidth - width * scale) / 2, (frame.clientHeight - height * scale) / 2];
    }
    picture.style.cssText = `left: ${x}px; top: ${y}px; width: ${width * scale}px; height: ${height * scale}px`;
    if (isOpening) openReadably();
  }

  /** A phone is too narrow to read the whole picture on. */
  function openReadably() {
    isOpening = false;
    if (frame.clientWidth > PHONE_PIXELS || scale >= READABLE_SCALE || !start()) return;
    zoom(READABLE_SCALE / scale);
    centre(start());
  }

  function centre(element) {
    const [part, whole] = [element, frame].map((one) => one.getBoundingClientRect());
    const down = whole.y + whole.height / 2 - part.y;
    pan(whole.x + whole.width / 2 - part.x - part.width / 2, Math.min(down, MARGIN - y));
  }

  function reveal(element) {
    const [part, whole] = [element, frame].map((one) => one.getBoundingClientRect());
    const isAside = part.right < whole.left || part.left > whole.right;
    if (isAside || part.bottom < whole.top || part.top > whole.bottom) centre(element);
  }

  function pan(right, down) {
    [x, y, isFitted] = [x + right, y + down, false];
    place();
  }

  function zoom(factor, atX = frame.clientWidth / 2, atY = frame.clientHeight / 2) {
    const change = Math.min(MAX_SCALE, Math.max(MIN_SCALE, scale * factor)) / scale;
    scale *= change;
    pan((atX - x) * (1 - change), (atY - y) * (1 - change));
  }

  function spot({ clientX, clientY }) {
    const { left, top } = frame.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  /** One pointer pans. A second one zooms around the first. */
  function drag(move) {
    if (!move.buttons) pointers.delete(move.pointerId);
    const [from, to] = [pointers.get(move.pointerId), spot(move)];
    if (!from || (!wasDragged && distance(from, to) < DRAG_PIXELS)) return;
    const other = [...pointers.values()].find((one) => one !== from);
    if (other) zoom(distance(to, other) / distance(from, other), ...other);
    else pan(to[0] - from[0], to[1] - from[1]);
    pointers.set(move.pointerId, to);
    wasDragged = true;
  }

  const onWheel = (wheel) => {
    wheel.preventDefault();
    zoom(Math.exp(-wheel.deltaY / 400), ...spot(wheel));
  };
  const onClick = (click) => {
    if (wasDragged) click.stopPropagation();
    else if (!click.target.closest(".node, .edge")) onBackgroundClick();
  };
  frame.addEventListener("wheel", onWheel, { passive: false });
  frame.addEventListener("click", onClick, { capture: true });
  frame.addEventListener("pointermove", drag);
  frame.addEventListener("pointerdown", (down) => {
    if (down.isPrimary) pointers.clear();
    pointers.set(down.pointerId, spot(down));
    wasDragged = false;
  });
  frame.addEventListener("pointerup", (up) => pointers.delete(up.pointerId));
  new ResizeObserver(place).observe(frame);

  return {
    zoom,
    reveal,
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

const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]) || 1;
