/** On demand: it takes a fifth of a second, and a command that hosts no service never needs it. */
export const loadDriver = () => import("mongodb");
