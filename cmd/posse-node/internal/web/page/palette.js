// Gives each person one of the colours in themes.css, the same on every page.

export const COLOURS = 8;

export const colourOf = (id) => [...id].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 65521, 0) % COLOURS;
