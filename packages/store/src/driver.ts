/** On demand: it is slow to load, and a command that hosts no service never needs it. */
export const loadDriver = () => import("./connection-type.ts");
