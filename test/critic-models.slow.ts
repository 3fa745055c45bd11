// The one file that runs the critic's default models, and so downloads and converts the large one.
import { afterAll, expect, it } from "vitest";
import { readSettings } from "../cli/src/settings.ts";
import { LocalChecker } from "../services/critic/src/pipeline/local-checker.ts";

const checker = new LocalChecker(
  readSettings({ ...process.env, COTEJO_LOCAL_MODELS: "on" }).localModels,
);
afterAll(() => checker.stop());

it.for([
  ["The company encrypts its backups.", "Backups must be encrypted.", true],
  ["The company tests its alarms every month.", "We test our alarms monthly.", true],
  ["Parcels are held for three weeks.", "The depot holds parcels for 21 days.", true],
  ["The city has 2,300,000 residents.", "Some 2.3 million people live in the city.", true],
  ["Warm the milk to 140°F (60°C).", "The milk should be warmed to 140 °F.", true],
  [
    "They retake it every year.",
    "Lifeguards sit an exam on joining, and annually after that.",
    true,
    "Lifeguards must sit an exam.",
  ],
  ["The company encrypts its invoices.", "Backups must be encrypted.", false],
  [
    "The company has an ISO 27001 certificate.",
    "We ask our suppliers for their ISO 27001 certificates.",
    false,
  ],
  ["The company vets all of its drivers.", "We vet drivers who carry cash.", false],
])(
  "given %j and %j, passes it: %s",
  { timeout: 600_000 },
  async ([claim, text, passes, before]) => {
    const { verdict, reason, checks } = await checker.check(claim, [{ text }], {
      context: { before },
    });
    expect({ passes: verdict === "supported", checks, reason }).toMatchObject({
      passes,
      checks: expect.arrayContaining(["entailment"]),
    });
  },
);
