// Panning and zooming a picture, by its viewBox.

export const DRAG = 6; // Pixels that a pointer must travel before it drags instead of clicking.

export class Viewport {
  #picture;
  #whole;
  #origin;
  #box = null; // Null while the whole picture shows.
  #pointers = new Map();
  #travelled = 0;

  constructor(frame) {
    this.frame = frame;
    this.enabled = false;
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => {
      if (!this.#pointers.size) this.#travelled = 0;
      this.#pointers.set(event.pointerId, event);
    });
    frame.addEventListener("pointermove", (event) => this.#drag(event));
    for (const name of ["pointerup", "pointercancel", "pointerleave"]) {
      frame.addEventListener(name, (event) => this.#pointers.delete(event.pointerId));
    }
    frame.addEventListener(
      "click",
      (event) => event.detail && this.#travelled > DRAG && event.stopPropagation(),
      true,
    );
  }

  get isWhole() {
    return this.#box === null;
  }

  /** Take over a new picture, and keep the view. */
  attach(picture) {
    const { x, y, width, height } = picture.viewBox.baseVal;
    // A board that grows up or to the left moves its origin, which must not move the view.
    const [left, top] = picture.dataset.origin.split(",").map(Number);
    if (this.#box) {
      this.#box.x += left - this.#origin.x;
      this.#box.y += top - this.#origin.y;
    }
    this.#origin = { x: left, y: top };
    this.#picture = picture;
    this.#whole = { x, y, width, height };
    this.show(this.#box);
  }

  show(box) {
    const whole = this.#whole;
    const within = (at, size, extent) => Math.min(Math.max(at, -size / 2), extent - size / 2);
    const isPart = box && (box.width < whole.width || box.height < whole.height);
    this.#box = isPart
      ? {
          ...box,
          x: within(box.x, box.width, whole.width),
          y: within(box.y, box.height, whole.height),
        }
      : null;
    const { x, y, width, height } = this.#box ?? whole;
    this.#picture.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    this.frame.classList.toggle("zoomed", !this.isWhole);
  }

  zoom(factor, centre) {
    const box = this.#box ?? this.#whole;
    if (factor > 1 && box.width < 150) return;
    const { x, y } = centre ?? { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    this.show({
      x: x - (x - box.x) / factor,
      y: y - (y - box.y) / factor,
      width: box.width / factor,
      height: box.height / factor,
    });
  }

  /** Pan until a point of the picture is in view. */
  reveal({ x, y }) {
    const box = this.#box;
    if (box && (x < box.x || x > box.x + box.width || y < box.y || y > box.y + box.height)) {
      this.show({ ...box, x: x - box.width / 2, y: y - box.height / 2 });
    }
  }

  /** The count of screen pixels in one unit of the picture. */
  get scale() {
    return this.#picture.getScreenCTM().a;
  }

  pointAt({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.#picture.getScreenCTM().inverse());
  }

  #wheel(event) {
    if (!this.enabled) return;
    event.preventDefault();
    this.zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, this.pointAt(event));
  }

  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last || !this.enabled) return;
    this.#pointers.set(event.pointerId, event);
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const other = [...this.#pointers.values()].find((each) => each !== event);
    this.#travelled += Math.hypot(across, down);
    if (other) {
      const gap = (one) =>
        Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
      this.zoom(gap(event) / gap(last), this.pointAt(other));
    } else if (this.#box && this.#travelled > DRAG) {
      this.show({
        ...this.#box,
        x: this.#box.x - across / this.scale,
        y: this.#box.y - down / this.scale,
      });
    }
  }
}
