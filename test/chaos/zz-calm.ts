import { execSync } from "node:child_process";
import { runChaos } from "./chaos.ts";
const ps = () =>
  console.log(
    execSync(
      `ps -o cputimes=,args= --ppid ${process.pid} -p ${process.pid} | cut -c1-90`,
    ).toString(),
  );
let t;
const r = await runChaos({
  runs: 190,
  passes: 0,
  drilled: 0,
  bursts: 0,
  ...JSON.parse(process.argv[2] ?? "{}"),
  note: (x) => {
    console.log(new Date(), x);
    if (/Every|Count/.test(x)) ps();
  },
});
console.log(JSON.stringify(r));
