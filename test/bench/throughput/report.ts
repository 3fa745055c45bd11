/** A number, or each number of a record. */
export const round = (value, digits = 2) =>
  typeof value === "number"
    ? Number(value.toFixed(digits))
    : Object.fromEntries(Object.entries(value).map(([name, one]) => [name, round(one, digits)]));

export const report = (json, line) => console.log(json ? JSON.stringify(line) : line);
