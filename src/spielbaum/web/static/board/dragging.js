// Dragging a piece over a board.
import { DRAG } from "./viewport.js";

/**
 * `pieceAt` names the piece under a pointer's event, if there is one. Once that has been dragged
 * a little, `onPick` gets it, and `onDrag` and `onDrop` get the later events.
 */
export function allowDragging(frame, { pieceAt, onPick, onDrag, onDrop }) {
  let held = null;
  frame.addEventListener("pointerdown", (event) => {
    const piece = pieceAt(event);
    held = piece && { piece, x: event.clientX, y: event.clientY, isPicked: false };
  });
  frame.addEventListener("pointermove", (event) => {
    if (!held || !event.buttons) return;
    if (!held.isPicked && Math.hypot(event.clientX - held.x, event.clientY - held.y) > DRAG) {
      held.isPicked = true;
      frame.setPointerCapture(event.pointerId);
      onPick(held.piece);
    }
    if (held.isPicked) onDrag(held.piece, event);
  });
  frame.addEventListener("pointerup", (event) => {
    if (held?.isPicked) onDrop(event);
    held = null;
  });
}
