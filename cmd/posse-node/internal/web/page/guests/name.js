// Marks a guest's name. The node has marked it already if it is like anyone else's.

/** @type {Record<Network, string>} */
export const NETWORKS = { meshcore: "MeshCore", meshtastic: "Meshtastic", tak: "TAK" };

/** @typedef {{name: string, guest?: Network | null}} Named */

/** @param {Named} who */
export const guestText = ({ guest }) => guest && `${NETWORKS[guest]} guest`;

/**
 * The name without the node's mark, for a place that shows guestText beside it.
 * @param {Named} who
 */
export const bareName = (who) => (who.guest ? who.name.replace(` (${guestText(who)})`, "") : who.name);

/**
 * The name, with one mark at its end if it is a guest's.
 * @param {Named} who
 */
export const fullName = (who) => (who.guest ? `${bareName(who)} (${guestText(who)})` : who.name);
