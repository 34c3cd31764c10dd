// The printed sheet for an assignment.

/** @param {{id: string}} shape one of the plan's */
export function printSheet(shape) {
  throw new Error(`There is no sheet for ${shape.id} yet.`);
}
