import { expect, it } from "vitest";
import { valueIn } from "./written-value.ts";

it.each([
  [" Two weeks (from [1])", "How long is a loan?", "Two weeks"],
  [" The harbour master (HM) [2]. He signs it.", "Who signs?", "The harbour master (HM)"],
  [" 21 days, see sentence [3].", "How long is a loan?", "21 days"],
  [" The fee is not explicitly mentioned in the provided sentences.", "What does it cost?", ""],
  [" The mooring fee", "What is the mooring fee?", ""],
  [" Weekly", "Is it paid weekly or monthly?", "Weekly"],
])("reads %j", (written, question, value) => expect(valueIn(written, question)).toBe(value));
