// An outline that is being drawn: its corners, the one that is chosen, and the steps that can be undone.

export class Draft {
  /** @type {{corners: Place[], chosen: number}[]} */
  #past = [];

  /** @param {ShapeKind} kind @param {Place[]} corners */
  constructor(kind, corners) {
    this.kind = kind;
    this.corners = corners;
    /** It is -1 if there are none. */
    this.chosen = corners.length - 1;
  }

  get changed() {
    return this.#past.length > 0;
  }

  /** How many more corners it needs. */
  get lacking() {
    return Math.max(0, (this.kind === "area" ? 3 : 2) - this.corners.length);
  }

  /** @param {Place[]} corners @param {number} chosen */
  #step(corners, chosen) {
    this.#past.push({ corners: this.corners, chosen: this.chosen });
    Object.assign(this, { corners, chosen });
  }

  /**
   * Adds a corner after another, and chooses it.
   * @param {Place} place
   */
  add(place, after = this.chosen) {
    this.#step(this.corners.toSpliced(after + 1, 0, place), after + 1);
  }

  /**
   * Moves the chosen corner.
   * @param {Place} place
   * @param {boolean} [further] makes it part of the last step, as in a drag
   */
  move(place, further) {
    if (this.chosen < 0) return;
    if (further) this.corners = this.corners.with(this.chosen, place);
    else this.#step(this.corners.with(this.chosen, place), this.chosen);
  }

  /** Removes the chosen corner, and chooses the one before. */
  remove() {
    if (this.chosen < 0) return;
    const rest = this.corners.toSpliced(this.chosen, 1);
    this.#step(rest, Math.min(Math.max(this.chosen - 1, 0), rest.length - 1));
  }

  chooseNext() {
    if (this.chosen >= 0) this.chosen = (this.chosen + 1) % this.corners.length;
  }

  undo() {
    Object.assign(this, this.#past.pop());
  }
}
