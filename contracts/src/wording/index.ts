// Imported as `#wording` by what runs in a browser, since nothing here needs zod.
export * from "./collection-names.ts";
export {
  partsOfReason,
  reasonFrom,
  reasonIn,
  type ReasonCode,
  type ReasonPart,
} from "./reasons.ts";
