// The range of time that the map, the log and every export are held to.

/** Returns the keys of a query that ask for the chosen range. There are none for all time. */
export const spanQuery = () => /** @type {Record<string, string>} */ ({});
