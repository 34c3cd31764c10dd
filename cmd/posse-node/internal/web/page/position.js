// A place, in the form that the user has picked. It is not in format.js, which the painter imports and so cannot touch the page.

import { onPositionFormat, positionText } from "./grids/format.js";
import { change } from "./state.js";

/** @param {Place} place */
export const coordinates = ({ lat, lon }) => positionText(lat, lon);

onPositionFormat(() => change());
