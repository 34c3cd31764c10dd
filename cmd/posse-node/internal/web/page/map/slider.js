// Moves a layer of the map for each frame.

/**
 * Returns a function that sets a layer's transform. It does so through a paused animation: after a
 * change of style, Chromium sorts all of the page into layers again, which takes longer with each pin.
 * @type {(layer: HTMLElement) => (transform: string) => void}
 */
export function slider(layer) {
  const effect = new KeyframeEffect(layer, null, 1);
  new Animation(effect).pause();
  return (transform) => effect.setKeyframes({ transform: [transform, transform] });
}
