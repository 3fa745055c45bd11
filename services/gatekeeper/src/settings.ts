export { PolicyFile, pricesWith } from "./policy/policy.ts";
